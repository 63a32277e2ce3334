"""The remarks in the reader's margin, which say that a claim is locked, disputed, stale or new."""

import json
from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING, Literal, NamedTuple

from reviewer.errors import ReviewerError
from reviewer.findings.finding import Finding, NoteQuote
from reviewer.findings.proposal import Proposal
from reviewer.findings.queue import Queue
from reviewer.findings.remedies.conflict import deadlock
from reviewer.ledger.claim_locks import spans_in_place
from reviewer.ledger.marks import CLAIM_SEAL, UNSEEN, Unseen, sealed_claims
from reviewer.markdown.claims import Claim, flat
from reviewer.markdown.encoding import as_text
from reviewer.markdown.paragraphs import Paragraphs
from reviewer.memory.dates import spoken_day
from reviewer.memory.model import Memory
from reviewer.stash.freshness import Freshness, format_commit
from reviewer.stash.stash import Stash
from reviewer.text.visible import counted

if TYPE_CHECKING:
    from reviewer.audit.status import WrongPassage

# The most pressing first.
RemarkKind = Literal["unsafe", "wrong", "disputed", "stale", "repeated", "proposed", "open", "locked", "new"]

_OF_FINDING: dict[str, RemarkKind] = {
    "secret": "unsafe", "hidden_instruction": "unsafe", "merge_markers": "unsafe",
    "stale_citation": "stale", "dead_link": "stale", "relative_date": "stale",
    "conflict": "disputed", "duplicate": "repeated", "overlap": "repeated",
}  # fmt: skip
_RIVALS_SHOWN = 6


class Remark(NamedTuple):
    kind: RemarkKind
    message: str
    claim: Claim | None = None  # None: it is about the whole note
    rivals: tuple[NoteQuote, ...] = ()
    proposal: Proposal | None = None
    details: tuple[str, ...] = ()

    @property
    def wins(self) -> bool:
        """Whether its proposal keeps this claim, and changes the rival."""
        holding = {flat(each.text) for each in self.proposal.winning} if self.proposal else set()
        return self.claim is not None and flat(self.claim.text) in holding


class Doubt(NamedTuple):
    kind: RemarkKind
    reason: str


def doubts_on(queue: Queue, ref: str, quote: str) -> Iterator[Doubt]:
    """Yield what pending proposals hold against a quote. The side that a proposal favours is not in doubt."""
    said = flat(quote)
    for text, passage in _wrong_claims(queue, ref):
        if flat(text) in said:
            yield Doubt("wrong", _why(passage))
    for finding in (proposal.finding for proposal in queue.about(ref)):
        doubted = (each for each in finding.anchors if each.ref == ref and each.side != finding.category.favoured)
        if kind_of(finding) in ("disputed", "stale") and any(each.text and flat(each.text) in said for each in doubted):
            yield Doubt(kind_of(finding), finding.reason)


def _wrong_claims(queue: Queue, ref: str) -> "Iterator[tuple[str, WrongPassage]]":
    """Yield the text of each claim that a reader found wrong, and that the person has not kept."""
    state = queue.state()
    note = state.readings.of(ref)
    for passage in note.undecided(state.decided) if note else ():
        yield from ((keyed.claim.text, passage) for keyed in passage.claims)


def _why(passage: "WrongPassage") -> str:
    verdict = passage.verdict
    return f"{verdict.why or f'See {verdict.evidence[0]}.'} ({verdict.by})"


def kind_of(finding: Finding) -> RemarkKind:
    return _OF_FINDING.get(finding.category.check) or _OF_FINDING.get(finding.relation, "proposed")


def remarks_on(
    stash: Stash, queue: Queue, memory: Memory, page: Paragraphs, freshness: Freshness | None
) -> list[Remark]:
    to_reread = _to_reread(page, freshness or Freshness())
    return [*_found(queue, memory, page), *to_reread, *_locked(stash, memory, page), *_new(stash, memory, page)]


def _to_reread(page: Paragraphs, freshness: Freshness) -> Iterator[Remark]:
    for each in freshness.to_reread:
        message = f"It may be settled: {counted(each.in_all, 'commit')} since touched what it cites."
        for claim in page.claims_saying(each.text):
            yield Remark("open", message, claim, details=tuple(map(format_commit, each.commits)))


