"""Align two notes: first what each alone says, then the relation that follows from it."""

from collections import OrderedDict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from reviewer.embeddings.backends import Vectors
from reviewer.embeddings.store import Embeddings
from reviewer.judges.rules import stances
from reviewer.judges.rules.clashes import find_clash
from reviewer.judges.rules.coverage import coverage
from reviewer.judges.rules.frames import other_holder
from reviewer.judges.rules.near_copies import WordLikeness, replaced_in_place, suspect
from reviewer.judges.rules.pairing import Dispute, Pairing
from reviewer.judges.rules.reading import Reading, read
from reviewer.judges.rules.renames import outdated_names
from reviewer.judges.rules.statement import FRAMING, statement_of
from reviewer.judges.rules.subjects import differ_by_class, fill_one_template, have_other_subjects
from reviewer.judges.verdict import BUILTIN, Clash, Verdict
from reviewer.stash.notes import Note
from reviewer.text import lexicon
from reviewer.text.tokens import stems
from reviewer.text.visible import counted

SURE = 0.75
_ALIGNED = 0.4  # cosine below which two claims are not compared
_ONE_MATTER = 0.6
_RIVALS_PER_CLAIM = 3
_LONG_NOTE = 12  # claims; among so many, a loose match is more often chance than conflict
_CLOSE_IN_LONG_NOTES = 0.72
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

    def judge(self, a: Note, b: Note) -> Verdict:
        assert a.vectors is not None and b.vectors is not None
        first, second = self._read(a), self._read(b)
        similarity = a.vectors.astype("float32") @ b.vectors.astype("float32").T
        if verdict := _by_stances(first, second):
            return verdict
        renamed = [*outdated_names(first, second), *((x, y, d.reversed()) for y, x, d in outdated_names(second, first))]
        if not renamed and _about_different_things(first, second):
            return Verdict("none", 0.9, "", tuple(c.text for c in a.claims), tuple(c.text for c in b.claims))
        side_a = _side(first, second, similarity, self._likeness)
        side_b = _side(second, first, similarity.T, self._likeness)
        disputes = renamed or _disputes(first, second, side_a, side_b, similarity, self._likeness)
        only_a = tuple(a.claims[n].text for n in side_a.own if all(n != x for x, _, _ in disputes))
        only_b = tuple(b.claims[n].text for n in side_b.own if all(n != y for _, y, _ in disputes))
        if disputes:
            best = disputes[0][2]
            clashes = tuple(Clash(a.claims[x].text, b.claims[y].text, each.values) for x, y, each in disputes)
            return Verdict(
                "conflict", best.confidence, best.reason, only_a, only_b, clashes, unsure=best.confidence < SURE
            )
        matches = side_a.matches if len(only_a) <= len(only_b) else [(x, y) for y, x in side_b.matches]
        shared = tuple((a.claims[x].text, b.claims[y].text) for x, y in matches)
        if matches and not (only_a and only_b):
            confidence = round(max(side.confidence for side in (side_a, side_b) if not side.own), 2)
            reason = "One says all that the other does, and more." if only_a or only_b else "Both make the same claims."
            return Verdict("duplicate", confidence, reason, only_a, only_b, shared=shared, unsure=confidence < SURE)
        if _overlap(side_a, side_b):
            reason = f"They share {counted(len(matches), 'claim')}, and each has more of its own."
            # A merge drops a reworded claim, and would set two that disagree unnoticed side by side.
            on_one_matter = (similarity[side_a.own][:, side_b.own] >= _ONE_MATTER).any()
            unsure = bool(on_one_matter) or min(side_a.confidence, side_b.confidence) < SURE
            return Verdict("overlap", 0.7 if unsure else 0.8, reason, only_a, only_b, shared=shared, unsure=unsure)
        return Verdict("none", 0.5, "", only_a, only_b, shared=shared, unsure=True)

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
    long = max(len(reading.statements), len(other.statements)) > _LONG_NOTE
    verbatim = {claim.text: column for column, claim in enumerate(other.note.claims)}
    for row, statement in enumerate(reading.statements):
        claim = reading.note.claims[row]
        column = verbatim.get(claim.text, nearest[row])
        twin, close = other.note.claims[column], float(similarity[row, column])
        if not statement.said and claim.text != twin.text and any(each.keys for each in reading.statements):
            continue  # an aside
        if claim.kind == "code" or twin.kind == "code" or not statement.keys:
            sure = float(" ".join(claim.text.split()) == " ".join(twin.text.split()))
        elif long and close < _CLOSE_IN_LONG_NOTES:
            sure = 0
        else:
            sure = coverage(
                Pairing(statement, other.statements[column], close, reading.keys, other.keys), reading, other, likeness
            )
        if sure and not _contexts_differ(claim.context, twin.context):
            matches.append((row, column))
            weakest = min(weakest, sure)
        else:
            own.append(row)
    return Side(own, matches, weakest)


