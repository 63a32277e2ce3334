"""The two steps of a purge: what to erase, and then all that would go."""

from collections.abc import Awaitable, Callable
from functools import partial
from typing import TYPE_CHECKING

from textual.app import ComposeResult

from reviewer.errors import Refused
from reviewer.ui.controller import Controller
from reviewer.ui.dialogs import Prompt
from reviewer.ui.text import line
from reviewer.ui.widgets.text_pane import TextPane

if TYPE_CHECKING:
    from reviewer.review import PurgePreview

_SCROLL = {"down": 1, "up": -1, "pagedown": 2, "pageup": -2}


class ConfirmPurge(Prompt):
    """Lists all that a purge would erase, and has the person type its confirmation."""

    hint = "↑ ↓ scroll   enter confirms   esc cancels"

    def __init__(self, preview: "PurgePreview", then: Callable[[str], Awaitable[object]]) -> None:
        super().__init__(f"This cannot be undone. Type {preview.confirmation} to go on.", then)
        self._pane = TextPane()
        self._pane.show(lambda: map(line, preview.lines()))

    def body(self) -> ComposeResult:
        yield from super().body()
        yield self._pane

    async def other_key(self, key: str) -> bool:
        if key in _SCROLL:
            self._pane.scroll_by(_SCROLL[key])
            return True
        return await super().other_key(key)


async def start_purge(controller: Controller, ref: str, row: int | None = None) -> None:
    """Ask what to purge, and then for a confirmation. With a line number as `row`, only the latter is asked."""

    async def show(text: str) -> None:
        await controller.open(
            ConfirmPurge(controller.review.purging.preview_purge(ref, text=text, line=row), partial(purge, text))
        )

    async def purge(text: str, typed: str) -> None:
        if typed != ref:
            raise Refused(f"That was not {ref}, so nothing was purged.")
        await controller.perform(lambda _: controller.review.purging.purge(ref, typed, text=text, line=row))

    question = f"Purge what? Paste the secret, or leave this empty for all of {ref}. You then see what would go."
    await (show("") if row else controller.open(Prompt(question, show)))
