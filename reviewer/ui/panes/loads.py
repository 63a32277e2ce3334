"""The Loads tab: what each agent is given at the start, on demand or never."""

from collections.abc import Iterator
from contextlib import suppress

from textual.content import Content

from reviewer.errors import Refused
from reviewer.memory.model import Memory
from reviewer.review import Proposal
from reviewer.review.loads import LABELS, ClaimCounts, LoadedFile, LoadGroup
from reviewer.text.visible import counted
from reviewer.ui.background import RepeatedJob
from reviewer.ui.controller import Controller
from reviewer.ui.memory_rows import short_name
from reviewer.ui.memory_view import memory_detail
from reviewer.ui.panes.pane import Pane
from reviewer.ui.text import ACCENT, BAD, BLANK, FAINT, GOOD, HEADING, MUTED, WARNING, Block, Hanging, line

LoadRow = LoadGroup | LoadedFile

_NEARLY_FULL = 0.9
_BAR_WIDTH, _WIDE_BAR_WIDTH = 10, 30
_TOKENS_WIDTH, _LIMIT_WIDTH, _CLAIMS_WIDTH = 8, _BAR_WIDTH + 13, 22
_WIDEST_NAME = 56
_LINES_AROUND_CUT = 3
_LOST_LINES_SHOWN = 40
_LONGEST_LINE = 400
_LARGEST_SHOWN = 12
_MEANINGS = {
    "start": "Every session begins with this text.",
    "on demand": "The agent reads these when it works on their subject.",
    "never": "Nothing leads the agent to these.",
}


