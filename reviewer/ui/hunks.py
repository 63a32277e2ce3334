"""A proposal, hunk by hunk: take each or leave it, with its evidence and all that the guard says of it."""

from collections.abc import Callable, Iterator
from functools import partial

from textual.app import ComposeResult
from textual.content import Content
from textual.widgets import Static

from reviewer.errors import Refused, ReviewerError
from reviewer.review import PlacedHunk, Proposal, hunks_summary
from reviewer.text.visible import visible
from reviewer.ui import drafting
from reviewer.ui.controller import Controller
from reviewer.ui.dialogs import STEPS, Dialog
from reviewer.ui.hunk_view import HunkLayout, shared_out
from reviewer.ui.text import ACCENT, BAD, BLANK, GOOD, MUTED, WARNING, Block, line
from reviewer.ui.widgets.text_pane import TextPane

_DOTS_AROUND = 12  # hunks to each side of the one in view
_BAR_WIDTH = 2
_SMALL_PAGE = 24  # rows
_HINTS = {
    "correct": "y take  n leave  e word  space next page  j k move  a accept  r reject all",
    "condense": "y take  n leave  f leave flagged  o ask again  j k move  J K scroll  a accept",
    "mend": "y take  n leave  space next page  j k move  a accept  r reject all",
}


class Hunks(Dialog):
    """A dialog with the current hunk at the top, followed by as many others as fit whole."""

    def __init__(self, controller: Controller, proposal: Proposal, number: int = 0) -> None:
        self._job = "correct" if proposal.is_from_reader else "condense" if proposal.case.draft.hunks else "mend"
        super().__init__(f"{self._job.capitalize()} {proposal.fact if self._job == 'mend' else proposal.refs[0]}")
        self.hint = _HINTS[self._job]
        self._controller = controller
        self._proposal = proposal
        self._hunks = controller.review.drafts.hunks(proposal)
        self._at = next((place for place, placed in enumerate(self._hunks) if placed.number == number), 0)
        self._folded = True
        self._top = Static()
        self._pane = TextPane()

    def body(self) -> ComposeResult:
        yield from (self._top, self._pane)

    def on_mount(self) -> None:
        self._show()

    async def other_key(self, key: str) -> bool:
        try:
            await self._act(key)
        except ReviewerError as error:  # the status line is out of sight
            self._show(line((str(error), BAD)))
        return True

    async def _act(self, key: str) -> None:
        controller, review, current = self._controller, self._controller.review, self._hunks[self._at]
        left = {placed.number for placed in self._hunks if placed.is_left}
        if key == "e" or (key == "y" and not current.has_edit):
            await word_hunk(controller, self._proposal, current, self._update)
        elif key in ("y", "n"):
            numbers = left - {current.number} if key == "y" else left | {current.number}
            self._update(review.drafts.leave_hunks(self._proposal, numbers), step=1)
        elif key == "f":
            flagged = {placed.number for placed in self._hunks if not placed.is_safe}
            self._update(review.drafts.leave_hunks(self._proposal, left | flagged))
        elif key in ("j", "k", "down", "up"):
            self._move(STEPS[key][0])
        elif key in ("space", "pagedown") and self._pane.is_at_end():
            self._move(len(self._page()))
        elif key in ("J", "K", "pagedown", "pageup", "space"):
            self._pane.scroll_by(-1 if key in ("K", "pageup") else 1)
        elif key == "v":
            self._folded = not self._folded
            self._show()
        elif key == "o" and self._job == "condense":
            reopen = partial(open_hunks, controller, number=current.number)
            await self.finish(partial(drafting.ask_again, controller, self._proposal, reopen, current.number))
        elif key == "a" and self._job == "correct" and not any(placed.taken for placed in self._hunks):
            raise Refused("No hunk is taken. Take or word one, or press r to keep the note as it is.")
        elif key == "a" and (reason := review.findings.decisions.preview(self._proposal).obstacle):
            raise Refused(reason)
        elif key in ("a", "r"):
            decide = review.accept if key == "a" else review.reject
            self.close()
            perform = partial(controller.perform, lambda force: decide(self._proposal, force=force))
            await controller.display.attempt(perform)

    def _update(self, proposal: Proposal, step: int = 0) -> None:
        """Show the adjusted proposal. A hunk that an audit has added meanwhile is shown next."""
        known = {(placed.ref, placed.line) for placed in self._hunks}
        self._proposal, self._hunks = proposal, self._controller.review.drafts.hunks(proposal)
        added = (at for at, placed in enumerate(self._hunks) if (placed.ref, placed.line) not in known)
        self._controller.sync()
        self._move(min([self._at + step, *added]) - self._at)

    def _move(self, step: int) -> None:
        is_past_end = self._at + step >= len(self._hunks)
        self._at = max(0, min(len(self._hunks) - 1, self._at + step))
        self._show(line((f"That was the last. {self._summary()}", WARNING)) if is_past_end else None)

    def _summary(self) -> str:
        if self._job != "correct":
            return hunks_summary(self._hunks)
        taken = sum(placed.taken for placed in self._hunks)
        return f"{taken} of {len(self._hunks)} taken. A claim that you leave is kept."

    def _show(self, remark: Content | None = None) -> None:
        near = list(enumerate(self._hunks))[max(0, self._at - _DOTS_AROUND) : self._at + _DOTS_AROUND + 1]
        dots = BLANK.join(_dot(placed, place == self._at) for place, placed in near)
        self._top.update(line(dots, "  ", remark or (self._summary(), MUTED)))
        self._pane.show(self._blocks)

    def _page(self) -> list[list[Content]]:
        """Return the rows of each hunk that is on this page."""
        width, height = self._pane.text_width - _BAR_WIDTH, self._pane.size.height
        layouts: list[HunkLayout] = []
        spare, for_evidence = height, max(0, height - _SMALL_PAGE) // 4  # a tall page shows more of each quote
        for placed in self._hunks[self._at :]:
            layout = HunkLayout(placed, width, self._folded)
            if layouts and layout.least > spare - len(layouts) * for_evidence:
                break
            layouts.append(layout)
            spare -= layout.least
        extras = shared_out(spare, [layout.most - layout.least for layout in layouts])
        return [layout.rows(min(height, layout.least + extra)) for layout, extra in zip(layouts, extras, strict=True)]

    def _blocks(self) -> Iterator[Block]:
        page = self._page()
        spare = self._pane.size.height - sum(map(len, page))
        for place, rows in enumerate(page):
            yield from (line(("  " if place else "▌ ", "$primary"), row) for row in rows)
            if spare > len(page) and rows[-1]:  # a blank row sets the hunks apart, where there is room
                yield BLANK
        if spare > 0:
            later = len(self._hunks) - self._at - len(page)
            yield line((f"  {later} more: space goes on." if later else "  That is the last hunk.", ACCENT))


