"""Dialogs about memories that more than one tab opens: pick one, pick a successor, look at its past."""

from collections.abc import Awaitable, Callable, Sequence
from functools import partial

from textual.content import Content

from reviewer.errors import Refused
from reviewer.ledger.actions import VERBS, named
from reviewer.ledger.history import Event
from reviewer.ledger.operations import Outcome
from reviewer.memory.model import Memory
from reviewer.memory.states import State
from reviewer.recall.filter import Filter
from reviewer.ui.dialogs import Option, Picker, Prompt
from reviewer.ui.diff_view import event_detail, event_row
from reviewer.ui.memory_view import memory_detail, memory_row
from reviewer.ui.sitting import Sitting
from reviewer.ui.text import ACCENT, line, paragraphs

Done = Callable[[Outcome], None] | None
_SHOWN = 200  # typing finds the rest


def memory_options(
    sitting: Sitting, memories: Sequence[Memory], choose: Callable[[Memory], Awaitable[object]]
) -> list[Option]:
    return [
        Option(
            partial(memory_row, memory, sitting.now),
            partial(memory_detail, sitting.review, memory, [], ""),
            partial(choose, memory),
        )
        for memory in memories[:_SHOWN]
    ]


async def pick_memory(
    sitting: Sitting, title: str, memories: Sequence[Memory], choose: Callable[[Memory], Awaitable[object]]
) -> None:
    search = Filter(memories)
    hint = "↑↓ move   enter picks   esc cancels"
    await sitting.open(
        Picker(title, hint, lambda typed: (memory_options(sitting, search.apply(typed), choose), 0), True)
    )


async def pick_successor(sitting: Sitting, state: State, old: list[Memory], then: Done = None, first: str = "") -> None:
    likeliest, suggested = sitting.review.successors(old)
    search = Filter(sorted(likeliest, key=lambda memory: memory.ref != first) if first else likeliest)

    async def retire(by: Memory | None = None, new: str = "") -> None:
        await sitting.perform(lambda force: sitting.review.retire(state, old, by, new, force), then)

    async def write(text: str) -> None:
        if not text:
            raise Refused("The new memory is empty, so nothing was changed.")
        await retire(new=text)

    def options(typed: str) -> tuple[list[Option], int]:
        ask = partial(sitting.open, Prompt(f"What is true instead of {old[0].ref}?", write))
        fixed = [
            _plain(
                f"Write a new memory{f': {typed}' if typed else '…'}",
                "It is asserted, and gets the old one's tags and scope.",
                partial(write, typed) if typed else ask,
            )
        ]
        if state == State.CONTRADICTED:
            fixed.insert(0, _plain("No successor", "It is wrong, and nothing replaces it.", retire))
        found = memory_options(sitting, search.apply(typed), retire)
        on_a_memory = found and (suggested or first or typed)
        return fixed + found, len(fixed) - (not on_a_memory)

    title = f"{VERBS[state].capitalize()} {named([memory.ref for memory in old])}. What replaces it?"
    await sitting.open(Picker(title, "type to search   ↑↓ move   enter picks   esc cancels", options, True))


async def show_history(sitting: Sitting, ref: str) -> None:
    async def restore(event: Event) -> None:
        if (digest := event.after or event.before) is None:
            raise Refused("That step wrote no version of the file.")
        await sitting.perform(lambda force: sitting.review.revert_to(ref, digest, force))

    await pick_event(sitting, f"History of {ref}", "enter restores this version", sitting.review.log(ref), restore)


async def pick_event(
    sitting: Sitting, title: str, hint: str, events: Sequence[Event], choose: Callable[[Event], Awaitable[object]]
) -> None:
    options = [
        Option(
            partial(_text_row, event_row(event)), partial(event_detail, sitting.review, event), partial(choose, event)
        )
        for event in events
    ]
    await sitting.open(Picker(title, f"j k move   J K scroll   {hint}   esc closes", lambda _: (options, 0)))


async def confirm_purge(sitting: Sitting, ref: str) -> None:
    async def purge(typed: str) -> None:
        if typed != ref:
            raise Refused(f"That was not {ref}, so nothing was purged.")
        await sitting.perform(lambda _: sitting.review.purge(ref, typed))

    warning = f"Purge erases {ref} and all its stored versions, and cannot be undone. Type its ref to go on."
    await sitting.open(Prompt(warning, purge))


def _plain(label: str, explanation: str, choose: Callable[[], Awaitable[object]]) -> Option:
    return Option(lambda _: line((f"  {label}", ACCENT)), partial(paragraphs, explanation), choose)


def _text_row(text: str, width: int) -> Content:
    return line(text)
