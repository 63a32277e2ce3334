"""Compare two notes: find what each alone says, and name the relation that follows from it."""

from collections import OrderedDict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from reviewer.compare.clashes import WordLikeness, find_clash, near_copy_clash
from reviewer.compare.comparison import BUILTIN, Clash, Comparison
from reviewer.compare.coverage import Cover, ParsedNote, coverage, parse_note, says_more_than_is_disputed
from reviewer.compare.pairing import Dispute, Pairing
from reviewer.compare.proof import context_of, is_example, is_provable, share_title, subject_size
from reviewer.compare.stances import compare_preferences
from reviewer.compare.values import other_holder
from reviewer.embeddings.backends import Vectors
from reviewer.embeddings.store import Embeddings
from reviewer.markdown.claims import Claim, flat
from reviewer.stash.notes import Note
from reviewer.text import lexicon
from reviewer.text.literals import literals
from reviewer.text.roles import label_of
from reviewer.text.statement import statement_of
from reviewer.text.subjects import differ_by_class, fill_one_template, have_other_subjects
from reviewer.text.tokens import stems
from reviewer.text.visible import counted

_ALIGNED = 0.4  # the cosine below which two claims are not compared
_ONE_MATTER = 0.6  # the cosine from which two claims are on one matter
_CLOSE_IN_LONG_NOTES = 0.72  # among so many claims, a looser match is more often chance
_FIRM_MATCH = 0.75
_RIVALS_PER_CLAIM = 3
_MORE_TO_SAY = 2  # unmatched words, with which a reworded claim may hold a fact of its own
_TIME_WORDS = stems(lexicon.words("old new current previous former updated revised latest original corrected"))
_NOTES_KEPT = 4096


class _Match(NamedTuple):
    """A claim of one note, and the claim of the other that makes it too, by their positions."""

    position: int
    twin: int
    cover: Cover


class _Side(NamedTuple):
    """One note's claims, sorted into those that the other note makes too and its own."""

    parsed: ParsedNote
    matches: list[_Match]
    own: list[int]

    @property
    def confidence(self) -> float:
        return min([0.99, *(match.cover.confidence for match in self.matches)])

    @property
    def matched_share(self) -> float:
        return len(self.matches) / len(self.parsed.statements)

    def texts(self, positions: Sequence[int]) -> tuple[str, ...]:
        return tuple(self.parsed.note.claims[position].text for position in positions)


class _Disputed(NamedTuple):
    a: int
    b: int
    dispute: Dispute


class BuiltinJudge:
    """Judges pairs of notes by word rules and embeddings, with no language model."""

    name = BUILTIN

    def __init__(self, embeddings: Embeddings) -> None:
        self._embeddings = embeddings
        self._parsed: OrderedDict[tuple[str, str], ParsedNote] = OrderedDict()
        self._word_vectors: dict[str, Vectors] = {}

    def judge(self, a: Note, b: Note) -> Comparison:
        """Compare two notes, which must have their vectors. Only two short notes can be found to conflict."""
        assert a.vectors is not None and b.vectors is not None
        first, second = self._parse(a), self._parse(b)
        both_short = a.short and b.short
        if both_short and (preferences := compare_preferences(first, second)):
            return preferences
        if _about_different_things(first, second):
            only_a, only_b = (tuple(claim.text for claim in note.claims) for note in (a, b))
            return Comparison("none", 0.9, "", only_a, only_b, unsure=False)
        similarity = a.vectors.astype("float32") @ b.vectors.astype("float32").T
        side_a = _match_claims(first, second, similarity, self._likeness)
        side_b = _match_claims(second, first, similarity.T, self._likeness)
        if both_short and (disputes := _disputes(side_a, side_b, similarity, self._likeness)):
            return _conflict(side_a, side_b, disputes)
        return _agreement(side_a, side_b, similarity)

    def _parse(self, note: Note) -> ParsedNote:
        key = (note.ref, note.memory.text_hash)
        if key not in self._parsed:
            self._parsed[key] = parse_note(note)
            if len(self._parsed) > _NOTES_KEPT:
                self._parsed.popitem(last=False)
        self._parsed.move_to_end(key)
        return self._parsed[key]

    def _likeness(self, words: Sequence[str], others: Sequence[str]) -> list[float]:
        if not words or not others or not self._embeddings.semantic:
            return [0] * len(words)
        vectors = self._word_vectors
        if new := sorted({*words, *others} - vectors.keys()):
            vectors.update(zip(new, self._embeddings.of_texts(new).astype("float32"), strict=True))
        pool = np.array([vectors[word] for word in others])
        return [float((pool @ vectors[word]).max()) for word in words]


