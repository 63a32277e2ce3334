"""A few lines at the foot of the reader, in which one claim is edited."""

from collections.abc import Awaitable, Callable

from textual.app import ComposeResult
from textual.widgets import Static, TextArea

from reviewer.errors import Refused
from reviewer.ui.dialogs import Dialog
from reviewer.ui.text import BAD, line


class ClaimEditor(Dialog):
    hint = "enter saves   ctrl+j new line   ctrl+u clears   esc cancels"

    def __init__(
        self, title: str, text: str, then: Callable[[str], Awaitable[object]], stays_on_refusal: bool = False
    ) -> None:
        """Start with `text`.

        With `stays_on_refusal`, the editor stays open if `then` refuses the text. `then` must then open no dialog.
        """
        super().__init__(title)
        self._stays_on_refusal = stays_on_refusal
        self._then = then
        self._area = TextArea(text, compact=True, highlight_cursor_line=False)

    def body(self) -> ComposeResult:
        yield self._area

    def on_mount(self) -> None:
        self._area.move_cursor(self._area.document.end)
        self.set_focus(self._area)

    async def other_key(self, key: str) -> bool:
        if key == "ctrl+j":
            self._area.insert("\n")
        elif key == "enter" and self._stays_on_refusal:
            try:
                await self._then(self._area.text)
                self.close()
            except Refused as refusal:
                self.query_one(".dialog-title", Static).update(line((str(refusal), BAD)))
        elif key == "enter":
            await self.finish(lambda: self._then(self._area.text))
        return key in ("ctrl+j", "enter", "tab", "shift+tab")
