"""What a scan asks a model about short notes: the rules' guesses, and then each claim's nearest neighbours.

Long notes get no questions. An audit reads those against the code.
"""

from collections.abc import Iterable, Iterator
from itertools import islice, permutations
from typing import Literal, NamedTuple

import numpy as np

from reviewer.analysis.anchors import anchor_of, quote
from reviewer.analysis.context import ScanContext
from reviewer.analysis.pairs import finding_of
from reviewer.analysis.scope import Passage, Scope
from reviewer.checks.overtaken import see
from reviewer.compare.comparison import Comparison
from reviewer.embeddings.neighbours import nearest
from reviewer.findings import categories
from reviewer.findings.finding import Finding, Origin, identify
from reviewer.findings.keys import claims_key, pair_key
from reviewer.llm import questions, trust
from reviewer.llm.questions import Prompt, worded
from reviewer.markdown.claims import flat
from reviewer.stash.notes import Note
from reviewer.text import guard, status
from reviewer.text.secrets import secrets_in

QUESTIONS_PER_NOTE = 5
_QUESTIONS_PER_GUESS = 3
_MOST_ANCHORS = 50
_LEAST_COSINES = (0.3, 0.45)  # of a claim's nearest neighbour, and of its second
_REWORDED_FROM = 0.6  # cosine

_Place = tuple[str, str]  # a ref, and a claim's text


class Question(NamedTuple):
    """A yes-or-no question to the model about two claims."""

    kind: Literal["outdated", "repeated"]
    old: Passage  # the claim in doubt
    new: Passage
    guess: Finding | None = None  # of the rules, which the answer upholds or dismisses

    @property
    def passages(self) -> tuple[Passage, Passage]:
        return self.old, self.new

    @property
    def task(self) -> str:
        """The task that a model must have passed in its trial to be asked this."""
        return trust.SHORT if self.kind == "outdated" else trust.DUPLICATES

    @property
    def prompt(self) -> Prompt:
        ask = questions.outdated if self.kind == "outdated" else questions.repeated
        return ask(worded(self.old.claim), worded(self.new.claim))

    def finding(self, context: ScanContext) -> Finding | None:
        """Return what a yes proposes. It is unsure, however firm the model is."""
        return (_outdated if self.kind == "outdated" else _repeated)(context, self.old, self.new)

    def record(self) -> dict[str, object]:
        claims = [{"ref": side.note.ref, "line": side.claim.line, "text": side.text} for side in self.passages]
        return {"kind": self.kind, "claims": claims}


def list_questions(context: ScanContext, found: Iterable[Finding]) -> list[Question]:
    """Return the questions, best first. They depend on what the rules `found`, and on no answer."""
    findings = sorted(found, key=lambda finding: (-finding.confidence, finding.id))
    listed = (*_on_guesses(context, findings), *_on_neighbours(context, findings))
    most = QUESTIONS_PER_NOTE * sum(_is_short(note) for note in context.notes)
    return list(islice((question for question in listed if _may_ask(context, question)), most))


def _on_guesses(context: ScanContext, findings: list[Finding]) -> Iterator[Question]:
    short = (passage for scope in context.scopes for passage in reversed(scope.passages) if _is_short(passage.note))
    passages = {_place(passage): passage for passage in short}
    for finding in findings:
        is_conflict = finding.relation == "conflict"
        is_rewording = finding.category is categories.DUPLICATE and len(finding.evidence) == 2
        if not (is_conflict or is_rewording) or not (finding.unsure or context.judges.forced):
            continue
        for a, b in islice(_pairs_of(finding), _QUESTIONS_PER_GUESS):
            if a in passages and b in passages and a[1] != b[1]:
                old, new = passages[a], passages[b]
                if finding.category.favoured is None:
                    old, new = _by_age(context, old, new)
                yield Question("outdated" if is_conflict else "repeated", old, new, finding)


def _on_neighbours(context: ScanContext, findings: list[Finding]) -> Iterator[Question]:
    """Yield questions on the pairs that the rules passed over. Two notes that are to be merged get none."""
    merging = {frozenset(finding.refs) for finding in findings if finding.relation == "overlap"}
    met = {frozenset(pair) for finding in findings if finding.relation != "none" for pair in _pairs_of(finding)}
    neighbours = [pair for scope in context.scopes for pair in _neighbours(context, scope)]
    for cosine, a, b in sorted(neighbours, key=lambda pair: (-round(pair[0], 3), _place(pair[1]), _place(pair[2]))):
        places = frozenset((_place(a), _place(b)))
        if places in met or frozenset((a.note.ref, b.note.ref)) in merging or flat(a.text) == flat(b.text):
            continue
        met.add(places)
        old, new = _by_age(context, a, b)
        if old.claim.role == "standing" and old.note.memory.in_stash and not status.is_marked(old.text):
            if cosine >= _REWORDED_FROM and _repeated(context, old, new):
                yield Question("repeated", old, new)
            yield Question("outdated", old, new)


