"""The pickers that several tabs open: for a memory, a successor, or an event of the history."""

from collections.abc import Awaitable, Callable, Sequence
from functools import partial

from textual.content import Content

from reviewer.errors import Refused
from reviewer.memory.model import Memory
from reviewer.memory.states import VERBS, State
from reviewer.review import Event, Filter, Outcome
from reviewer.text.visible import named
from reviewer.ui.controller import Controller
from reviewer.ui.dialogs import Option, Picker, Prompt, SearchPicker
from reviewer.ui.diff_view import event_detail, event_row
from reviewer.ui.memory_rows import memory_row
from reviewer.ui.memory_view import memory_detail
from reviewer.ui.text import ACCENT, line, paragraphs

Done = Callable[[Outcome], None] | None
_MOST_OPTIONS = 200  # typing finds the rest


def memory_options(
    controller: Controller, memories: Sequence[Memory], choose: Callable[[Memory], Awaitable[object]]
) -> list[Option]:
    return [
        Option(
            partial(memory_row, memory, controller.now),
            partial(memory_detail, controller, memory),
            partial(choose, memory),
        )
        for memory in memories[:_MOST_OPTIONS]
    ]


async def pick_memory(
    controller: Controller, title: str, memories: Sequence[Memory], choose: Callable[[Memory], Awaitable[object]]
) -> None:
    search = Filter(memories)

    def options(typed: str) -> tuple[list[Option], int]:
        return memory_options(controller, search.apply(typed), choose), 0

    await controller.open(SearchPicker(title, "↑↓ move   enter picks   esc cancels", options))


async def pick_successor(
    controller: Controller, state: State, old: list[Memory], then: Done = None, first: str = ""
) -> None:
    """Ask what replaces the old memories, and retire them. The memory named `first` leads the list."""
    likeliest, suggested = controller.review.notes.successors(old)
    search = Filter(sorted(likeliest, key=lambda memory: memory.ref != first) if first else likeliest)

    async def retire(by: Memory | None = None, new: str = "") -> None:
        await controller.perform(lambda force: controller.review.notes.retire(state, old, by, new, force), then)

    async def write(text: str) -> None:
        if not text:
            raise Refused("The new memory is empty, so nothing was changed.")
        await retire(new=text)

    def options(typed: str) -> tuple[list[Option], int]:
        ask = partial(controller.open, Prompt(f"What is true instead of {old[0].ref}?", write))
        fixed = [
            _text_option(
                f"Write a new memory{f': {typed}' if typed else '…'}",
                "It counts as confirmed, and gets the old one's tags and scope.",
                partial(write, typed) if typed else ask,
            )
        ]
        if state == State.CONTRADICTED:
            fixed.insert(0, _text_option("No successor", "It is wrong, and nothing replaces it.", retire))
        found = memory_options(controller, search.apply(typed), retire)
        starts_on_memory = found and (suggested or first or typed)
        return fixed + found, len(fixed) if starts_on_memory else len(fixed) - 1

    title = f"{VERBS[state].capitalize()} {named([memory.ref for memory in old])}. What replaces it?"
    await controller.open(SearchPicker(title, "type to search   ↑↓ move   enter picks   esc cancels", options))


async def show_history(controller: Controller, ref: str) -> None:
    """List a memory's versions, and restore the one that is picked."""

    async def restore(event: Event) -> None:
        if (digest := event.after or event.before) is None:
            raise Refused("That step wrote no version of the file.")
        await controller.perform(lambda force: controller.review.history.revert_to(ref, digest, force))

    await pick_event(
        controller, f"History of {ref}", "enter restores this version", controller.review.history.log(ref), restore
    )


async def pick_event(
    controller: Controller, title: str, hint: str, events: Sequence[Event], choose: Callable[[Event], Awaitable[object]]
) -> None:
    options = [
        Option(
            partial(_text_row, event_row(event, controller.now)),
            partial(event_detail, controller.review, event),
            partial(choose, event),
        )
        for event in events
    ]
    await controller.open(Picker(title, f"j k move   J K scroll   {hint}   esc closes", options))


def _text_option(label: str, explanation: str, choose: Callable[[], Awaitable[object]]) -> Option:
    return Option(lambda _: line((f"  {label}", ACCENT)), partial(paragraphs, explanation), choose)


def _text_row(text: str, width: int) -> Content:
    return line(text)
