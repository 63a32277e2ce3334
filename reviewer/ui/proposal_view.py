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
_AROUND = 120


def proposal_row(proposal: Proposal, selected: bool) -> Content:
    finding = proposal.finding
    if finding.external:
        about = f"{finding.external['path']} (akm)"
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
    yield line((f"Judge: {finding.judge}{drafted}. {proposal.policy}", MUTED))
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
    if len(proposal.memories) > 1:
        yield Columns(
            *(_side(review, proposal, memory, height) for memory in (proposal.memories[0], proposal.memories[-1]))
        )
        if len(proposal.memories) > 2:
            yield line((f"And {len(proposal.memories) - 2:,} more like the left one.", MUTED))
    elif proposal.memories:
        yield from _side(review, proposal, proposal.memories[0], height)
    yield BLANK
    yield from diff_blocks(preview.changes, preview.flags)
    yield from (line((note, MUTED)) for note in preview.notes)


def _side(review: Review, proposal: Proposal, memory: Memory, height: int) -> list[Content]:
    role = ("", "")
    if proposal.winner:
        loses = "revised " if proposal.kind == "revise" else "goes "
        role = ("stays ", f"bold {GOOD}") if memory is proposal.winner else (loses, f"bold {BAD}")
    evidence = proposal.finding.evidence
    quotes = [quote.text for quote in evidence if quote.ref == memory.ref] or [quote.text for quote in evidence]
    body = review.body(memory).strip("\n")
    rows = [(raw, places(raw, quotes)) for raw in body.split("\n")]
    if len(body) > height * _CHARS_PER_ROW:
        rows = [
            (excerpt := _around(raw, found), places(excerpt, quotes))
            for raw, found in ([row for row in rows if row[1]] or rows)[:_EXCERPT_LINES]
        ]
        rows.append(("…", []))
    side = proposal.finding.refs.index(memory.ref) % 2
    values = [pair[side] for clash in proposal.finding.clashes for pair in clash.values]
    text = [marked(raw, _stretches(raw, found, values)) for raw, found in rows]
    return [line(role, (memory.ref, "bold")), status_line(memory), *text]


def _stretches(raw: str, deciding: list[tuple[int, int]], values: list[str]) -> list[tuple[tuple[int, int], str]]:
    inner = [(start + a, start + b) for start, end in deciding for a, b in places(raw[start:end], values)]
    return [*((span, "underline") for span in deciding), *((span, f"{MARKED} {ACCENT}") for span in inner)]


def _around(raw: str, found: list[tuple[int, int]]) -> str:
    start, end = max(0, found[0][0] - _AROUND) if found else 0, (found[0][1] if found else _AROUND) + _AROUND
    return f"{'…' if start else ''}{raw[start:end]}{'…' if end < len(raw) else ''}"
