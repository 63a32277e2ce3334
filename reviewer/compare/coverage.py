"""Whether another note already makes a claim. Every number, name and denial must be there too."""

from collections import Counter
from collections.abc import Collection, Sequence
from itertools import pairwise
from typing import NamedTuple

from reviewer.compare.clashes import SYNONYM, WordLikeness, antonyms, find_clash, swapped_words
from reviewer.compare.pairing import Pairing
from reviewer.stash.notes import Note
from reviewer.text import lexicon
from reviewer.text.literals import spellings
from reviewer.text.statement import FRAMING, Statement, frame_of, is_value, is_verb, keys_of, statement_of
from reviewer.text.subjects import differ_by_class, differ_in_one_slot, fill_one_template, subject_of
from reviewer.text.tokens import CONTENT, Token, content_keys, is_han, stems

_RELATED = 0.42  # the cosine below which no wording makes two claims one
_ENOUGH = 0.88  # for the cosine, the weighted share of words and the bonus together
_WORDS_WEIGHT = 0.5
_FACT_BONUS = 0.15  # the same number or identifier is seldom chance
_TOPIC_WEIGHT = 0.3  # a word that runs through the note says little about one claim
_REWORDED_AT_BEST = 0.7  # other words can hide another fact
_CHARACTERS_PER_EDIT = 3  # that two Chinese wordings must share
_OMISSIONS = stems(lexicon.OMISSIONS)


class ParsedNote(NamedTuple):
    """A note with its claims parsed, and the sets of word keys that the rules look things up in."""

    note: Note
    title: Statement
    statements: list[Statement]
    texts: frozenset[str]  # of its claims
    keys: frozenset[str]  # of all that it says
    present: frozenset[str]  # of what it says holds now
    topic: frozenset[str]  # of the words in its title and headings, or in several claims
    spellings: set[str]

    def near(self, claim: Statement) -> list[Statement]:
        """Return the three claims with most of this one's words, since a rewording may split a sentence."""
        return sorted(self.statements, key=lambda other: -len(other.keys & claim.keys))[:3]


def parse_note(note: Note) -> ParsedNote:
    statements = [statement_of(claim.text) for claim in note.claims]
    title = statement_of(note.title)
    framing = title.keys.union(*map(content_keys, {claim.context for claim in note.claims}))
    uses = Counter(key for statement in statements for key in statement.keys)
    return ParsedNote(
        note,
        title,
        statements,
        texts=frozenset(claim.text for claim in note.claims),
        keys=framing.union(*(keys_of(statement.said) for statement in statements)),
        # A title can name the subject, but a value that stands only there is not said by the body.
        present=(framing - title.values).union(uses),
        topic=framing.union(key for key, count in uses.items() if count > 1),
        spellings=spellings(f"{note.title}\n{note.body}"),
    )


class Cover(NamedTuple):
    """How surely another note makes a claim, and how many of its words have no match or synonym there."""

    confidence: float
    unmatched: int = 0


def coverage(pair: Pairing, own: ParsedNote, other: ParsedNote, likeness: WordLikeness) -> Cover | None:
    """Return how well `other` makes the claim `pair.a`, or None if it does not. `pair.b` is its nearest claim."""
    claim, twin = pair.a, pair.b
    if _spelled(claim.said) == _spelled(twin.said):
        return Cover(1)
    if _is_chinese_rewording(claim, twin):
        return Cover(_REWORDED_AT_BEST)
    if pair.similarity < _RELATED or fill_one_template(claim, twin, own.keys & other.keys):
        return None
    facts = {token.key for token in claim.tokens if token.kind == "name" or is_value(token)}
    if facts - other.present or keys_of(filter(is_value, claim.past)) - other.keys:
        return None
    words = [token for token in claim.tokens if token.kind in CONTENT and token.key not in FRAMING]
    novel = [token for token in words if token.key not in other.present]
    bonus = _FACT_BONUS if facts & twin.keys and not facts <= own.topic else 0
    if pair.similarity + _WORDS_WEIGHT + bonus < _ENOUGH:
        return None
    if _says_more(pair, novel, own, other) or _says_otherwise(pair, novel, own, other):
        return None
    unmatched = _without_synonym(claim, novel, other, likeness)
    if unmatched and _has_a_point_of_its_own(pair, unmatched, own):
        return None
    weights = {token.key: _TOPIC_WEIGHT if token.key in own.topic else 1 for token in words}
    share = 1 - sum(weights[key] for key in unmatched) / sum(weights.values()) if weights else 1
    score = pair.similarity + _WORDS_WEIGHT * share + bonus
    if score < _ENOUGH + 0.08 * max(0, len(unmatched) - 2) or share < 0.3:
        return None
    if not _denials_agree(claim, other.statements) or swapped_words(claim, twin) or find_clash(pair):
        return None
    confidence = 0.9 if _is_quoted(claim, twin) else min(_REWORDED_AT_BEST, 0.6 + score - _ENOUGH)
    return Cover(confidence, len(unmatched))


