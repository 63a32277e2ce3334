"""Align two notes: first what each alone says, then the relation that follows from it."""

from collections import OrderedDict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from reviewer.compare import stances
from reviewer.compare.clashes import find_clash
from reviewer.compare.comparison import BUILTIN, Clash, Comparison
from reviewer.compare.coverage import coverage
from reviewer.compare.frames import other_holder
from reviewer.compare.near_copies import WordLikeness, suspect
from reviewer.compare.pairing import Dispute, Pairing
from reviewer.compare.proof import context_of, is_provable, share_title, subject_size
from reviewer.compare.reading import Reading, read
from reviewer.embeddings.backends import Vectors
from reviewer.embeddings.store import Embeddings
from reviewer.markdown.claims import Claim, flat
from reviewer.stash.notes import Note
from reviewer.text import lexicon
from reviewer.text.literals import literals
from reviewer.text.roles import label_of
from reviewer.text.statement import FRAMING, statement_of
from reviewer.text.subjects import differ_by_class, fill_one_template, have_other_subjects
from reviewer.text.tokens import stems
from reviewer.text.visible import counted

_FIRM = 0.75
_ALIGNED = 0.4  # cosine below which two claims are not compared
_ONE_MATTER = 0.6
_RIVALS_PER_CLAIM = 3
_CLOSE_IN_LONG_NOTES = 0.72  # among so many claims, a loose match is more often chance
_TIME_WORDS = stems(lexicon.words("old new current previous former updated revised latest original corrected"))
_READINGS_KEPT = 4096


class Side(NamedTuple):
    own: list[int]  # claims that the other note does not make
    matches: list[tuple[int, int]]
    confidence: float  # of its weakest match


class BuiltinJudge:
    name = BUILTIN

    def __init__(self, embeddings: Embeddings) -> None:
        self._embeddings = embeddings
        self._readings: OrderedDict[tuple[str, str], Reading] = OrderedDict()
        self._words: dict[str, Vectors] = {}

    def judge(self, a: Note, b: Note) -> Comparison:
        assert a.vectors is not None and b.vectors is not None
        first, second = self._read(a), self._read(b)
        similarity = a.vectors.astype("float32") @ b.vectors.astype("float32").T
        if verdict := _by_stances(first, second):
            return verdict
        if _about_different_things(first, second):
            return Comparison(
                "none", 0.9, "", tuple(c.text for c in a.claims), tuple(c.text for c in b.claims), unsure=False
            )
        side_a = _side(first, second, similarity, self._likeness)
        side_b = _side(second, first, similarity.T, self._likeness)
        # The claims of a long note are compared one by one, by `claim_pairs`.
        disputes = _disputes(first, second, side_a, side_b, similarity, self._likeness) if a.short and b.short else []
        only_a = tuple(a.claims[n].text for n in side_a.own if all(n != x for x, _, _ in disputes))
        only_b = tuple(b.claims[n].text for n in side_b.own if all(n != y for _, y, _ in disputes))
        if disputes:
            best = disputes[0][2]
            clashes = tuple(Clash(a.claims[x].text, b.claims[y].text, each.values) for x, y, each in disputes)
            sure = all(is_provable((a, a.claims[x]), (b, b.claims[y]), d.rule, d.values) for x, y, d in disputes)
            return Comparison(
                "conflict", best.confidence, best.reason, only_a, only_b, clashes, (), not sure, best.rule
            )
        matches = side_a.matches if len(only_a) <= len(only_b) else [(x, y) for y, x in side_b.matches]
        shared = tuple((a.claims[x].text, b.claims[y].text) for x, y in matches)
        if matches and not (only_a and only_b):
            sure = (not only_a and _is_contained(a, b)) or (not only_b and _is_contained(b, a))
            weakest = max(side.confidence for side in (side_a, side_b) if not side.own)
            confidence, rule = (0.99, "same-text") if sure else (round(min(weakest, 0.9), 2), "reworded")
            reason = "One says all that the other does, and more." if only_a or only_b else "Both make the same claims."
            return Comparison("duplicate", confidence, reason, only_a, only_b, (), shared, not sure, rule)
        if _overlap(side_a, side_b) and any(a.claims[x].role == "standing" for x, _ in matches):
            reason = f"They share {counted(len(matches), 'claim')}, and each has more of its own."
            # A merge drops a reworded claim, and would set two that disagree unnoticed side by side.
            on_one_matter = (similarity[side_a.own][:, side_b.own] >= _ONE_MATTER).any()
            doubtful = on_one_matter or min(side_a.confidence, side_b.confidence) < _FIRM
            return Comparison(
                "overlap", 0.6 if doubtful else 0.8, reason, only_a, only_b, shared=shared, rule="overlap"
            )
        return Comparison("none", 0.5, "", only_a, only_b, shared=shared)

    def _read(self, note: Note) -> Reading:
        key = (note.ref, note.memory.text_hash)
        if key not in self._readings:
            self._readings[key] = read(note)
            if len(self._readings) > _READINGS_KEPT:
                self._readings.popitem(last=False)
        self._readings.move_to_end(key)
        return self._readings[key]

    def _likeness(self, words: Sequence[str], others: Sequence[str]) -> list[float]:
        if not words or not others or not self._embeddings.semantic:
            return [0] * len(words)
        if new := sorted({*words, *others} - self._words.keys()):
            self._words.update(zip(new, self._embeddings.of_texts(new).astype("float32"), strict=True))
        pool = np.array([self._words[word] for word in others])
        return [float((pool @ self._words[word]).max()) for word in words]


