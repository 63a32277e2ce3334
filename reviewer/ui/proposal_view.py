"""How a proposal looks: both memories side by side, the reason, and the diff."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from textual.content import Content

from reviewer.memory.model import Memory
from reviewer.review import Proposal, Review
from reviewer.text.visible import named
from reviewer.ui.actions import Keymap
from reviewer.ui.diff_view import diff_blocks
from reviewer.ui.memory_view import status_line
from reviewer.ui.text import (
    ACCENT,
    BAD,
    BLANK,
    GOOD,
    MARKED,
    MUTED,
    WARNING,
    Block,
    Columns,
    Hanging,
    line,
    marked,
    places,
)

if TYPE_CHECKING:
    from reviewer.review import Preview

_KIND_STYLES = {"conflict": BAD, "duplicate": "$text-primary", "overlap": "$text-primary", "none": MUTED}
_CHARS_PER_ROW = 14  # of the pane's height; a longer note is cut to its deciding lines, to leave the diff in sight
_EXCERPT_LINES = 6


def proposal_row(proposal: Proposal, selected: bool) -> Content:
    finding = proposal.finding
    if finding.external:
        about = f"{finding.external['path']} (akm)"
    elif len(set(proposal.refs)) == 1:
        about = proposal.refs[0]
    elif proposal.winner:
        about = f"{named([memory.ref for memory in proposal.losers])} → {proposal.winner.ref}"
    else:
        about = " or ".join(proposal.refs)
    return line(
        ("✓" if selected else " ", f"bold {ACCENT}"),
        ("?" if finding.unsure or proposal.undecided else " ", WARNING),
        (f"{'conflict' if proposal.undecided else proposal.kind:<11}", _KIND_STYLES[finding.relation]),
        about,
    )


def proposal_detail(
    review: Review, proposal: Proposal, preview: "Preview", keys: Keymap, height: int
) -> Iterator[Block]:
    finding = proposal.finding
    drafted = f", draft by {finding.drafted_by}" if finding.drafted_by and not finding.plain else ""
    relation = proposal.kind if finding.relation == "none" else finding.relation
    yield line((f"{relation.capitalize()}. ", "bold"), finding.reason)
    yield line((f"Judge: {finding.judge}, {finding.detector}{drafted}. {proposal.policy}", MUTED))
    for warning in preview.warnings[:8]:
        yield Hanging(line(("! ", f"bold {WARNING}")), line((warning, WARNING)))
    if len(preview.warnings) > 8:
        yield line((f"! And {len(preview.warnings) - 8} more, marked in the diff.", WARNING))
    if proposal.winner and finding.draft is not None and (preview.flags or finding.plain):
        yield line(
            (f"{keys.key('plain')} shows {'the draft' if finding.plain else 'a plain union'} in its place.", ACCENT)
        )
    if proposal.undecided:
        yield line((f"{keys.key('swap')} picks a winner, and again the other.", ACCENT))
    yield BLANK
    yield from _sides(review, proposal, preview, height)
    yield BLANK
    yield from diff_blocks(preview.changes, preview.flags)
    yield from (line((note, MUTED)) for note in preview.notes)


def _sides(review: Review, proposal: Proposal, preview: "Preview", height: int) -> Iterator[Block]:
    memories = proposal.memories
    if len(memories) < 2:
        yield from (row for memory in memories for row in _side(review, proposal, preview, memory, False, height))
        return
    ends = ((memories[0], False), (memories[-1], True))
    yield Columns(*(_side(review, proposal, preview, memory, last, height) for memory, last in ends))
    if len(memories) > 2:
        yield line((f"And {len(memories) - 2:,} more like the left one.", MUTED))


def _side(
    review: Review, proposal: Proposal, preview: "Preview", memory: Memory, last: bool, height: int
) -> list[Content]:
    role = ("", "")
    if proposal.winner:
        loses = "goes " if memory.ref in proposal.retires else "revised "
        role = ("stays ", f"bold {GOOD}") if last else (loses, f"bold {BAD}")
    evidence = [each for each in preview.evidence if each.ref == memory.ref]
    if proposal.refs.count(memory.ref) > 1:  # both sides stand in one file
        holding = {anchor.text for anchor in proposal.winning or proposal.finding.anchors[-1:]}
        evidence = [each for each in evidence if (each.text in holding) == last] or evidence[-1 if last else 0 :][:1]
    quotes = [each.text for each in evidence or preview.evidence]
    body = review.body(memory).strip("\n")
    values = [value for anchor in proposal.finding.anchors if anchor.text in quotes for value in anchor.values]
    if evidence and (len(body) > height * _CHARS_PER_ROW or not all(quote in body for quote in quotes)):
        shown = [(each.line, " ".join(each.text.split())) for each in evidence[:_EXCERPT_LINES]]
        text = [line((f"{number}: ", MUTED)) + marked(raw, _accents(raw, values)) for number, raw in shown]
    else:
        rows = body[: height * _CHARS_PER_ROW].split("\n")
        lines = [part for quote in quotes for part in quote.split("\n")]
        text = [marked(raw, _stretches(raw, places(raw, lines), values)) for raw in rows]
    return [line(role, (memory.ref, "bold")), status_line(memory), *text]


def _accents(raw: str, values: list[str]) -> list[tuple[tuple[int, int], str]]:
    return [(span, f"{MARKED} {ACCENT}") for span in places(raw, values)]


def _stretches(raw: str, deciding: list[tuple[int, int]], values: list[str]) -> list[tuple[tuple[int, int], str]]:
    inner = [(start + a, start + b) for start, end in deciding for a, b in places(raw[start:end], values)]
    return [*((span, "underline") for span in deciding), *((span, f"{MARKED} {ACCENT}") for span in inner)]
