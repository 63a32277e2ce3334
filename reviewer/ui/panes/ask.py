"""The Ask tab: see what the agent would be told, and fix it on the spot."""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

from textual.content import Content
from textual.widgets import Input

from reviewer.errors import Refused
from reviewer.memory.model import Memory
from reviewer.review import VIEWS, View
from reviewer.ui import pickers
from reviewer.ui.controller import Controller
from reviewer.ui.dialogs import Confirm
from reviewer.ui.memory_rows import short_name
from reviewer.ui.memory_view import mark, memory_detail
from reviewer.ui.panes.memory_pane import MemoryPane
from reviewer.ui.prose import quoted
from reviewer.ui.remark_view import STYLES, sign_of
from reviewer.ui.text import BLANK, GOOD, HEADING, MUTED, WARNING, Block, Hanging, line, paragraphs

if TYPE_CHECKING:
    from reviewer.review import Diagnosis, Reply, Row

_LABEL_STYLES = {"current": GOOD, "transition": GOOD, "raw": WARNING}


class AskPane(MemoryPane["Row"]):
    tab = "ask"

    def __init__(self, controller: Controller) -> None:
        super().__init__(controller)
        self.field = self._question_field = Input(placeholder="Ask a question, as the agent would", compact=True)
        self._question = ""
        self._view: View | None = None
        self._reply: Reply | None = None
        self._answer: str | None = None
        self._answer_warnings: list[str] = []
        self._request = self._answering = 0  # numbers of the latest search and answer, by which late ones are dropped

    def key_of(self, item: "Row") -> str:
        return item.ref

    def row(self, item: "Row", width: int) -> Content:
        kinds = dict.fromkeys([*(["disputed"] if item.disputed_by else []), *(doubt.kind for doubt in item.doubts)])
        label = line((f" {item.label}" if item.label != "current" else "", _LABEL_STYLES.get(item.label, MUTED)))
        right = line(
            label, *((f" {kind}", STYLES[kind]) for kind in kinds), " ", short_name(item.ref, width // 3, MUTED)
        )
        room = max(4, width - right.cell_length - 3)
        return line(
            mark(item.memory), " ", quoted(item.text[: 2 * width]).truncate(room, ellipsis=True, pad=True), right
        )

    def describe(self, item: "Row") -> Iterator[Block]:
        if self._answer is not None:
            yield line(("Answer, by the model", HEADING))
            yield from paragraphs(self._answer or "Waiting for the model…")
            yield from (line((f"! {warning}", WARNING)) for warning in self._answer_warnings)
            yield BLANK
        if item.text != self.review.body(item.memory).strip():
            yield Hanging(line(("▌ ", "$primary")), quoted(item.text))
        for kind, reason in item.doubts:
            yield Hanging(sign_of(kind) + " ", line((f"{kind.capitalize()}. ", f"bold {STYLES[kind]}"), quoted(reason)))
        if item.disputed_by:
            yield line((f"An unreviewed conflict sets it against {', '.join(item.disputed_by)}.", WARNING))
        yield BLANK
        yield from memory_detail(self.controller, item.memory, quote=item.text, width=self.detail.size.width)

    def when_empty(self) -> str:
        if not self._question:
            return f"Press {self.key('question')} and type a question, such as: When do we deploy?"
        if self._reply is None:
            return "Searching…"
        return f"No memory answers this. {self.key('diagnose')} says why, if one should."

    def banner(self) -> str:
        if self._reply is None:
            return super().banner()
        pinned = self.review.search.pins().get(self._question)
        source = "your choice" if self._view else "read from the question"
        view = f"View: {self._reply.view} ({source})." if self._view or self._reply.view != "neutral" else ""
        return " ".join(filter(None, (view, pinned and f"Pinned to {pinned}.", super().banner())))

    def chosen(self) -> list[Memory]:
        return [self.require_item().memory]

    def moment_changed(self) -> None:
        self.reload()

    def reveal(self, key: str) -> None:
        self._question_field.value = key
        self.submit()

    def submit(self) -> None:
        self._question, self._view, self._reply = self._question_field.value.strip(), None, None
        self._start_over()

    def reload(self) -> None:
        self._request = request = self._request + 1
        ask = partial(self.review.ask, self._question, self._view, (), **self.moment)
        if self._question:
            self.controller.background.enqueue(
                lambda: ask() if request == self._request else None, partial(self._arrived, request)
            )
        self.show_detail()

    def opened(self) -> None:
        if not self.items:
            self.do_question()

    def do_question(self) -> None:
        self.screen.set_focus(self._question_field)
        self._question_field.select_all()

    def do_view(self) -> None:
        self._view = VIEWS[(VIEWS.index(self._view or self._require_reply().view) + 1) % len(VIEWS)]
        self._start_over()

    def do_open(self) -> None:
        self.do_read()

    def do_read(self) -> None:
        row = self.require_item()
        self.controller.display.read(row.memory, row.line, quote=row.text)

    def do_answer(self) -> None:
        reply, deliver = self._require_reply(), self.controller.background.deliver
        self._answering = number = self._answering + 1

        def stream() -> None:
            text = ""
            try:
                reordered, parts = self.review.search.answer(reply)
                if number == self._answering:
                    deliver(partial(self._arrived, self._request, reordered))
                for part in parts:
                    if number != self._answering:
                        return
                    text += part
                    deliver(partial(self._show_answer, number, text, []))
            finally:
                warnings = self.review.search.answer_warnings(text, reply)
                deliver(partial(self._show_answer, number, text or None, warnings))

        self._show_answer(number, "", [])
        self.controller.background.run_in_thread(stream)

    async def do_diagnose(self) -> None:
        reply = self._require_reply()

        async def diagnose(expected: Memory) -> None:
            def tell(found: "Diagnosis") -> None:
                fault = "No fault here." if found.layer == "none" else f"The fault is in the {found.place}."
                pin = partial(self.controller.perform, lambda _: self.review.search.pin(reply.question, expected))
                self.controller.open_later(
                    Confirm(f"{fault} {found.message} Pin the question to it, for `check`?", pin)
                )

            self.controller.background.enqueue(
                partial(self.review.search.diagnose, reply, expected, self._answer), tell
            )

        listed = [row.memory for row in reply.rows]
        others = [memory for memory in self.review.memories() if memory not in listed]
        await pickers.pick_memory(self.controller, "Which memory did you expect first?", listed + others, diagnose)

    async def do_pin(self) -> None:
        question = self._require_reply().question
        expected = None if question in self.review.search.pins() else self.only_one()
        await self.controller.perform(lambda _: self.review.search.pin(question, expected))

    def _start_over(self) -> None:
        self._answer, self._answering, self.rows.cursor = None, self._answering + 1, 0
        self.show_items([])
        self.reload()

    def _arrived(self, request: int, reply: "Reply | None") -> None:
        if reply and request == self._request:
            self._reply = reply
            self.show_items(reply.rows)
            self.controller.display.clear_progress()

    def _show_answer(self, number: int, text: str | None, warnings: list[str]) -> None:
        if number == self._answering:
            self._answer, self._answer_warnings = text, warnings
            self.show_detail()

    def _require_reply(self) -> "Reply":
        if self._reply is None:
            raise Refused(self.when_empty())
        return self._reply
