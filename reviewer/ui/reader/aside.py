"""The pane beside a note: the evidence on the claim under the cursor, and what is known of the note."""

from collections.abc import Iterator
from textwrap import dedent
from typing import TYPE_CHECKING

from reviewer.memory.model import Memory
from reviewer.ui.controller import Controller
from reviewer.ui.diff_view import diff_blocks
from reviewer.ui.hunk_view import hunk_diff
from reviewer.ui.memory_view import lock_explained
from reviewer.ui.prose import quoted
from reviewer.ui.remark_view import STYLES, sign_of
from reviewer.ui.text import ACCENT, BLANK, CODE, FAINT, HEADING, MUTED, WARNING, Block, Hanging, line, marked
from reviewer.ui.verdict_view import needs_attention, verdict_grounds, verdict_heading

if TYPE_CHECKING:
    from reviewer.review import Excerpt, Mention, Proposal, Remark
    from reviewer.review.audit import ClaimStatus

_LINKS_SHOWN = 6
_RIVALS_IN_BRIEF = 2
_LONGEST_BRIEF = 300
_LONGEST_CODE_LINE = 160


def brief(controller: Controller, remarks: "list[Remark]", status: "ClaimStatus | None") -> Iterator[Block]:
    """Yield a claim's verdict and remarks, without their evidence."""
    if status:
        yield from (verdict_heading(status), BLANK)
    for remark in (remark for remark in remarks if not (status and remark.kind == "wrong")):
        yield from _remark(remark, _RIVALS_IN_BRIEF)
    has_mend = any(remark.proposal for remark in remarks)
    if has_mend or (status and status.evidence):
        shown = "the evidence and the mend" if has_mend else "the evidence"
        yield from (line((f"{controller.keys.key('evidence')} shows {shown}.", ACCENT)), BLANK)


def evidence(
    controller: Controller, code: "list[Excerpt]", remarks: "list[Remark]", status: "ClaimStatus | None"
) -> Iterator[Block]:
    """Yield all that is known of a claim. A rule's proposal comes before a verdict that has none."""
    proposal = next((remark.proposal for remark in remarks if remark.proposal), None)
    own = [remark for remark in remarks if status and remark.kind == "wrong"]
    verdict = []
    if status:  # the diff stands before the evidence, which can be long, since `accept` counts on its being in view
        mend = _mend(controller, proposal, own[0]) if proposal and own and own[0].proposal is proposal else ()
        verdict = [verdict_heading(status), *mend, *verdict_grounds(status, controller.now)]
    findings: list[Block] = []
    for remark in (remark for remark in remarks if remark not in own):
        findings += _remark(remark, len(remark.rivals))
        if proposal and remark.proposal is proposal:
            findings += (*_mend(controller, proposal, remark), BLANK)
    yield from (*verdict, *findings) if own or not proposal else (*findings, *verdict)
    if not remarks and not status:
        yield from (line(("No finding is about this claim.", MUTED)), BLANK)
    for excerpt in code:
        yield from _code(excerpt)


def header_verdicts(controller: Controller, statuses: "list[ClaimStatus]") -> Iterator[Block]:
    """Yield the verdicts on the header's description, where the cursor cannot go."""
    for status in (status for status in statuses if status.reading):
        yield line(("In the header", HEADING), (f"  line {status.line}", FAINT))
        yield verdict_heading(status)
        yield from verdict_grounds(status, controller.now) if needs_attention(status) else [BLANK]


def _mend(controller: Controller, proposal: "Proposal", remark: "Remark") -> Iterator[Block]:
    """Yield what accepting a proposal would write at a claim, and the keys that decide it."""
    accept, reject = controller.keys.key("accept"), controller.keys.key("reject")
    if proposal.is_from_reader and not proposal.hunks:
        yield line((f"The whole note is spent: {accept} archives it, and {reject} brings up its corrections.", ACCENT))
        return
    placed = proposal.hunk_on(remark.claim) if remark.claim else None
    if placed and proposal.case.body is None and (placed.has_edit or len(proposal.hunks) > 1):
        among = f"{accept} opens this among the note's {len(proposal.hunks)} corrections:"
        keys = among if len(proposal.hunks) > 1 else f"{accept} writes this, and {reject} rejects it:"
        yield from (line((keys, ACCENT)), *hunk_diff(placed))
        return
    preview = controller.review.findings.decisions.preview(proposal)
    yield from (line((f"! {warning}", WARNING)) for warning in preview.warnings[: 0 if placed else 2])
    keys = f"{accept} writes this, and {reject} rejects it:" if preview.changes else f"{reject} rejects it."
    if placed and not preview.changes:
        keys = f"The reader gave no wording. {controller.keys.key('edit')} edits the claim, and {keys}"
    yield from (line((keys, ACCENT)), *diff_blocks(preview.changes, preview.flags))


def _code(excerpt: "Excerpt") -> Iterator[Block]:
    yield line(("Cited code", HEADING), (f"  {excerpt.path}", MUTED))
    lines = dedent("\n".join(text[:_LONGEST_CODE_LINE] for text in excerpt.lines)).split("\n")
    for number, text in enumerate(lines, excerpt.first):
        is_cited = number == excerpt.line
        gutter = line((f"{number:>4} ", ACCENT if is_cited else FAINT))
        yield Hanging(gutter, marked(text, (), f"bold {CODE}" if is_cited else CODE), wraps=False)
    yield BLANK


def about(
    controller: Controller, memory: Memory, remarks: "list[Remark]", mentions: "list[Mention] | None"
) -> Iterator[Block]:
    """Yield what is known of the whole note: its remarks, lock, freshness, and the links to it."""
    for remark in (remark for remark in remarks if remark.claim is None and remark.kind != "wrong"):
        yield from _remark(remark, 0)
    if explained := lock_explained(memory):
        yield from (line((explained, MUTED)), BLANK)
    if (freshness := controller.freshness.get(memory.ref)) and freshness.cited:
        yield from (line((f"{freshness}.", MUTED)), BLANK)
    mentions = list(mentions or ())
    if index_line := next((mention for mention in mentions if mention.is_index_line), None):
        mentions.remove(index_line)
        yield line(("Index line", HEADING), (f"  {index_line.memory.ref}", FAINT))
        yield from (quoted(index_line.text.lstrip("-*+ ")[:_LONGEST_BRIEF]), BLANK)
    if mentions:
        yield line(("Linked from", HEADING), (f"  {controller.keys.key('outline')} goes there", FAINT))
        folder = memory.ref.rpartition("/")[0] + "/"
        for mention in mentions[:_LINKS_SHOWN]:
            yield Hanging(line(("← ", ACCENT)), line(mention.memory.ref.removeprefix(folder)))
        if len(mentions) > _LINKS_SHOWN:
            yield line((f"  and {len(mentions) - _LINKS_SHOWN} more", MUTED))
        yield BLANK


def _remark(remark: "Remark", rivals: int) -> Iterator[Block]:
    title = line((f"{remark.kind.capitalize()}. ", f"bold {STYLES[remark.kind]}"), quoted(remark.message))
    yield Hanging(sign_of(remark.kind) + " ", title)
    for rival in remark.rivals[:rivals]:
        yield Hanging(line("  "), line((f"{rival.ref}:{rival.line}" if rival.line else rival.ref, MUTED)))
        yield Hanging(line(("  ▎", ACCENT)), quoted(rival.text[: _LONGEST_BRIEF * rivals]))
    yield from (Hanging(line("  "), line((detail, MUTED))) for detail in remark.details)
    yield BLANK