def _about_different_things(a: ParsedNote, b: ParsedNote) -> bool:
    """Tell whether the titles, or else the opening claims, name two subjects."""
    common = a.keys & b.keys
    own_a, own_b = a.title.keys - common, b.title.keys - common
    if differ_by_class(own_a, own_b):
        return True
    if own_a and own_b:
        parallel = len(a.title.keys ^ b.title.keys) == 2 and not (own_a | own_b) & _TIME_WORDS
        in_body = all(any(own & claim.keys for claim in note.statements) for own, note in ((own_a, a), (own_b, b)))
        if (parallel or in_body) and have_other_subjects(a.title, b.title, common):
            return True
    first, second = a.statements[0], b.statements[0]
    alike = len(first.keys & second.keys) * 2 >= min(len(first.keys), len(second.keys))
    if not alike or min(len(a.statements), len(b.statements)) < 2 or other_holder(first, second):
        return False
    return have_other_subjects(first, second, common)


def _match_claims(own: ParsedNote, other: ParsedNote, similarity: Vectors, likeness: WordLikeness) -> _Side:
    side = _Side(own, [], [])
    nearest = similarity.argmax(axis=1).tolist()
    has_long_note = not (own.note.short and other.note.short)
    by_text = {claim.text: column for column, claim in enumerate(other.note.claims)}
    by_place = {(claim.context, claim.text): column for column, claim in enumerate(other.note.claims)}
    for row, (claim, statement) in enumerate(zip(own.note.claims, own.statements, strict=True)):
        column = by_place.get((claim.context, claim.text), by_text.get(claim.text, nearest[row]))
        twin, cosine = other.note.claims[column], float(similarity[row, column])
        if "code" in (claim.kind, twin.kind) or not statement.keys:
            cover = Cover(1) if claim.text.split() == twin.text.split() else None
        elif has_long_note and cosine < _CLOSE_IN_LONG_NOTES:
            cover = None
        else:
            pair = Pairing(statement, other.statements[column], cosine, own.keys, other.keys)
            cover = coverage(pair, own, other, likeness)
        if cover and other.spellings.issuperset(literals(claim.text)) and not _contexts_differ(claim, twin):
            side.matches.append(_Match(row, column, cover))
        else:
            side.own.append(row)
    return side


def _contexts_differ(a: Claim, b: Claim) -> bool:
    """Tell whether the headings or parent items of two claims give them different subjects."""
    first, second = context_of(a), context_of(b)
    if first == second or not (first and second):
        return False
    if first[:-1] == second[:-1] and a.heading == b.heading:
        return not (subject_size(a) and subject_size(b))  # under two parent items, or in two tables
    own_a, own_b = statement_of(" ".join(first)), statement_of(" ".join(second))
    return have_other_subjects(own_a, own_b, own_a.keys & own_b.keys)


def _disputes(side_a: _Side, side_b: _Side, similarity: Vectors, likeness: WordLikeness) -> list[_Disputed]:
    """Return the pairs of claims that cannot both hold, best first. A claim is in one pair at most."""
    a, b = side_a.parsed, side_b.parsed
    open_a, open_b = _open_to_dispute(side_a, side_b), _open_to_dispute(side_b, side_a)
    if not open_a or not open_b:
        return []
    among = similarity[open_a][:, open_b]
    agree_otherwise = max(side_a.matched_share, side_b.matched_share) >= 1 / 3
    found = []
    for row in (among.max(axis=1) >= _ALIGNED).nonzero()[0].tolist():
        for column in (-among[row]).argsort(kind="stable")[:_RIVALS_PER_CLAIM].tolist():
            x, y, cosine = open_a[row], open_b[column], float(among[row, column])
            if cosine < _ALIGNED or not _can_conflict(a.note, a.note.claims[x], b.note, b.note.claims[y]):
                continue
            pair = Pairing(a.statements[x], b.statements[y], cosine, a.keys, b.keys)
            if fill_one_template(pair.a, pair.b, a.keys & b.keys):
                continue
            dispute = find_clash(pair)
            are_counterparts = cosine >= max(among[row].max(), among[:, column].max())
            if not dispute and agree_otherwise and are_counterparts and x in side_a.own and y in side_b.own:
                dispute = near_copy_clash(pair, likeness)
            if dispute:
                found.append((dispute.confidence, cosine, _Disputed(x, y, dispute)))
    chosen: list[_Disputed] = []
    for _, _, disputed in sorted(found, reverse=True):
        if all(disputed.a != other.a and disputed.b != other.b for other in chosen):
            chosen.append(disputed)
    return chosen


def _open_to_dispute(side: _Side, other: _Side) -> list[int]:
    """Return the claims that may be disputed: its own, or all if the other retells them and announces a change."""
    announces = any(other.parsed.statements[position].announces_change for position in other.own)
    return [match.position for match in side.matches] if announces and not side.own else side.own


