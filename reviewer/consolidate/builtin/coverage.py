"""Whether a claim is already made by another note. Every number, name and denial must be there too."""

from collections.abc import Collection, Sequence
from itertools import pairwise

from reviewer.consolidate.builtin.clashes import find_clash
from reviewer.consolidate.builtin.near_copies import WordLikeness, swapped_words
from reviewer.consolidate.builtin.opposites import antonyms
from reviewer.consolidate.builtin.pairing import Pairing
from reviewer.consolidate.builtin.reading import Reading
from reviewer.consolidate.builtin.statement import FRAMING, Statement, is_value, is_verb, keys_of
from reviewer.consolidate.builtin.subjects import differ_by_class, differ_in_one_slot, fill_one_template, subject_of
from reviewer.memory import lexicon
from reviewer.memory.tokens import CONTENT, Token, stems

_RELATED = 0.42  # cosine below which no wording makes two claims one
_ENOUGH = 0.88
_WORDS_WEIGHT = 0.5
_FACT_BONUS = 0.15  # the same number or identifier is seldom chance
_TOPIC_WEIGHT = 0.3  # a word that runs through the note says little about one claim
_SYNONYM = 0.55
_OMISSIONS = stems(lexicon.OMISSIONS)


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
    if (twin.keys & _OMISSIONS) - own.keys and not novel:
        return 0  # it has the same words, and says that this is left out
    if antonyms(claim, twin) or _regroups_values(claim, twin) or (novel and _is_edited_copy(own, other)):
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
    return min(0.7, 0.6 + score - _ENOUGH) if unmatched else min(0.95, 0.75 + score - _ENOUGH)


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


def _is_edited_copy(own: Reading, other: Reading) -> bool:
    """Who copies most of a note word for word, and changes the rest, meant the change."""
    fewer = min(len(own.texts), len(other.texts))
    return fewer > 1 and len(own.texts & other.texts) * 2 >= fewer


def _regroups_values(claim: Statement, twin: Statement) -> bool:
    """ "Tabs in Python" has all its words in "tabs in Go, and spaces in Python"."""
    sorts = {token.sort for token in claim.tokens if token.sort.startswith("class")}
    rivals = [each for each in twin.clauses if any(t.sort in sorts and t.key not in claim.keys for t in each.tokens)]
    others = frozenset().union(*(each.keys for each in twin.clauses if each not in rivals))
    return bool(others) and any((each.keys & claim.keys) - others - FRAMING for each in rivals)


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
