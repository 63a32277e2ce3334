"""Whether a claim is already made by another note. Every number, name and denial must be there too."""

from collections.abc import Collection, Sequence
from itertools import pairwise

from reviewer.compare.clashes import find_clash
from reviewer.compare.look_alikes import says_otherwise
from reviewer.compare.near_copies import WordLikeness, swapped_words
from reviewer.compare.pairing import Pairing
from reviewer.compare.reading import Reading
from reviewer.text import lexicon
from reviewer.text.statement import FRAMING, Statement, frame_of, is_value, is_verb, keys_of
from reviewer.text.subjects import differ_by_class, differ_in_one_slot, fill_one_template, subject_of
from reviewer.text.tokens import CONTENT, Token

_RELATED = 0.42  # cosine below which no wording makes two claims one
_ENOUGH = 0.88
_WORDS_WEIGHT = 0.5
_FACT_BONUS = 0.15  # the same number or identifier is seldom chance
_TOPIC_WEIGHT = 0.3  # a word that runs through the note says little about one claim
_SYNONYM = 0.55
_REWORDED_AT_BEST = 0.7  # unsure, so a person reads it: other words can hide another fact


def coverage(pair: Pairing, own: Reading, other: Reading, likeness: WordLikeness) -> float:
    """How surely `other` makes the claim `pair.a`; 0 where it does not. `pair.b` is its nearest claim."""
    claim, twin = pair.a, pair.b
    if [(t.key, t.flipped) for t in claim.said] == [(t.key, t.flipped) for t in twin.said]:
        return 1
    if pair.similarity < _RELATED or fill_one_template(claim, twin, own.keys & other.keys):
        return 0
    facts = {token.key for token in claim.tokens if token.kind == "name" or is_value(token)}
    if facts - other.present or keys_of(filter(is_value, claim.past)) - other.keys:
        return 0
    words = [t for t in claim.tokens if t.kind in CONTENT and t.key not in FRAMING]
    novel = [token for token in words if token.key not in other.present]
    bonus = _FACT_BONUS if facts & twin.keys and not facts <= own.topic else 0
    if pair.similarity + _WORDS_WEIGHT + bonus < _ENOUGH or _says_more(pair, novel, own, other):
        return 0
    if says_otherwise(pair, novel, own, other):
        return 0
    spare = [t.text for each in other.near(claim) for t in each.tokens if t.kind == "word" and t.key not in claim.keys]
    unmatched = {
        t.key for t, alike in zip(novel, likeness([t.text for t in novel], spare), strict=True) if alike < _SYNONYM
    }
    if any(len(clause.keys - FRAMING) >= 2 and clause.keys - FRAMING <= unmatched for clause in claim.clauses):
        return 0
    if unmatched and len(own.statements) == 1 and not claim.values & twin.values:
        return 0  # in a note of one claim, the one word that is missing may be its whole point
    if _nouns_after(claim, unmatched) & _nouns_after(twin, twin.keys - own.keys - FRAMING):
        return 0  # "key authentication" is not "password authentication"
    weights = {token.key: _TOPIC_WEIGHT if token.key in own.topic else 1 for token in words}
    share = 1 - sum(weights[key] for key in unmatched) / sum(weights.values()) if weights else 1
    score = pair.similarity + _WORDS_WEIGHT * share + bonus
    if score < _ENOUGH + 0.08 * max(0, len(unmatched) - 2) or share < 0.3:
        return 0
    if not _denials_agree(claim, other.statements) or swapped_words(claim, twin) or find_clash(pair):
        return 0
    return 0.9 if _is_quoted(claim, twin) else min(_REWORDED_AT_BEST, 0.6 + score - _ENOUGH)


def _is_quoted(claim: Statement, twin: Statement) -> bool:
    part, whole = ([(token.key, token.flipped) for token in frame_of(each)] for each in (claim, twin))
    return any(whole[start : start + len(part)] == part for start in range(len(whole)))


def _says_more(pair: Pairing, novel: Sequence[Token], own: Reading, other: Reading) -> bool:
    claim, twin = pair.a, pair.b
    if len(novel) > 1 and not twin.keys - claim.keys:
        return True  # the same words and then some: an addition, not a rewording
    if novel and _exceptions(claim) and not any(map(_exceptions, other.near(claim))):
        return True
    if novel and len(own.statements) == 1 and not twin.keys - claim.keys:
        return True
    if novel and len(own.statements) == 1 and _differs_in_place(claim, twin):
        return True  # with no other claim to go by, a like word is as often a sibling as a synonym
    subjects = [keys_of(subject_of(each)) for each in (claim, twin)]
    another = bool(subjects[0] and subjects[1]) and not subjects[0] & other.keys and not subjects[1] & own.keys
    return differ_by_class(claim.keys - other.keys, twin.keys) or (another and not own.topic & other.keys)


def _nouns_after(statement: Statement, keys: Collection[str]) -> set[str]:
    tokens = statement.tokens
    return {
        noun.key
        for position, (word, noun) in enumerate(pairwise(tokens))
        if word.key in keys and noun.kind == "word" and position > statement.verb and not is_verb(tokens, position)
    }


def _differs_in_place(claim: Statement, twin: Statement) -> bool:
    own_subject = keys_of(subject_of(claim)) - twin.keys and keys_of(subject_of(twin)) - claim.keys
    return bool(own_subject) or differ_in_one_slot(claim.tokens, twin.tokens, frozenset())


def _exceptions(statement: Statement) -> bool:
    return any(token.text in lexicon.CONDITIONS - {"if", "when", "whenever"} for token in statement.tokens)


def _denials_agree(claim: Statement, others: Sequence[Statement]) -> bool:
    for clause in claim.clauses:
        nearest = max(
            (each for other in others for each in other.clauses),
            key=lambda each: (len(each.keys & clause.keys), each.negated == clause.negated),
            default=None,
        )
        if nearest and nearest.negated != clause.negated and len(nearest.keys & clause.keys) * 2 > len(clause.keys):
            return False
    return not claim.negated or any(other.negated or other.past for other in others)
