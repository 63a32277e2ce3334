"""How a proposal looks: as a row of the queue, and in the detail pane."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from textual.content import Content
from textual.geometry import Size

from reviewer.memory.model import Memory
from reviewer.review import Proposal, fact_of, hunks_summary, verb_of
from reviewer.review.findings import CodeQuote
from reviewer.review.slimming import makes_smaller
from reviewer.text.visible import counted
from reviewer.ui.controller import Controller
from reviewer.ui.diff_view import diff_blocks
from reviewer.ui.hunk_view import HunkLayout
from reviewer.ui.memory_rows import short_name
from reviewer.ui.memory_view import status_line
from reviewer.ui.prose import quoted
from reviewer.ui.text import (
    ACCENT,
    BAD,
    BLANK,
    CODE,
    FAINT,
    GOOD,
    MARKED,
    MUTED,
    WARNING,
    Block,
    Hanging,
    line,
    places,
    selection_mark,
)
from reviewer.ui.verdict_view import evidence_blocks

if TYPE_CHECKING:
    from reviewer.review import Preview

_WHERE_FROM = 74  # columns from which a row also names its note
_WHERE_WIDTH = 16
_WARNINGS_SHOWN = 8
_SIDES_SHOWN = 6
_QUOTES_SHOWN = 4
_LONGEST_QUOTE = 400
_LONGEST_VALUE = 40
_SPENT_QUOTE_LINES = 3
_MORE_EVIDENCE_ROWS = 6


def proposal_row(proposal: Proposal, selected: bool, width: int) -> Content:
    if proposal.is_from_reader:
        return _reader_row(proposal, selected, width)
    refs = list(dict.fromkeys(memory.ref for memory in proposal.losers or proposal.memories))
    verb = "pick one" if proposal.undecided else verb_of(proposal)
    right = line((f" {verb}", FAINT))
    if width >= _WHERE_FROM:
        where = (
            short_name(_telling_part(refs[0]), _WHERE_WIDTH, MUTED)
            if len(refs) == 1
            else line((counted(len(refs), "note"), MUTED))
        )
        right += line("  ", where.truncate(_WHERE_WIDTH, pad=True))
    elif len(refs) > 1:
        right = line((f" {len(refs):,} notes", MUTED), right)
    room = max(4, width - 4 - right.cell_length)
    return line(
        selection_mark(selected),
        ("? " if proposal.unsure or proposal.undecided else "  ", WARNING),
        _fact(proposal, room).truncate(room, ellipsis=True, pad=True),
        right,
    )


def _reader_row(proposal: Proposal, selected: bool, width: int) -> Content:
    """Return the row of all that a reader found in one note."""
    found = line((f" {proposal.fact}", BAD) if proposal.hunks else (" spent", WARNING))
    is_worded = any(hunk.has_edit for hunk in proposal.hunks)
    verb = "correct" if is_worded else "word it" if proposal.hunks else "archive"
    right = line(found, (f"  {verb}", FAINT))
    room = max(4, width - 4 - right.cell_length)
    name = short_name(proposal.refs[0], room).truncate(room, pad=True)
    return line(selection_mark(selected), ("? ", WARNING), name, right)


def _telling_part(ref: str) -> str:
    """Return a ref's name, or its folder where the name is one such as MEMORY, which many folders have."""
    folder, _, name = ref.rpartition("/")
    return folder if folder and name.isupper() else name


