"""Actions that work the same in every tab."""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

from textual.content import Content

from reviewer.errors import Refused
from reviewer.markdown.encoding import as_text
from reviewer.review import Event, Proposal, ScanReport, Shelved
from reviewer.text.visible import counted
from reviewer.ui import drafting, pickers
from reviewer.ui.actions import EVERYWHERE, READER, Keymap
from reviewer.ui.child_process import Step
from reviewer.ui.controller import Controller
from reviewer.ui.dialogs import Option, Picker, Prompt, Viewer
from reviewer.ui.memory_view import LEGEND
from reviewer.ui.remark_view import MARGIN_LEGEND
from reviewer.ui.scan_process import ScanProcess
from reviewer.ui.text import ACCENT, BAD, BLANK, GOOD, HEADING, MUTED, WARNING, Block, Hanging, line, paragraphs
from reviewer.ui.verdict_view import VERDICT_LEGEND

if TYPE_CHECKING:
    from reviewer.review import Examination

_OPERATIONS_SHOWN = 500


class Commands:
    """Runs the actions that belong to no tab. An action with the id `x` runs the method `do_x`."""

    def __init__(self, controller: Controller) -> None:
        self._controller = controller
        self._review = controller.review
        self._display = controller.display
        self._scan: ScanProcess | None = None
        self._offered_pull = False

    def cancel_scan(self) -> None:
        if self._scan:
            self._scan.cancel()

    @property
    def scans_in_depth(self) -> bool:
        return self._scan is not None and self._scan.in_depth

    def do_scan(self) -> None:
        """Start a scan, in place of any catch-up that is running. If a scan is running, cancel it."""
        was_scanning = self.scans_in_depth
        self.cancel_scan()
        if not was_scanning:
            self._start_scan(in_depth=True)

    def catch_up(self) -> None:
        """Run the rules on what has changed since the last scan."""
        if self._scan is None and not self._review.read_only:
            self._start_scan(in_depth=False)

    def _start_scan(self, in_depth: bool) -> None:
        background = self._controller.background
        self._scan = scan = ScanProcess(self._review.root, self._review.settings, in_depth)
        self._controller.scanning, self._controller.hold_scan = True, scan.hold
        self._display.show_progress("Scanning" if in_depth else "Catching up", 0, 0)

        def follow() -> None:
            report = None
            try:
                record = scan.follow(lambda step: background.deliver(partial(self._show_step, scan, step)))
                report = ScanReport(**record) if record else None
            finally:
                background.deliver(partial(self._scan_ended, scan, report))

        background.run_in_thread(follow)

    def _show_step(self, scan: ScanProcess, step: Step) -> None:
        if scan is self._scan:
            self._display.show_progress(*step)

    def _scan_ended(self, scan: ScanProcess, report: ScanReport | None) -> None:
        if scan is not self._scan:
            return
        self._scan, self._controller.scanning = None, False
        self._display.clear_progress()
        self._controller.sync()
        if not scan.cancelled:
            self._controller.check_freshness()
        if report and (scan.in_depth or report.failed):
            remarks = report.failures[:2] or report.notices
            self._display.say(" ".join([self._next_step(report), *remarks]), BAD if report.failed else "")
            if report.to_pull and not self._offered_pull:
                self._offered_pull = True
                drafting.offer_pull(self._controller, report.to_pull)
        elif scan.in_depth:
            self._display.say("The scan was cancelled. What it had found is kept.", WARNING)
        else:
            self._display.suggest(self._next_step(report))

    def _next_step(self, report: ScanReport | None) -> str:
        """Return what the status line suggests once a scan has ended."""
        key = self._controller.keys.key
        changes, proposals = self._review.history.count_changes(), len(self._review.proposals())
        steps = [f"{report.failed:,} FAILED, so there may be more to find."] if report and report.failed else []
        steps += [f"Press {key('show_changes')} to see {counted(changes, 'change')}."] if changes else []
        steps += [f"Press {key('show_proposals')} to decide {counted(proposals, 'proposal')}."] if proposals else []
        steps = steps or ["Nothing waits for a decision."]
        if self._controller.has_unread and len(steps) < 2:
            steps.append(f"{key('audit')} has the unread claims checked.")
        return " ".join(steps)

    async def do_undo(self) -> None:
        await self._controller.perform(lambda _: self._review.undo(), self._display.reveal_undone)

    async def do_redo(self) -> None:
        await self._controller.perform(lambda _: self._review.redo())

    async def do_log(self) -> None:
        async def undo(event: Event) -> None:
            await self._controller.perform(lambda _: self._review.undo(event.operation))

        if not (events := self._review.history.log(limit=_OPERATIONS_SHOWN)):
            raise Refused("Nothing has been done in this stash yet.")
        await pickers.pick_event(self._controller, "Operations", "enter undoes this one", events, undo)

    async def do_forget(self) -> None:
        def arrived(result: tuple[list[Proposal], list[str]]) -> None:
            found, notes = result
            self._display.clear_progress()
            self._controller.sync()
            if found:
                self._display.go_to("proposals", found[0].finding.id)
            self._display.say(" ".join([f"{counted(len(found), 'proposal')}; nothing is applied yet.", *notes[:3]]))

        async def forget(intent: str) -> None:
            self._controller.background.enqueue(partial(self._review.search.forget, intent), arrived)

        await self._controller.open(
            Prompt("Forget what? You get proposals, and decide each.", forget, "the old VPN set-up")
        )

    async def do_slim(self) -> None:
        from reviewer.ui.slimming import show_offers

        await show_offers(self._controller)

    async def do_health(self) -> None:
        lines = self._review.reports.health().lines()
        if scan := self._review.findings.last_scan():
            lines += ["", f"Judge: {scan.judge}. Embeddings: {scan.embeddings}.", *scan.notices, *scan.failures]
        await self._controller.open(Viewer("Health", lambda: map(line, lines)))

    def do_doctor(self) -> None:
        def arrived(found: "Examination") -> None:
            self._display.clear_progress()
            blocks = []
            for item in found.items:
                result = (f"{'ok' if item.ok else 'FAIL':<5}", GOOD if item.ok else BAD)
                blocks.append(Hanging(line(result, f"{item.name:<12}"), line(item.detail)))
            self._controller.open_later(Viewer("Doctor", lambda: blocks))
            if found.to_pull:
                drafting.offer_pull(self._controller, found.to_pull)

        self._display.say("Checking the set-up. Testing a new model takes some minutes; go on meanwhile.")
        self._controller.background.run_in_thread(self._review.reports.doctor, arrived)

    async def do_shelved(self) -> None:
        def option(shelved: Shelved) -> Option:
            def detail() -> Iterator[Content]:
                yield line((f"{shelved.reason} ({shelved.path})", MUTED))
                yield from paragraphs(as_text(self._review.notes.shelved_source(shelved)))

            restore = partial(self._controller.perform, lambda _: self._review.notes.unshelve(shelved.path))
            return Option(lambda _: line((f"{shelved.when[:10]} ", MUTED), shelved.ref), detail, restore)

        if not (options := list(map(option, self._review.notes.shelved()))):
            raise Refused("akm has archived nothing here. What you archive is under Memories.")
        await self._controller.open(Picker("Archived by akm", "j k move   enter restores   esc closes", options))


def help_blocks(keys: Keymap, tab: str) -> Iterator[Block]:
    """Yield the help: the keys of the open tab, those that work everywhere, and what the signs mean."""
    actions = list(dict.fromkeys([*keys.for_footer(tab), *keys.in_tab(tab)]))
    own = [action for action in actions if action.tabs != EVERYWHERE]
    shared = [action for action in actions if action.tabs == EVERYWHERE]
    for title, listed in ((tab.capitalize(), own), ("Everywhere", shared)):
        yield line((title, HEADING))
        yield from (Hanging(line((f"{action.keys:<14}", ACCENT)), line(action.help)) for action in listed)
        yield BLANK
    yield from paragraphs(f"{MARGIN_LEGEND}\n{VERDICT_LEGEND}" if tab == READER else LEGEND, MUTED)