def _side(reading: Reading, other: Reading, similarity: Vectors, likeness: WordLikeness) -> Side:
    own, matches, weakest = [], [], 0.99
    nearest = similarity.argmax(axis=1).tolist()
    long = not (reading.note.short and other.note.short)
    verbatim = {claim.text: column for column, claim in enumerate(other.note.claims)}
    in_place = {(claim.context, claim.text): column for column, claim in enumerate(other.note.claims)}
    for row, statement in enumerate(reading.statements):
        claim = reading.note.claims[row]
        column = in_place.get((claim.context, claim.text), verbatim.get(claim.text, nearest[row]))
        twin, close = other.note.claims[column], float(similarity[row, column])
        if claim.kind == "code" or twin.kind == "code" or not statement.keys:
            sure = float(" ".join(claim.text.split()) == " ".join(twin.text.split()))
        elif long and close < _CLOSE_IN_LONG_NOTES:
            sure = 0
        else:
            sure = coverage(
                Pairing(statement, other.statements[column], close, reading.keys, other.keys), reading, other, likeness
            )
        if sure and other.spellings.issuperset(literals(claim.text)) and not _contexts_differ(claim, twin):
            matches.append((row, column))
            weakest = min(weakest, sure)
        else:
            own.append(row)
    return Side(own, matches, weakest)


def _is_contained(note: Note, other: Note) -> bool:
    """Every claim stands in the other word for word, in the same context."""
    places = {(flat(claim.text), context_of(claim)) for claim in other.claims}
    named = share_title(note, other) or all(subject_size(claim) > 1 for claim in note.claims)
    return named and all((flat(claim.text), context_of(claim)) in places for claim in note.claims)


def _contexts_differ(a: Claim, b: Claim) -> bool:
    first, second = context_of(a), context_of(b)
    if first == second or not (first and second):
        return False
    if first[:-1] == second[:-1] and a.heading == b.heading:
        return not (subject_size(a) and subject_size(b))  # under two parent items, or in two tables
    own_a, own_b = statement_of(" ".join(first)), statement_of(" ".join(second))
    return have_other_subjects(own_a, own_b, own_a.keys & own_b.keys)


def _can_conflict(a: Note, x: Claim, b: Note, y: Claim) -> bool:
    roles = {x.role, y.role}
    if "pointer" in roles or "standing" not in roles or _contexts_differ(x, y):
        return False
    if label_of(x) and label_of(y) and context_of(x) and context_of(y) and context_of(x) != context_of(y):
        return False
    if any(label_of(claim) and not subject_size(claim) for claim in (x, y)):  # "Score: 95%": of what?
        titled = bool(a.title and b.title) and share_title(a, b)
        return roles == {"standing"} and context_of(x) == context_of(y) and (titled or bool(context_of(x)))
    return True


