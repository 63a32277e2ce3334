"""What stands beside a note: the evidence on the claim under the cursor, and what is known of the note."""

from collections.abc import Iterator
from textwrap import dedent
from typing import TYPE_CHECKING

from reviewer.memory.model import Memory
from reviewer.ui.controller import Controller
from reviewer.ui.diff_view import diff_blocks
from reviewer.ui.memory_view import lock_explained
from reviewer.ui.prose import quoted
from reviewer.ui.remark_view import STYLES, sign_of
from reviewer.ui.text import ACCENT, BLANK, CODE, FAINT, HEADING, MUTED, WARNING, Block, Hanging, line, marked

if TYPE_CHECKING:
    from reviewer.review import Excerpt, Mention, Remark

_LINKS_SHOWN = 6
_RIVALS_IN_BRIEF = 2
_LONGEST_BRIEF = 300
_LONGEST_CODE_LINE = 160


def brief(controller: Controller, remarks: "list[Remark]") -> Iterator[Block]:
    for remark in remarks:
        yield from _remark(remark, _RIVALS_IN_BRIEF)
    if any(remark.proposal for remark in remarks):
        yield from (line((f"{controller.keys.key('evidence')} shows the evidence and the mend.", ACCENT)), BLANK)


def evidence(controller: Controller, code: "list[Excerpt]", remarks: "list[Remark]") -> Iterator[Block]:
    proposal = next((remark.proposal for remark in remarks if remark.proposal), None)
    for remark in remarks:
        yield from _remark(remark, len(remark.rivals))
        if proposal and remark.proposal is proposal:
            accept, reject = controller.keys.key("accept"), controller.keys.key("reject")
            preview = controller.review.findings.decisions.preview(proposal)
            yield from (line((f"! {warning}", WARNING)) for warning in preview.warnings[:2])
            yield line(
                (
                    f"{accept} writes this, and {reject} rejects it:" if preview.changes else f"{reject} rejects it.",
                    ACCENT,
                )
            )
            yield from (*diff_blocks(preview.changes, preview.flags), BLANK)
    if not remarks:
        yield from (line(("No finding is about this claim.", MUTED)), BLANK)
    for excerpt in code:
        yield from _code(excerpt)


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
    for remark in (each for each in remarks if each.claim is None):
        yield from _remark(remark, 0)
    if explained := lock_explained(memory):
        yield from (line((explained, MUTED)), BLANK)
    if (freshness := controller.freshness.get(memory.ref)) and freshness.cited:
        yield from (line((f"{freshness}.", MUTED)), BLANK)
    for mention in [each for each in mentions or () if each.is_index_line][:1]:
        yield line(("Index line", HEADING), (f"  {mention.memory.ref}", FAINT))
        yield from (quoted(mention.text.lstrip("-*+ ")[:_LONGEST_BRIEF]), BLANK)
        mentions = [each for each in mentions or () if each is not mention]
    if mentions:
        yield line(("Linked from", HEADING), (f"  {controller.keys.key('outline')} goes there", FAINT))
        folder = memory.ref.rpartition("/")[0] + "/"
        yield from (
            Hanging(line(("← ", ACCENT)), line(each.memory.ref.removeprefix(folder)))
            for each in mentions[:_LINKS_SHOWN]
        )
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
