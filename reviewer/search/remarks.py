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

_KIND_BY_FINDING: dict[str, RemarkKind] = {
    "secret": "unsafe", "hidden_instruction": "unsafe", "merge_markers": "unsafe",
    "stale_citation": "stale", "dead_link": "stale", "relative_date": "stale",
    "conflict": "disputed", "duplicate": "repeated", "overlap": "repeated",
}  # fmt: skip
_RIVALS_SHOWN = 6


class Remark(NamedTuple):
    """One thing that there is to know about a claim, or about its note."""

    kind: RemarkKind
    message: str
    claim: Claim | None = None  # None: it is about the whole note
    rivals: tuple[NoteQuote, ...] = ()
    proposal: Proposal | None = None
    details: tuple[str, ...] = ()

    @property
    def wins(self) -> bool:
        """Whether its proposal keeps this claim, and changes the rival."""
        holding = {flat(anchor.text) for anchor in self.proposal.winning} if self.proposal else set()
        return self.claim is not None and flat(self.claim.text) in holding


class Doubt(NamedTuple):
    """A reason not to trust the text of a row in Ask."""

    kind: RemarkKind
    reason: str


def doubts_on(queue: Queue, ref: str, quote: str) -> Iterator[Doubt]:
    """Yield what pending proposals hold against a quote. The side that a proposal favours is not in doubt."""
    quoted = flat(quote)
    for text, passage in _wrong_claims(queue, ref):
        if flat(text) in quoted:
            yield Doubt("wrong", _why(passage))
    for finding in (proposal.finding for proposal in queue.about(ref)):
        own = (anchor for anchor in finding.anchors if anchor.ref == ref and anchor.text)
        doubted = (flat(anchor.text) for anchor in own if anchor.side != finding.category.favoured)
        if _kind_of(finding) in ("disputed", "stale") and any(text in quoted for text in doubted):
            yield Doubt(_kind_of(finding), finding.reason)


def _wrong_claims(queue: Queue, ref: str) -> "Iterator[tuple[str, WrongPassage]]":
    """Yield the text of each claim that a reader found wrong, and that the person has not kept."""
    state = queue.state()
    note = state.readings.of(ref)
    for passage in note.undecided(state.decided) if note else ():
        yield from ((keyed.claim.text, passage) for keyed in passage.claims)


def _why(passage: "WrongPassage") -> str:
    verdict = passage.verdict
    return f"{verdict.why or f'See {verdict.evidence[0]}.'} ({verdict.by})"


def _kind_of(finding: Finding) -> RemarkKind:
    return _KIND_BY_FINDING.get(finding.category.check) or _KIND_BY_FINDING.get(finding.relation, "proposed")


def remarks_on(
    stash: Stash, queue: Queue, memory: Memory, page: Paragraphs, freshness: Freshness | None
) -> list[Remark]:
    """Return all remarks on a note and its claims."""
    return [
        *_of_findings(queue, memory, page),
        *_of_open_claims(page, freshness or Freshness()),
        *_of_locks(stash, memory, page),
        *_of_new_text(stash, memory, page),
    ]


def _of_open_claims(page: Paragraphs, freshness: Freshness) -> Iterator[Remark]:
    for open_claim in freshness.to_reread:
        message = f"It may be settled: {counted(open_claim.in_all, 'commit')} since touched what it cites."
        for claim in page.claims_saying(open_claim.text):
            yield Remark("open", message, claim, details=tuple(map(format_commit, open_claim.commits)))


def _of_findings(queue: Queue, memory: Memory, page: Paragraphs) -> Iterator[Remark]:
    for finding in queue.findings({memory.ref}):
        proposal = queue.of_finding(finding.id)
        if proposal and proposal.is_from_reader:
            yield from _of_reader(queue, proposal, page)
        elif proposal and memory.ref in proposal.refs:
            yield from _of_finding(proposal.finding, memory, page, proposal)
        elif not proposal and deadlock(finding, queue.state()):
            yield from _of_finding(finding, memory, page, None)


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


def _of_finding(finding: Finding, memory: Memory, page: Paragraphs, proposal: Proposal | None) -> Iterator[Remark]:
    """Yield a remark on each claim that a finding quotes, or else one on the whole note."""
    kind, claims = _kind_of(finding), list[Claim]()
    for quote in (quote for quote in finding.quotes if quote.ref == memory.ref and quote.text):
        saying = page.claims_saying(quote.text)
        if not saying and kind == "unsafe":  # its quote is masked
            saying = list(filter(None, [page.claim_near(page.start_of_line(quote.line))]))
        claims += sorted(saying, key=lambda claim: abs(claim.line - quote.line))[:1]
    sides = {(anchor.ref, flat(anchor.text)): anchor.side for anchor in finding.anchors}
    for claim in dict.fromkeys(claims) or (None,):
        own = (memory.ref, flat(claim.text) if claim else "")
        # In a conflict, a claim on the same side is no rival.
        allies = {key for key, side in sides.items() if side == sides.get(own)} if kind == "disputed" else set()
        others = (quote for quote in finding.quotes if (quote.ref, flat(quote.text)) not in (own, *allies))
        rivals = tuple(others)[:_RIVALS_SHOWN] if finding.relation != "none" else ()
        yield Remark(kind, finding.reason, claim, rivals, proposal)


def _of_locks(stash: Stash, memory: Memory, page: Paragraphs) -> Iterator[Remark]:
    for sealed in sealed_claims(stash.ledger.mark(CLAIM_SEAL, memory.ref)) if memory.sealed_claims else ():
        when = spoken_day(sealed.at, stash.settings.clock())
        claims = list(filter(None, map(page.claim_at, spans_in_place(sealed, page.body))))
        yield from (Remark("locked", f"You locked it {when}. A change to it will show.", claim) for claim in claims)
        if not claims:
            yield Remark("unsafe", f"A claim that you locked {when} has been changed: “{sealed.text}”")


def _of_new_text(stash: Stash, memory: Memory, page: Paragraphs) -> Iterator[Remark]:
    """Yield a remark on each claim that was written since the person last looked."""
    if not (mark := stash.ledger.mark(UNSEEN, memory.ref)):
        return
    unseen = Unseen(*json.loads(mark))
    if unseen.before is None:
        yield Remark("new", "The whole note is new since you last looked.")
        return
    with suppress(ReviewerError):
        old = as_text(stash.ledger.blob(unseen.before))
        old_lines, old_text, place = set(old.split("\n")), flat(old), 0
        touched: dict[Claim, None] = {}
        for text in page.text.split("\n"):
            for claim in page.claims_from(place) if text.strip() and text not in old_lines else ():
                if claim.start > place + len(text):
                    break
                touched[claim] = None
            place += len(text) + 1
        new = (claim for claim in touched if flat(claim.text) not in old_text)
        yield from (Remark("new", "It was written since you last looked.", claim) for claim in new)