def _fact(proposal: Proposal, room: int) -> Content:
    """Return a proposal's fact, cut to fit. The values keep their room, and the subject takes what is left."""
    subject, old, new, is_open = fact_of(proposal)
    if not old:
        text = quoted(subject)
        is_path = "/" in subject and " " not in subject
        return line("…", text[-(room - 1) :]) if is_path and len(text) > room else text
    joint = line((" or " if is_open else " → ", MUTED))
    sides = [quoted(text, WARNING if is_open else style) for text, style in ((old, BAD), (new, GOOD))]
    share = min((room - joint.cell_length) // 2, _LONGEST_VALUE if subject else room)
    widths = (max(share, 2 * share - other.cell_length) for other in reversed(sides))
    before, after = (side.truncate(max(1, width), ellipsis=True) for side, width in zip(sides, widths, strict=True))
    change = line(before, joint, after)
    left, text = room - change.cell_length - 1, quoted(subject)
    if not subject or left < 4:
        return change
    if proposal.finding.relation == "conflict" and text.cell_length > left:  # the words next to the value say most
        text = line("…", text.plain[-(left - 1) :].partition(" ")[2])
    return line(text.truncate(left, ellipsis=True), " ", change)


def corrections_detail(controller: Controller, proposal: Proposal, size: Size, folded: bool) -> Iterator[Block]:
    """Yield a note's corrections. While `folded`, each is fitted to a pane of this size."""
    key, hunks = controller.keys.key, proposal.hunks
    preview, taken = controller.review.findings.decisions.preview(proposal), sum(placed.taken for placed in hunks)
    advice = []
    if taken and preview.obstacle:
        advice.append(line((f"A hunk must be worded or left first. {key('accept')} says why.", WARNING)))
    elif len(hunks) > 1:
        keys = f"{key('open')} goes through the {len(hunks)} hunks; {key('accept')} writes the {taken} taken."
        advice.append(line((keys, ACCENT)))
    yield from (Hanging(BLANK, text, wraps=False) for text in advice)
    room = size.height - len(advice)
    for placed in hunks:
        layout = HunkLayout(placed, size.width, folded, key("edit_draft"), key("context"))
        yield from layout.rows(min(room, layout.least + _MORE_EVIDENCE_ROWS))
        yield BLANK
    yield from (line((text, MUTED)) for text in (*preview.cautions, *preview.notes))


def spent_detail(controller: Controller, proposal: Proposal, preview: "Preview") -> Iterator[Block]:
    """Yield why a reader calls a note spent, and how the note begins."""
    memory, key = proposal.memories[0], controller.keys.key
    verdict = controller.review.audit.status(memory).spent
    yield line(("Spent", f"bold {WARNING}"), f", says {proposal.finding.origin.by}. ", quoted(proposal.finding.reason))
    yield line((f"{key('accept')} archives it, and it can be restored. {key('read')} reads it first.", ACCENT))
    yield from _saving(proposal, preview)
    for evidence in verdict.evidence if verdict else ():
        yield from evidence_blocks(evidence, _SPENT_QUOTE_LINES, proposal.finding.reason)
    yield from (BLANK, *diff_blocks(preview.changes), BLANK)
    yield from (line((text, MUTED)) for text in (*preview.cautions, *preview.notes))


def proposal_detail(controller: Controller, proposal: Proposal, preview: "Preview", folded: bool) -> Iterator[Block]:
    """Yield a proposal's reason, warnings and diff, and then what each of its notes says."""
    finding, case = proposal.finding, proposal.case
    yield quoted(finding.reason, "bold")
    yield from _saving(proposal, preview)
    for code in [evidence for evidence in finding.evidence if isinstance(evidence, CodeQuote)][:_QUOTES_SHOWN]:
        text = line((f"{code.path}:{code.line}  ", f"bold {CODE}"), (code.text.strip()[:_LONGEST_QUOTE], CODE))
        yield Hanging(line(("> ", FAINT)), text)
    yield from _warnings(controller, proposal, preview)
    yield from (line((advice, ACCENT)) for advice in _other_choices(controller, proposal, preview))
    if preview.changes:
        yield BLANK
        yield from diff_blocks(preview.changes, preview.flags, folded)
    quotes_other_notes = len(set(proposal.refs)) < len({quote.ref for quote in preview.evidence})
    if finding.relation != "none" or not preview.changes or quotes_other_notes:
        yield from _sides(controller, proposal, preview)
    drafted = f", draft by {case.drafted_by}" if case.drafted_by else ""
    yield BLANK
    yield from (line((note, MUTED)) for note in filter(None, (*preview.notes, proposal.policy)))
    yield line((f"Judge: {finding.origin.by}, {finding.origin.rule}{drafted}.", FAINT))


def _warnings(controller: Controller, proposal: Proposal, preview: "Preview") -> Iterator[Block]:
    """Yield a proposal's warnings. Where it has hunks, a summary of those stands in for the guard's flags."""
    warnings = preview.warnings
    if proposal.case.body is None and (hunks := controller.review.drafts.hunks(proposal)):
        is_mend = bool(hunks[0].ref)  # a rule's, of which the guard says nothing
        if not (is_mend and all(placed.taken for placed in hunks)):
            warnings = [hunks_summary(hunks), *preview.cautions]
        guard = "" if is_mend else ", each with what the guard says of it"
        yield line((f"{controller.keys.key('open')} goes through its hunks{guard}.", ACCENT))
    for warning in warnings[:_WARNINGS_SHOWN]:
        yield Hanging(line(("! ", f"bold {WARNING}")), line((warning, WARNING)))
    if len(warnings) > _WARNINGS_SHOWN:
        yield line((f"! And {len(warnings) - _WARNINGS_SHOWN} more, marked in the diff.", WARNING))


def _other_choices(controller: Controller, proposal: Proposal, preview: "Preview") -> Iterator[str]:
    """Yield a sentence for each key that would change what the proposal writes."""
    case, key = proposal.case, controller.keys.key
    if (proposal.winner or case.draft.corrections) and case.has_draft and (preview.flags or case.choice.plain):
        other = "the draft" if case.choice.plain else "a plain union" if proposal.kind == "merge" else "the plain edit"
        yield f"{key('plain')} shows {other} in its place; {key('redraft')} asks again."
    if proposal.undecided:
        yield f"{key('swap')} picks a winner, and again the other."
    elif controller.review.findings.decisions.wins_by_lock(proposal):
        yield f"The locked text wins. If the other is right, press {key('swap')}."


def _saving(proposal: Proposal, preview: "Preview") -> Iterator[Block]:
    if makes_smaller(proposal) and (saving := str(preview.saving)):
        yield line((saving, GOOD))


def _sides(controller: Controller, proposal: Proposal, preview: "Preview") -> Iterator[Block]:
    """Yield what each note says, starting with the one that stays."""
    memories = list({memory.ref: memory for memory in reversed(proposal.memories)}.values())
    values = [value for anchor in proposal.finding.anchors for value in anchor.values]
    for memory in memories[:_SIDES_SHOWN]:
        yield BLANK
        yield line(_role(proposal, memory), (memory.ref, "bold"), "  ", status_line(memory, controller.now))
        quotes = [(quote.line, quote.text) for quote in preview.evidence if quote.ref == memory.ref and quote.text]
        for number, text in quotes[:_QUOTES_SHOWN] or [(0, controller.review.body(memory))]:
            yield _quote(number, text, values)
    for other in [quote for quote in preview.evidence if quote.ref not in proposal.refs][:_QUOTES_SHOWN]:
        yield from (BLANK, line((other.ref, "bold")), _quote(other.line, other.text, values))
    if len(memories) > _SIDES_SHOWN:
        yield line((f"And {len(memories) - _SIDES_SHOWN:,} more.", MUTED))


def _role(proposal: Proposal, memory: Memory) -> tuple[str, str]:
    if proposal.winner is None or len(set(proposal.refs)) == 1:
        return "", ""
    if memory not in proposal.losers:
        return "stays ", f"bold {GOOD}"
    return "goes " if memory.ref in proposal.retires else "revised ", f"bold {BAD}"


def _quote(number: int, text: str, values: list[str]) -> Block:
    shown = quoted(text[: 2 * _LONGEST_QUOTE]).truncate(_LONGEST_QUOTE, ellipsis=True)
    for start, end in places(shown.plain, values):
        shown = shown.stylize(f"{MARKED} {ACCENT}", start, end)
    return Hanging(line((f"{number or '':>4} ", FAINT)), shown)
