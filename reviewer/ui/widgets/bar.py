"""One line of labels, each of which runs an action when it is clicked."""

from collections.abc import Awaitable, Callable, Sequence
from typing import NamedTuple

from textual import events
from textual.content import Content
from textual.widgets import Static


class Label(NamedTuple):
    content: Content
    action: str = ""  # its id


class Bar(Static):
    ALLOW_SELECT = False

    def __init__(self, name: str, run: Callable[[str], Awaitable[object]]) -> None:
        super().__init__(id=name)
        self._run_action = run
        self._labels: Sequence[Label] = ()
        self._shown = Content("")

    def show(self, labels: Sequence[Label]) -> None:
        self._labels, content = labels, Content.assemble(*(label.content for label in labels))
        if not content.is_same(self._shown):
            self._shown = content
            self.update(content, layout=False)

    async def on_click(self, event: events.Click) -> None:
        column = event.x
        for content, action in self._labels:
            if 0 <= column < content.cell_length and action:
                await self._run_action(action)
            column -= content.cell_length