def _can_conflict(a: Note, x: Claim, b: Note, y: Claim) -> bool:
    roles = {x.role, y.role}
    if "pointer" in roles or "standing" not in roles or _contexts_differ(x, y):
        return False
    if is_example(x) and is_example(y):
        return False
    context_x, context_y = context_of(x), context_of(y)
    if label_of(x) and label_of(y) and context_x and context_y and context_x != context_y:
        return False
    if any(label_of(claim) and not subject_size(claim) for claim in (x, y)):  # "Score: 95%": of what?
        same_title = bool(a.title and b.title) and share_title(a, b)
        return roles == {"standing"} and context_x == context_y and (same_title or bool(context_x))
    return True


def _conflict(side_a: _Side, side_b: _Side, disputes: list[_Disputed]) -> Comparison:
    a, b = side_a.parsed.note, side_b.parsed.note
    best = disputes[0].dispute
    return Comparison(
        "conflict",
        best.confidence,
        best.reason,
        only_a=_undisputed_claims(side_a, side_b, disputes),
        only_b=_undisputed_claims(side_b, side_a, [_Disputed(y, x, dispute) for x, y, dispute in disputes]),
        clashes=tuple(Clash(a.claims[x].text, b.claims[y].text, dispute.values) for x, y, dispute in disputes),
        unsure=not all(is_provable((a, a.claims[x]), (b, b.claims[y]), dispute) for x, y, dispute in disputes),
        rule=best.rule,
    )


def _undisputed_claims(side: _Side, other: _Side, disputes: list[_Disputed]) -> tuple[str, ...]:
    """Return the claims that keep a note from being retired if it loses the conflict."""
    ours, theirs = side.parsed, other.parsed
    kept = {*side.own, *(match.position for match in side.matches if match.cover.unmatched >= _MORE_TO_SAY)}
    for x, y, dispute in disputes:
        pair = Pairing(ours.statements[x], theirs.statements[y], 1, ours.keys, theirs.keys)
        if not says_more_than_is_disputed(pair, dispute.values):
            kept.discard(x)
    return side.texts(sorted(kept))


def _agreement(side_a: _Side, side_b: _Side, similarity: Vectors) -> Comparison:
    """Name the relation of two notes that do not conflict: duplicate, overlap or none."""
    a, b = side_a.parsed.note, side_b.parsed.note
    only_a, only_b = side_a.texts(side_a.own), side_b.texts(side_b.own)
    if len(only_a) <= len(only_b):
        matches = [(a.claims[match.position], b.claims[match.twin]) for match in side_a.matches]
    else:
        matches = [(a.claims[match.twin], b.claims[match.position]) for match in side_b.matches]
    shared = tuple((x.text, y.text) for x, y in matches)
    if matches and not (only_a and only_b):
        sure = (not only_a and _is_contained(a, b)) or (not only_b and _is_contained(b, a))
        weakest = max(side.confidence for side in (side_a, side_b) if not side.own)
        if not only_a and not only_b:
            only_a, only_b = _fuller_claims(side_a, side_b), _fuller_claims(side_b, side_a)
        confidence, rule = (0.99, "same-text") if sure else (round(min(weakest, 0.9), 2), "reworded")
        reason = "One says all that the other does, and more." if only_a or only_b else "Both make the same claims."
        return Comparison("duplicate", confidence, reason, only_a, only_b, (), shared, not sure, rule)
    smaller, larger = sorted((side_a.matched_share, side_b.matched_share))
    if larger >= 0.5 and smaller >= 0.25 and any(claim.role == "standing" for claim, _ in matches):
        reason = f"They share {counted(len(matches), 'claim')}, and each has more of its own."
        # A merge drops a reworded claim, and would set two that disagree unnoticed side by side.
        on_one_matter = (similarity[side_a.own][:, side_b.own] >= _ONE_MATTER).any()
        doubtful = on_one_matter or min(side_a.confidence, side_b.confidence) < _FIRM_MATCH
        return Comparison("overlap", 0.6 if doubtful else 0.8, reason, only_a, only_b, shared=shared, rule="overlap")
    return Comparison("none", 0.5, "", only_a, only_b, shared=shared)


def _fuller_claims(side: _Side, other: _Side) -> tuple[str, ...]:
    """Of two notes that reword each other, return the claims in which this one says more, so that it stays."""
    unmatched, others = (sum(match.cover.unmatched for match in note.matches) for note in (side, other))
    if unmatched <= others:
        return ()
    return side.texts([match.position for match in side.matches if match.cover.unmatched])


def _is_contained(note: Note, other: Note) -> bool:
    """Tell whether every claim stands in the other note word for word, in the same context."""
    places = {(flat(claim.text), context_of(claim)) for claim in other.claims}
    named = share_title(note, other) or all(subject_size(claim) > 1 for claim in note.claims)
    return named and all((flat(claim.text), context_of(claim)) in places for claim in note.claims)