def _about_different_things(a: Reading, b: Reading) -> bool:
    common = a.keys & b.keys
    if a.title.keys and b.title.keys:
        if differ_by_class(a.title.keys - common, b.title.keys - common):
            return True
        own_a, own_b = a.title.keys - common, b.title.keys - common
        parallel = len(a.title.keys ^ b.title.keys) == 2 and not (own_a | own_b) & _TIME_WORDS
        recurs = all(any(own & each.keys for each in r.statements) for own, r in ((own_a, a), (own_b, b)))
        if own_a and own_b and (parallel or recurs) and have_other_subjects(a.title, b.title, common):
            return True
    first, second = a.statements[0], b.statements[0]
    alike = len(first.keys & second.keys) * 2 >= min(len(first.keys), len(second.keys))
    if not alike or min(len(a.statements), len(b.statements)) < 2 or other_holder(first, second):
        return False
    return have_other_subjects(first, second, common)


def _disputes(
    a: Reading, b: Reading, side_a: Side, side_b: Side, similarity: Vectors, likeness: WordLikeness
) -> list[tuple[int, int, Dispute]]:
    own_a, own_b = _open_to_dispute(side_a, side_b, b), _open_to_dispute(side_b, side_a, a)
    if not own_a or not own_b:
        return []
    found = []
    among = similarity[own_a][:, own_b]
    agree = any(len(side.matches) * 3 >= len(side.matches) + len(side.own) for side in (side_a, side_b))
    for row in (among.max(axis=1) >= _ALIGNED).nonzero()[0].tolist():
        for column in (-among[row]).argsort(kind="stable")[:_RIVALS_PER_CLAIM].tolist():
            x, y, close = own_a[row], own_b[column], float(among[row, column])
            if close < _ALIGNED or not _can_conflict(a.note, a.note.claims[x], b.note, b.note.claims[y]):
                continue
            if fill_one_template(a.statements[x], b.statements[y], a.keys & b.keys):
                continue
            pair = Pairing(a.statements[x], b.statements[y], close, a.keys, b.keys)
            dispute = find_clash(pair)
            if (
                not dispute
                and agree
                and x in side_a.own
                and y in side_b.own
                and close >= max(among[row].max(), among[:, column].max())
            ):
                dispute = suspect(pair, likeness)
            if dispute:
                found.append((dispute.confidence, close, x, y, dispute))
    chosen: list[tuple[int, int, Dispute]] = []
    for _, _, x, y, dispute in sorted(found, reverse=True):
        if all(x != row and y != column for row, column, _ in chosen):
            chosen.append((x, y, dispute))
    return chosen


def _open_to_dispute(side: Side, other_side: Side, other: Reading) -> list[int]:
    """A note that announces a change may well retell the old state first, which is no agreement."""
    announces = any(other.statements[row].announces_change for row in other_side.own)
    return sorted(side.own + [row for row, _ in side.matches]) if announces and not side.own else side.own


def _overlap(a: Side, b: Side) -> bool:
    shares = sorted(len(side.matches) / max(1, len(side.matches) + len(side.own)) for side in (a, b))
    return shares[1] >= 0.5 and shares[0] >= 0.25


def _by_stances(a: Reading, b: Reading) -> Comparison | None:
    agreed = []
    for first in a.stances:
        for second in (each for each in b.stances if stances.same_thing(first, each)):
            if first.likes != second.likes:
                return _stance_conflict(a, b, first.claim, second.claim)
            agreed.append((first.claim, second.claim))
    if not agreed:
        return None
    only_a, only_b = _beyond_stances(a, b), _beyond_stances(b, a)
    if only_a and only_b:
        return None
    return Comparison(
        "duplicate", 0.7, "Both state the same preference.", only_a, only_b, shared=tuple(agreed), rule="preference"
    )


def _stance_conflict(a: Reading, b: Reading, claim_a: str, claim_b: str) -> Comparison:
    only_a, only_b = (
        tuple(text for text in _beyond_stances(one, other) if text != claim)
        for one, other, claim in ((a, b, claim_a), (b, a, claim_b))
    )
    reason = "One likes what the other does not."
    return Comparison("conflict", 0.8, reason, only_a, only_b, (Clash(claim_a, claim_b),), rule="preference")


def _beyond_stances(reading: Reading, other: Reading) -> tuple[str, ...]:
    """Claims with a fact or a preference that the other note lacks. Remarks on a preference are neither."""
    lacking = {s.claim for s in reading.stances if not any(stances.same_thing(s, each) for each in other.stances)}
    chatty = any(map(stances.is_personal, reading.statements))
    return tuple(
        each.text
        for each in reading.statements
        if each.text in lacking or (each.values if chatty else each.keys - FRAMING - stances.ATTITUDES) - other.keys
    )