def _contexts_differ(a: str, b: str) -> bool:
    return (
        a != b
        and bool(a and b)
        and have_other_subjects(first := statement_of(a), second := statement_of(b), first.keys & second.keys)
    )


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
    long = max(len(a.statements), len(b.statements)) > _LONG_NOTE
    least = _CLOSE_IN_LONG_NOTES if long else _ALIGNED
    agree = any(len(side.matches) * 3 >= len(side.matches) + len(side.own) for side in (side_a, side_b))
    for row in (among.max(axis=1) >= least).nonzero()[0].tolist():
        for column in (-among[row]).argsort(kind="stable")[:_RIVALS_PER_CLAIM].tolist():
            x, y, close = own_a[row], own_b[column], float(among[row, column])
            if close < least or _contexts_differ(a.note.claims[x].context, b.note.claims[y].context):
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
                dispute = suspect(pair, likeness) or replaced_in_place(pair, a, b)
            if dispute and (dispute.confidence >= SURE or agree or not long):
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


def _by_stances(a: Reading, b: Reading) -> Verdict | None:
    agreed = []
    for first in a.stances:
        for second in (each for each in b.stances if stances.same_thing(first, each)):
            if first.likes != second.likes:
                return _stance_conflict(a, b, first.claim, second.claim, 0.85)
            agreed.append((first.claim, second.claim))
    for one, other in ((a, b), (b, a)):
        for stance in one.stances:
            if (
                stance.changed
                and stance.holder == "self"
                and not any(stances.same_thing(stance, s) for s in other.stances)
            ):
                for statement in other.statements:
                    if stances.is_personal(statement) and stances.mentions(statement, stance):
                        claims = (stance.claim, statement.text) if one is a else (statement.text, stance.claim)
                        return _stance_conflict(a, b, *claims, 0.65)
    if not agreed:
        return None
    only_a, only_b = _beyond_stances(a, b), _beyond_stances(b, a)
    if only_a and only_b:
        return None
    return Verdict(
        "duplicate", 0.7, "Both state the same preference.", only_a, only_b, shared=tuple(agreed), unsure=True
    )


def _stance_conflict(a: Reading, b: Reading, claim_a: str, claim_b: str, confidence: float) -> Verdict:
    only_a, only_b = (
        tuple(text for text in _beyond_stances(one, other) if text != claim)
        for one, other, claim in ((a, b, claim_a), (b, a, claim_b))
    )
    reason = "One likes what the other does not."
    return Verdict("conflict", confidence, reason, only_a, only_b, (Clash(claim_a, claim_b),), unsure=confidence < SURE)


def _beyond_stances(reading: Reading, other: Reading) -> tuple[str, ...]:
    """Claims with a fact or a preference that the other note lacks. Remarks on a preference are neither."""
    lacking = {s.claim for s in reading.stances if not any(stances.same_thing(s, each) for each in other.stances)}
    chatty = any(map(stances.is_personal, reading.statements))
    return tuple(
        each.text
        for each in reading.statements
        if each.text in lacking or (each.values if chatty else each.keys - FRAMING - stances.ATTITUDES) - other.keys
    )
