"""Actions that work the same in every tab."""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

from textual.content import Content

from reviewer.consolidate.resolve import Proposal
from reviewer.consolidate.scan_report import ScanReport, last_scan
from reviewer.errors import Refused
from reviewer.ledger.history import Event
from reviewer.memory.encoding import as_text
from reviewer.memory.visible import counted
from reviewer.scan_process import ScanProcess
from reviewer.stash.layouts.plain import Shelved
from reviewer.ui import pickers
from reviewer.ui.actions import TABS, Keymap
from reviewer.ui.dialogs import Option, Picker, Prompt, Viewer
from reviewer.ui.memory_view import LEGEND, source
from reviewer.ui.sitting import Sitting
from reviewer.ui.text import ACCENT, BAD, BLANK, GOOD, HEADING, MUTED, WARNING, Block, Hanging, line

if TYPE_CHECKING:
    from reviewer.checkup.doctor import Examination

_OPERATIONS_SHOWN = 500


class Commands:
    def __init__(self, sitting: Sitting) -> None:
        self._sitting = sitting
        self._review = sitting.review
        self._display = sitting.display
        self._scan: ScanProcess | None = None

    def stop(self) -> None:
        if self._scan:
            self._scan.cancel()

    def do_scan(self) -> None:
        if self._scan:
            self._scan.cancel()
            return
        collection, background = self._review.collection, self._sitting.background
        self._scan = scan = ScanProcess(collection.folder.root, collection.settings)
        self._sitting.scanning = True
        self._display.show_progress("Scanning", 0, 0)

        def follow() -> None:
            report = None
            try:
                for event in scan.events():
                    if isinstance(event, ScanReport):
                        report = event
                    else:
                        background.deliver(partial(self._display.show_progress, *event))
            finally:
                background.deliver(partial(self._scan_ended, report))

        background.apart(follow)

    def _scan_ended(self, report: ScanReport | None) -> None:
        self._scan, self._sitting.scanning = None, False
        self._display.show_progress("", 0, 0)
        self._sitting.sync()
        if report is None:
            self._display.say("The scan was cancelled. What it had found is kept.", WARNING)
        else:
            remarks = " ".join(report.failures[:2] or report.notices)
            self._display.say(f"{report} {remarks}", BAD if report.failed else "")

    async def do_undo(self) -> None:
        await self._sitting.perform(lambda _: self._review.undo(), self._display.follow)

    async def do_redo(self) -> None:
        await self._sitting.perform(lambda _: self._review.redo())

    async def do_log(self) -> None:
        async def undo(event: Event) -> None:
            await self._sitting.perform(lambda _: self._review.undo(event.operation))

        if not (events := self._review.log(limit=_OPERATIONS_SHOWN)):
            raise Refused("Nothing has been done in this stash yet.")
        await pickers.pick_event(self._sitting, "Operations", "enter undoes this one", events, undo)

    async def do_forget(self) -> None:
        def arrived(result: tuple[list[Proposal], list[str]]) -> None:
            found, notes = result
            self._display.show_progress("", 0, 0)
            self._sitting.sync()
            if found:
                self._display.go_to("proposals", found[0].finding.id)
            self._display.say(" ".join([f"{counted(len(found), 'proposal')}; nothing is applied yet.", *notes[:3]]))

        async def forget(intent: str) -> None:
            self._sitting.background.in_turn(partial(self._review.forget, intent), arrived)

        await self._sitting.open(
            Prompt("Forget what? You get proposals, and decide each.", forget, "the old VPN set-up")
        )

    async def do_health(self) -> None:
        lines = self._review.health().lines()
        if scan := last_scan(self._review.collection.ledger):
            lines += ["", f"Judge: {scan.judge}. Embeddings: {scan.embeddings}.", *scan.notices, *scan.failures]
        await self._sitting.open(Viewer("Health", lambda: map(line, lines)))

    def do_doctor(self) -> None:
        def arrived(found: "Examination") -> None:
            self._display.show_progress("", 0, 0)
            blocks = [
                Hanging(
                    line((f"{'ok' if i.ok else 'FAIL':<5}", GOOD if i.ok else BAD), f"{i.name:<12}"), line(i.detail)
                )
                for i in found.items
            ]
            self._sitting.open_later(Viewer("Doctor", lambda: blocks))

        self._display.say("Checking the set-up. Testing a new model takes some minutes; go on meanwhile.")
        self._sitting.background.apart(self._review.doctor, arrived)

    async def do_shelved(self) -> None:
        collection = self._review.collection

        def option(shelved: Shelved) -> Option:
            def detail() -> Iterator[Content]:
                yield line((f"{shelved.reason} ({shelved.path})", MUTED))
                yield from source(as_text(collection.folder.read(shelved.path)))

            restore = partial(self._sitting.perform, lambda _: self._review.unshelve(shelved.path))
            return Option(lambda _: line((f"{shelved.when[:10]} ", MUTED), shelved.ref), detail, restore)

        if not (options := list(map(option, collection.layout.shelved()))):
            raise Refused("akm has archived nothing here. What you archive is under Memories.")
        await self._sitting.open(
            Picker("Archived by akm", "j k move   enter restores   esc closes", lambda _: (options, 0))
        )


def help_blocks(keys: Keymap, tab: str) -> Iterator[Block]:
    """The keys of the open tab first."""
    for title, everywhere in ((tab.capitalize(), False), ("Everywhere", True)):
        yield line((title, HEADING))
        for action in keys.in_tab(tab):
            if (action.tabs == TABS) == everywhere:
                yield Hanging(line((f"{action.keys:<14}", ACCENT)), line(action.help))
        yield BLANK
    yield line((LEGEND, MUTED))