def _neighbours(context: ScanContext, scope: Scope) -> Iterator[tuple[float, Passage, Passage]]:
    """Yield each claim with the claims of other notes that are nearest in meaning, and their cosine."""
    prose = (passage for passage in scope.passages if not passage.is_description and passage.claim.role != "pointer")
    passages = [passage for passage in prose if _is_short(passage.note)]
    if len(passages) < 2:
        return
    vectors = context.embeddings.of_texts([passage.text for passage in passages])
    owners = np.unique([passage.note.ref for passage in passages], return_inverse=True)[1]
    rows, cosines = nearest(vectors, owners, np.arange(len(passages)), len(_LEAST_COSINES))
    for passage, others, scores in zip(passages, rows.tolist(), cosines.tolist(), strict=True):
        for row, cosine, least in zip(others, scores, _LEAST_COSINES, strict=False):
            if cosine >= least:
                yield cosine, passage, passages[row]


def _may_ask(context: ScanContext, question: Question) -> bool:
    """Tell whether a proposal could come of a question, and no secret would be sent with it."""
    sides = question.passages
    if all(side.note.memory.hot or flat(side.text) in side.note.memory.sealed_claims for side in sides):
        return False
    old, new = question.old.note.memory, question.new.note.memory
    keys = (claims_key("conflict", old, [side.text for side in sides]), pair_key(old, new))
    if any(key in context.decided for key in keys):
        return False
    return not any(secrets_in(f"{side.claim.context}\n{side.text}") for side in sides)


def _outdated(context: ScanContext, old: Passage, new: Passage) -> Finding:
    """Return a conflict in which the losing claim is marked, and keeps its words."""
    # The model says that the claims differ, but not in what.
    anchors = tuple(
        anchor_of(context.dates, own.note, own.claim, side)._replace(becomes=status.marked(own.text, see(own, other)))
        for side, (own, other) in enumerate(((old, new), (new, old)))
    )
    category = categories.OVERTAKEN if new.claim.role == "record" else categories.CONFLICT
    reason = "The model reads one of these claims as out of date, by what the other says."
    evidence = (quote(old.note, old.claim), quote(new.note, new.claim))
    return Finding(identify("", anchors), category, Origin("model-outdated"), anchors, reason, evidence, unsure=True)


def _repeated(context: ScanContext, old: Passage, new: Passage) -> Finding | None:
    """Return a finding that one note repeats the other, or None if neither could go whole.

    Whatever the model says, a note with a fact of its own stays.
    """
    only_old, only_new = _own_claims(old, new.note), _own_claims(new, old.note)
    if old.note.memory.scope != new.note.memory.scope or (only_old and only_new):
        return None
    reason, shared = "The model reads them as saying the same.", ((old.text, new.text),)
    comparison = Comparison("duplicate", 1, reason, only_old, only_new, shared=shared, rule="model-repeated")
    return finding_of(context.dates, old.note, new.note, comparison, "")


def _own_claims(passage: Passage, other: Note) -> tuple[str, ...]:
    """Return the claims of a passage's note that `other` lacks, if the passage is only a rewording."""
    known = {claim.text for claim in other.claims}
    if all(flag.change != "drops" or flag.what == "claim" for flag in guard.flags([passage.text], other.body)):
        known.add(passage.text)
    return tuple(claim.text for claim in passage.note.claims if claim.text not in known)


def _by_age(context: ScanContext, a: Passage, b: Passage) -> tuple[Passage, Passage]:
    """Return the older claim first. Of two of one age, a record counts as the later."""
    if context.is_later(a, b):
        return b, a
    if context.is_later(b, a):
        return a, b
    old, new = sorted((a, b), key=lambda side: (side.claim.role == "record", side.note.ref, side.claim.line))
    return old, new


def _pairs_of(finding: Finding) -> Iterator[tuple[_Place, _Place]]:
    """Yield the claims that a finding sets against each other."""
    if finding.relation == "conflict":
        pairs = (pair for pair in permutations(finding.anchors[:_MOST_ANCHORS], 2) if pair[0].slot == pair[1].slot)
        yield from (((a.ref, flat(a.text)), (b.ref, flat(b.text))) for a, b in pairs if a.side < b.side)
    else:
        quotes = [(quoted.ref, flat(quoted.text)) for quoted in finding.quotes]
        yield from zip(quotes[::2], quotes[1::2], strict=False)


def _place(passage: Passage) -> _Place:
    return passage.note.ref, flat(passage.text)


def _is_short(note: Note) -> bool:
    return note.short and note.memory.kind == "note"