def _found(queue: Queue, memory: Memory, page: Paragraphs) -> Iterator[Remark]:
    for finding in queue.findings({memory.ref}):
        proposal = queue.of_finding(finding.id)
        if proposal and proposal.is_from_reader:
            yield from _of_reader(queue, proposal, page)
        elif proposal and memory.ref in proposal.refs:
            yield from _placed(proposal.finding, memory, page, proposal)
        elif not proposal and deadlock(finding, queue.state()):
            yield from _placed(finding, memory, page, None)


def _of_reader(queue: Queue, proposal: Proposal, page: Paragraphs) -> Iterator[Remark]:
    """Yield a remark on each wrong claim of a reader's proposal, and one on the whole note if it is spent."""
    ref = proposal.refs[0]
    if proposal.kind == "archive":
        yield Remark("proposed", proposal.finding.reason, proposal=proposal)
    own = {quote.text for quote in proposal.finding.quotes if quote.ref == ref}
    for text, passage in _wrong_claims(queue, ref):
        if text in own:
            line = passage.claims[0].claim.line
            nearest = min(page.claims_saying(text), key=lambda claim: abs(claim.line - line), default=None)
            yield Remark("wrong", _why(passage), nearest, proposal=proposal)


def _placed(finding: Finding, memory: Memory, page: Paragraphs, proposal: Proposal | None) -> Iterator[Remark]:
    kind, claims = kind_of(finding), list[Claim]()
    for quote in (each for each in finding.quotes if each.ref == memory.ref and each.text):
        saying = page.claims_saying(quote.text)
        if not saying and kind == "unsafe":  # its quote is masked
            saying = list(filter(None, [page.claim_near(page.start_of_line(quote.line))]))
        claims += sorted(saying, key=lambda claim: abs(claim.line - quote.line))[:1]
    sides = {(each.ref, flat(each.text)): each.side for each in finding.anchors}
    for claim in dict.fromkeys(claims) or (None,):
        own = (memory.ref, flat(claim.text) if claim else "")
        # In a conflict, a claim on the same side is no rival.
        allies = {key for key, side in sides.items() if side == sides.get(own)} if kind == "disputed" else set()
        others = (each for each in finding.quotes if (each.ref, flat(each.text)) not in (own, *allies))
        rivals = tuple(others)[:_RIVALS_SHOWN] if finding.relation != "none" else ()
        yield Remark(kind, finding.reason, claim, rivals, proposal)


def _locked(stash: Stash, memory: Memory, page: Paragraphs) -> Iterator[Remark]:
    for sealed in sealed_claims(stash.ledger.mark(CLAIM_SEAL, memory.ref)) if memory.sealed_claims else ():
        when = spoken_day(sealed.at, stash.settings.clock())
        claims = list(filter(None, map(page.claim_at, spans_in_place(sealed, page.body))))
        yield from (Remark("locked", f"You locked it {when}. A change to it will show.", claim) for claim in claims)
        if not claims:
            yield Remark("unsafe", f"A claim that you locked {when} has been changed: “{sealed.text}”")


def _new(stash: Stash, memory: Memory, page: Paragraphs) -> Iterator[Remark]:
    if not (mark := stash.ledger.mark(UNSEEN, memory.ref)):
        return
    unseen = Unseen(*json.loads(mark))
    if unseen.before is None:
        yield Remark("new", "The whole note is new since you last looked.")
        return
    with suppress(ReviewerError):
        old = as_text(stash.ledger.blob(unseen.before))
        old_lines, said, place = set(old.split("\n")), flat(old), 0
        touched: dict[Claim, None] = {}
        for text in page.text.split("\n"):
            for claim in page.claims_from(place) if text.strip() and text not in old_lines else ():
                if claim.start > place + len(text):
                    break
                touched[claim] = None
            place += len(text) + 1
        new = (claim for claim in touched if flat(claim.text) not in said)
        yield from (Remark("new", "It was written since you last looked.", claim) for claim in new)