def _spelled(tokens: Sequence[Token]) -> list[tuple[str, bool]]:
    return [(token.key, token.flipped) for token in tokens]


def _is_quoted(claim: Statement, twin: Statement) -> bool:
    part, whole = _spelled(frame_of(claim)), _spelled(frame_of(twin))
    return any(whole[start : start + len(part)] == part for start in range(len(whole)))


def _is_chinese_rewording(claim: Statement, twin: Statement) -> bool:
    """Tell whether two Chinese claims differ only in single characters that one adds to a word.

    Many words have a short and a long form, such as 用 and 使用. A replaced character, two added
    ones in a row, or one that counts, limits or denies, changes the fact.
    """
    if claim.text.isascii():
        return False
    from rapidfuzz.distance import Indel

    first, second = ([t for t in side.said if t.kind not in ("mark", "stop")] for side in (claim, twin))
    edits = [step for step in Indel.opcodes(_spelled(first), _spelled(second)) if step.tag != "equal"]
    replaced = any(a.src_end == b.src_start for a, b in pairwise(edits))
    added = [first[step.src_start : step.src_end] + second[step.dest_start : step.dest_end] for step in edits]
    if replaced or not any(is_han(token.text) for token in first):
        return False
    return len(edits) * _CHARACTERS_PER_EDIT <= min(len(first), len(second)) and all(
        len(run) == 1 and run[0].kind == "word" and is_han(run[0].text) and run[0].text not in lexicon.CHINESE_LIMITS
        for run in added
    )


def _without_synonym(claim: Statement, novel: Sequence[Token], other: ParsedNote, likeness: WordLikeness) -> set[str]:
    """Return the keys of those `novel` words for which the nearest claims of `other` have no synonym."""
    nearby = (token for statement in other.near(claim) for token in statement.tokens)
    spare = [token.text for token in nearby if token.kind == "word" and token.key not in claim.keys]
    cosines = likeness([token.text for token in novel], spare)
    return {token.key for token, cosine in zip(novel, cosines, strict=True) if cosine < SYNONYM}


def _has_a_point_of_its_own(pair: Pairing, unmatched: set[str], own: ParsedNote) -> bool:
    """Tell whether the claim's `unmatched` words are a fact, and not only another way to put it."""
    claim, twin = pair.a, pair.b
    if any(len(keys := clause.keys - FRAMING) >= 2 and keys <= unmatched for clause in claim.clauses):
        return True
    if any(word.key in unmatched and noun.key in unmatched for word, noun in pairwise(claim.tokens)):
        return True  # a phrase, such as "business hours"
    if unmatched & _after_and(claim) and not _after_and(twin):
        return True  # one more item of a list
    if len(own.statements) == 1 and not claim.values & twin.values:
        return True  # in a note of one claim, the one word that is missing may be its whole point
    # "Key authentication" is not "password authentication".
    return bool(_nouns_after(claim, unmatched) & _nouns_after(twin, twin.keys - own.keys - FRAMING))


def _after_and(claim: Statement) -> set[str]:
    return {word.key for joint, word in pairwise(frame_of(claim)) if joint.text in ("and", "or")}


def _nouns_after(claim: Statement, keys: Collection[str]) -> set[str]:
    tokens = claim.tokens
    return {
        noun.key
        for position, (word, noun) in enumerate(pairwise(tokens))
        if word.key in keys and noun.kind == "word" and position > claim.verb and not is_verb(tokens, position)
    }