def open_hunks(controller: Controller, proposal: Proposal, number: int = 0) -> None:
    if controller.review.drafts.hunks(proposal):
        controller.open_later(Hunks(controller, proposal, number))


async def word_hunk(
    controller: Controller, proposal: Proposal, placed: PlacedHunk, then: Callable[[Proposal], object]
) -> None:
    """Have the person type what takes the place of a wrong claim. Nothing is written until they accept."""
    from reviewer.ui.reader.claim_editor import ClaimEditor

    async def keep(text: str) -> None:
        then(controller.review.drafts.word_hunk(proposal, placed.number, text))

    if placed.verdict is None:
        raise Refused("Only a reader's correction is worded here. Under Proposals, the whole draft can be edited.")
    if visible(placed.hunk.new) != placed.hunk.new:
        raise Refused("It holds invisible characters. Open the note in your editor instead.")
    title = f"Line {placed.line}: what is true instead? An empty text cuts the claim."
    await controller.open(ClaimEditor(title, placed.hunk.new, keep, stays_on_refusal=True))


def _dot(placed: PlacedHunk, is_current: bool) -> Content:
    sign, style = ("✓", GOOD) if placed.taken else ("·", MUTED) if placed.has_edit else ("?", WARNING)
    return line((f"[{sign}]" if is_current else sign, style))
