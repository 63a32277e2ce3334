"""A condensed note, hunk by hunk: take it or leave it, with all that the guard says of it."""

from collections.abc import Iterator
from functools import partial

from textual.app import ComposeResult
from textual.content import Content
from textual.widgets import Static

from reviewer.review import PlacedHunk, Proposal, hunks_summary
from reviewer.text.visible import counted
from reviewer.ui import drafting
from reviewer.ui.controller import Controller
from reviewer.ui.dialogs import STEPS, Dialog
from reviewer.ui.text import BAD, BLANK, GOOD, HEADING, MUTED, WARNING, Block, Hanging, line, marked, places
from reviewer.ui.widgets.text_pane import TextPane

_DOTS_AROUND = 15  # hunks to each side of the one in view


class Hunks(Dialog):
    hint = "y take  n leave  f leave flagged  o ask again  j k move  J K scroll  a accept"

    def __init__(self, controller: Controller, proposal: Proposal, number: int = 0) -> None:
        super().__init__(f"Condense {proposal.refs[0]}")
        self._controller = controller
        self._proposal = proposal
        self._hunks = controller.review.drafts.hunks(proposal)
        self._at = next((place for place, each in enumerate(self._hunks) if each.number == number), 0)
        self._top = Static()
        self._pane = TextPane()

    def body(self) -> ComposeResult:
        yield from (self._top, self._pane)

    def on_mount(self) -> None:
        self._show()

    async def other_key(self, key: str) -> bool:
        controller, current = self._controller, self._hunks[self._at].number
        left = {each.number for each in self._hunks if not each.taken}
        if key in ("y", "n"):
            self._leave(left - {current} if key == "y" else left | {current})
            self._move(1)
        elif key == "f":
            self._leave(left | {each.number for each in self._hunks if not each.is_safe})
        elif key in ("j", "k", "down", "up"):
            self._move(STEPS[key][0])
        elif key in ("J", "K", "pagedown", "pageup", "space"):
            self._pane.scroll_by(-1 if key in ("K", "pageup") else 1)
        elif key == "o":
            reopen = partial(open_hunks, controller, number=current)
            await self.finish(partial(drafting.ask_again, controller, self._proposal, reopen, current))
        elif key == "a":
            await self.finish(partial(controller.perform, lambda _: controller.review.accept(self._proposal)))
        return True

    def _leave(self, numbers: set[int]) -> None:
        review = self._controller.review
        self._proposal = review.drafts.leave_hunks(self._proposal, numbers)
        self._hunks = review.drafts.hunks(self._proposal)
        self._controller.sync()
        self._move(0)

    def _move(self, step: int) -> None:
        self._at = max(0, min(len(self._hunks) - 1, self._at + step))
        self._show()

    def _show(self) -> None:
        near = list(enumerate(self._hunks))[max(0, self._at - _DOTS_AROUND) : self._at + _DOTS_AROUND + 1]
        dots = Content(" ").join(_dot(each, place == self._at) for place, each in near)
        self._top.update(Content("\n").join((line((hunks_summary(self._hunks), MUTED)), dots)))
        self._pane.show(partial(_hunk_blocks, self._hunks[self._at]))


def open_hunks(controller: Controller, proposal: Proposal, number: int = 0) -> None:
    if controller.review.drafts.hunks(proposal):
        controller.open_later(Hunks(controller, proposal, number))


def _dot(placed: PlacedHunk, is_current: bool) -> Content:
    sign, style = ("✓", GOOD) if placed.taken else ("·", MUTED)
    return line((f"[{sign}]" if is_current else sign, style))


def _hunk_blocks(placed: PlacedHunk) -> Iterator[Block]:
    number, hunk, first_line, taken = placed.number, placed.hunk, placed.line, placed.taken
    flags = sorted(placed.flags, key=lambda flag: flag.of_record)
    yield BLANK
    doubts = sum(not flag.of_record for flag in flags)
    warning = f"  {counted(doubts, 'flag')}, underlined and listed below" if doubts else ""
    yield line((f"Hunk {number}, line {first_line}: {'taken' if taken else 'left'}", HEADING), (warning, WARNING))
    for sign, text, style, change in (("-", hunk.old, BAD, "drops"), ("+", hunk.new, GOOD, "invents")):
        flagged = [flag.text for flag in flags if flag.change == change and not flag.of_record]
        for each in text.splitlines():
            stretches = [(span, f"bold underline {WARNING}") for span in places(each, flagged)]
            yield Hanging(line((f"{sign} ", style)), marked(each, stretches, style))
    yield BLANK
    for flag in flags:
        sign, style = ("· ", MUTED) if flag.of_record else ("! ", WARNING)
        yield Hanging(line((sign, style)), line((str(flag), style)))
    if not flags:
        yield line(("The guard finds nothing dropped or invented.", MUTED))