def _says_more(pair: Pairing, novel: Sequence[Token], own: ParsedNote, other: ParsedNote) -> bool:
    """Tell whether the claim adds to its twin, or has another subject. `other` lacks its `novel` words."""
    claim, twin = pair.a, pair.b
    is_whole_note = len(own.statements) == 1
    subject, twin_subject = keys_of(subject_of(claim)), keys_of(subject_of(twin))
    if novel and twin.keys <= claim.keys and (len(novel) > 1 or is_whole_note):
        return True  # the same words and then some: an addition, not a rewording
    if novel and _has_exception(claim) and not any(map(_has_exception, other.near(claim))):
        return True
    if novel and is_whole_note:
        # With no other claim to go by, a like word is as often a sibling as a synonym.
        own_subjects = subject - twin.keys and twin_subject - claim.keys
        if own_subjects or differ_in_one_slot(claim.tokens, twin.tokens, frozenset()):
            return True
    unrelated = bool(subject and twin_subject) and not subject & other.keys and not twin_subject & own.keys
    return differ_by_class(claim.keys - other.keys, twin.keys) or (unrelated and not own.topic & other.keys)


def _has_exception(claim: Statement) -> bool:
    return any(token.text in ("unless", "except", "without", "only") for token in claim.tokens)


def _says_otherwise(pair: Pairing, novel: Sequence[Token], own: ParsedNote, other: ParsedNote) -> bool:
    """Tell whether the twin has the claim's words, but not its meaning."""
    claim, twin = pair.a, pair.b
    if (twin.keys & _OMISSIONS) - own.keys and not novel:
        return True
    has_other_name = any(token.kind == "name" and token.key not in own.keys for token in twin.tokens)
    if claim.verb == 1 and claim.tokens[0] in novel and has_other_name:
        return True  # its subject may be a name too: a capital at the start does not tell
    own_small_words, twin_small_words = (
        _small_words(claim) - _small_words(twin),
        _small_words(twin) - _small_words(claim),
    )
    if _is_edited_copy(own, other) and (novel or own_small_words):
        return True
    if own_small_words & {"every", "all", "always", "any"} and "only" in twin_small_words:
        return True
    return bool(antonyms(claim, twin)) or _trades_places(claim, twin) or _regroups_values(claim, twin)


def _small_words(claim: Statement) -> set[str]:
    return {token.text for token in frame_of(claim) if token.kind == "stop"} - lexicon.PRONOUNS - lexicon.COPULAS


def _is_edited_copy(own: ParsedNote, other: ParsedNote) -> bool:
    """Tell whether the notes are word for word the same but for one claim. Then the change was meant."""
    fewer = min(len(own.texts), len(other.texts))
    return fewer > 1 and len(own.texts & other.texts) >= fewer - 1


def _trades_places(claim: Statement, twin: Statement) -> bool:
    """Tell whether one says "A overrides B", and the other "B overrides A"."""
    first, second = ([token.key for token in frame_of(side)] for side in (claim, twin))
    pivots = (n for n in range(1, len(first) - 1) if first[n] not in ("is", "and", "or"))
    return any([*first[n + 1 :], first[n], *first[:n]] == second for n in pivots)


def _regroups_values(claim: Statement, twin: Statement) -> bool:
    """Tell whether the twin pairs the words otherwise: "tabs in Python" and "tabs in Go, spaces in Python"."""
    sorts = {token.sort for token in claim.tokens if token.sort.startswith("class")}
    rivals = [c for c in twin.clauses if any(t.sort in sorts and t.key not in claim.keys for t in c.tokens)]
    elsewhere = frozenset().union(*(clause.keys for clause in twin.clauses if clause not in rivals))
    return bool(elsewhere) and any((clause.keys & claim.keys) - elsewhere - FRAMING for clause in rivals)


def _denials_agree(claim: Statement, others: Sequence[Statement]) -> bool:
    """Tell whether each clause of the claim is negated exactly when its nearest clause among `others` is."""
    for clause in claim.clauses:
        nearest = max(
            (rival for other in others for rival in other.clauses),
            key=lambda rival: (len(rival.keys & clause.keys), rival.negated == clause.negated),
            default=None,
        )
        if nearest and nearest.negated != clause.negated and len(nearest.keys & clause.keys) * 2 > len(clause.keys):
            return False
    return not claim.negated or any(other.negated or other.past for other in others)


def says_more_than_is_disputed(pair: Pairing, values: Collection[tuple[str, str]]) -> bool:
    """Tell whether claim A has more words of its own than B, beside the disputed values.

    It may then hold a second fact: "it listens on 80 and logs to syslog" is not replaced by "it listens on 90".
    """
    ignored = FRAMING.union(*(content_keys(value) for rivals in values for value in rivals))
    ours, theirs = pair.a.keys - pair.note_b - ignored, pair.b.keys - pair.note_a - ignored
    return len(ours & pair.a.values) > len(theirs & pair.b.values) or len(ours) > len(theirs)