class LoadsPane(Pane[LoadRow]):
    tab = "loads"
    noun = "file"

    def __init__(self, controller: Controller) -> None:
        super().__init__(controller)
        self._groups: list[LoadGroup] | None = None
        self._toggled: set[str] = set()  # the groups that the person has folded or unfolded
        self._measuring = RepeatedJob(controller.background, self.review.loads.groups, self._arrived)

    def key_of(self, item: LoadRow) -> str:
        return f"{item.agent} {item.when}" if isinstance(item, LoadGroup) else f"{item.load.agent} {item.load.file}"

    def when_empty(self) -> str:
        return "Measuring…" if self._groups is None else "No agent is given any file here."

    def reload(self) -> None:
        if self.controller.loaded:
            self._measuring.request()
        self.show_detail()

    def _arrived(self, groups: list[LoadGroup]) -> None:
        self._groups = groups
        self._show_rows()

    def _show_rows(self) -> None:
        rows: list[LoadRow] = []
        for group in self._groups or ():
            rows += [group] if self._is_folded(group) else [group, *group.files]
        self.show_items(rows)

    def _is_folded(self, group: LoadGroup) -> bool:
        starts_folded = group.when != "start"
        return starts_folded != (self.key_of(group) in self._toggled)

    def row(self, item: LoadRow, width: int) -> Content:
        room = min(max(width - _TOKENS_WIDTH - _LIMIT_WIDTH - _CLAIMS_WIDTH - 4, 28), _WIDEST_NAME)
        if isinstance(item, LoadGroup):
            name, tokens, style = self._heading(item, room), item.tokens, "bold"
            middle = line((f"tokens in {counted(len(item.files), 'file')}", MUTED))
        else:
            name, tokens, style = line("   ", short_name(item.load.path, room - 3)), item.load.tokens, ""
            middle = _limit(item)
        name, middle = name.truncate(room, pad=True), middle.truncate(_LIMIT_WIDTH, ellipsis=True, pad=True)
        return line(name, (f"{tokens:>{_TOKENS_WIDTH},}", style), " ", middle, " ", _claims(item.verdicts))

    def _heading(self, group: LoadGroup, room: int) -> Content:
        program, _, subagent = group.agent.partition(": ")
        when = line((f" {group.when}", WARNING if group.when == "never" else ""))
        agent = line((f"{'▸' if self._is_folded(group) else '▾'} {f'@{subagent}' if subagent else program}", HEADING))
        return line(agent.truncate(room - when.cell_length, ellipsis=True), when)

    def describe(self, item: LoadRow) -> Iterator[Block]:
        return self._describe_group(item) if isinstance(item, LoadGroup) else self._describe_file(item)

    def _describe_group(self, group: LoadGroup) -> Iterator[Block]:
        yield line((f"{group.agent}, {LABELS[group.when].lower()}", "bold"), f"  {group}")
        yield line((f"{_MEANINGS[group.when]} A token counts as four bytes.", MUTED))
        yield BLANK
        for file in sorted(group.files, key=lambda file: -file.load.tokens)[:_LARGEST_SHOWN]:
            share = file.load.tokens / max(group.tokens, 1)
            remark = (file.cut, BAD) if file.is_over else (file.load.why, MUTED)
            yield Hanging(line((f"{share:>4.0%}  ", MUTED)), line(file.load.path, "  ", remark), wraps=False)

    def _describe_file(self, file: LoadedFile) -> Iterator[Block]:
        load, memory = file.load, self.review.by_ref.get(file.load.ref)
        size = f"{counted(load.tokens, 'token')}, of {counted(load.bytes, 'byte')}"
        yield line((load.path, "bold"), (f"  {size}", MUTED))
        yield line((f"{LABELS[load.when]}. ", WARNING if load.when == "never" else ""), load.why)
        if load.budget:
            yield line(_bar(file, _WIDE_BAR_WIDTH), f" {load.budget.used}")
        if self._proposal_for(load.ref):
            yield line((f"{self.key('proposal')} shows a proposal for it.", ACCENT))
        if memory is None:
            yield line(("It is no part of the open memory, so its claims are not counted.", MUTED))
        elif load.cut_lines:
            yield from self._around_cut(memory, load.cut_lines)
        else:
            yield BLANK
            yield from memory_detail(self.controller, memory, width=self.detail.size.width)

    def _around_cut(self, memory: Memory, lost: range) -> Iterator[Block]:
        """Yield the last lines that the agent is given, and the first of those that it is not."""
        with suppress(Refused):
            lines = self.review.loads.lines_of(memory)
            first = max(lost[0] - _LINES_AROUND_CUT + 1, 1)
            last = min(lost[-1], len(lines), lost[0] + _LOST_LINES_SHOWN)
            for number in range(first, last + 1):
                if number == lost[0]:
                    yield line((f"──── the agent is not given lines {lost[0]:,} to {lost[-1]:,} ────", f"bold {BAD}"))
                text = line((lines[number - 1][:_LONGEST_LINE], FAINT if number in lost else ""))
                yield Hanging(line((f"{number:>5,} ", MUTED)), text, wraps=False)

    def _proposal_for(self, ref: str) -> Proposal | None:
        return self.review.loads.proposal_for(ref) if ref else None

    def _require_file(self) -> LoadedFile:
        if isinstance(item := self.require_item(), LoadGroup):
            raise Refused("This is a group. Go to one of its files.")
        if item.load.ref not in self.review.by_ref:
            raise Refused(f"{item.load.path} is no part of the open memory. {self.key('projects')} lists the others.")
        return item

    def to_audit(self) -> list[str]:
        files = self.item.files if isinstance(self.item, LoadGroup) else filter(None, [self.item])
        return [file.load.ref for file in files if file.verdicts]

    def do_open(self) -> None:
        if isinstance(item := self.require_item(), LoadGroup):
            self._toggled ^= {self.key_of(item)}
            self._show_rows()
        else:
            self.do_read()

    def do_read(self) -> None:
        load = self._require_file().load
        self.controller.display.read(self.review.memory(load.ref), load.cut_at_line or 0)

    def do_proposal(self) -> None:
        load = self._require_file().load
        if (proposal := self._proposal_for(load.ref)) is None:
            raise Refused(f"Nothing is proposed for {load.path}. {self.key('scan')} scans again.")
        self.controller.display.go_to("proposals", proposal.finding.id)


def _bar(file: LoadedFile, width: int) -> Content:
    used, free = file.bar(width)
    share = file.load.budget.share if file.load.budget else 0
    return line((used, BAD if file.is_over else WARNING if share >= _NEARLY_FULL else GOOD), (free, FAINT))


def _limit(file: LoadedFile) -> Content:
    """Return a bar of how much of its limit a file uses, and the same in words."""
    if (budget := file.load.budget) is None:
        return line(("no limit", FAINT)) if file.load.when == "start" else BLANK
    words = (f" {file.cut.replace(' line', '')}", f"bold {BAD}") if file.is_over else (f" {budget.share:.0%}", MUTED)
    return line(_bar(file, _BAR_WIDTH), words)


def _claims(counts: ClaimCounts | None) -> Content:
    if not counts:
        return BLANK
    return line((str(counts), BAD if counts.wrong else WARNING if counts.due else MUTED))
