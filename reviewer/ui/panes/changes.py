"""The Changes tab: what others did since the person last looked."""

from collections.abc import Iterator

from textual.content import Content

from reviewer.errors import Refused
from reviewer.memory.dates import age, spoken_day
from reviewer.review import Change
from reviewer.ui import pickers
from reviewer.ui.diff_view import diff_blocks
from reviewer.ui.panes.pane import DiffPane
from reviewer.ui.purge import start_purge
from reviewer.ui.text import BAD, BLANK, GOOD, MUTED, WARNING, Block, line, selection_mark

_KIND_STYLES = {"added": GOOD, "deleted": BAD}
_WAYS_BACK = {"added": "archive it", "renamed": "give it the earlier name"}


class ChangesPane(DiffPane[Change]):
    tab = "changes"
    noun = "change"

    def key_of(self, item: Change) -> str:
        return item.key

    def row(self, item: Change, width: int) -> Content:
        return line(
            selection_mark(item.key in self.selected),
            (f"{age(item.at, self.controller.now):>4} ", MUTED),
            (f"{item.kind:<9}", _KIND_STYLES.get(item.kind, WARNING)),
            ("LOCK BROKEN " if item.seal_broken else "", f"bold {BAD}"),
            ("LOCK REMOVED " if item.lifted else "", f"bold {WARNING}"),
            (f"{item.stopped.upper()} " if item.stopped else "", f"bold {WARNING}"),
            f"{item.renamed_from} → {item.ref}" if item.renamed_from else item.ref,
        )

    def describe(self, item: Change) -> Iterator[Block]:
        seen, revert = self.key("seen"), self.key("revert")
        if item.attempt:
            yield from self._describe_stopped(item)
            return
        what = f"renamed from {item.renamed_from}" if item.renamed_from else item.kind
        yield line(
            (item.ref, "bold"),
            f" was {what} outside reviewer.",
            (f"  Noticed {spoken_day(item.at, self.controller.now)}", MUTED),
        )
        if item.seal_broken:
            keep = "lock it as it is now" if item.after else "let it go"
            yield line((f"You had locked it. Press {revert} to restore that text, or {seen} to {keep}.", BAD))
        elif item.lifted:
            advice = f"Press {revert} to lock it again, or {seen} to let it go."
            yield line((f"Someone else took its lock out of the shared file. {advice}", WARNING))
        else:
            back = _WAYS_BACK.get(item.kind, "restore the earlier version")
            yield line((f"Press {seen} to mark it as seen, or {revert} to {back}.", MUTED))
        yield BLANK
        if item.before != item.after or item.lifted:
            yield from diff_blocks([self.review.history.diff_of_change(item)], folded=self.folds_context)

    def _describe_stopped(self, item: Change) -> Iterator[Block]:
        assert item.attempt
        seen, take = self.key("seen"), self.key("take")
        moved_to, times = item.attempt.moved_to, item.attempt.times
        what = f"renamed to {moved_to}" if moved_to else item.kind
        when = spoken_day(item.at, self.controller.now) + (f", {times:,} times in all" if times > 1 else "")
        yield line((item.ref, "bold"), f" is locked. An agent wanted it {what}, which was {item.stopped}.")
        effect = "rename it" if moved_to else "archive it" if item.kind == "deleted" else "take the agent's version"
        yield line((f"Noticed {when}. Press {seen} to keep it as it is, or {take} to {effect}.", MUTED))
        yield BLANK
        if not moved_to:
            yield from diff_blocks([self.review.history.diff_of_change(item)], folded=self.folds_context)

    def when_empty(self) -> str:
        return "Nothing has changed since you last looked. What an agent adds, edits or deletes will be listed here."

    def reload(self) -> None:
        self.show_items(self.review.history.changes())

    async def do_seen(self) -> None:
        chosen = self.targets()
        await self.controller.perform(lambda _: self.review.history.mark_seen(*chosen), self.clear_selection)

    async def do_revert(self) -> None:
        chosen = self.targets()
        await self.controller.perform(lambda _: self.review.history.revert(*chosen), self.clear_selection)

    async def do_take(self) -> None:
        change = self.require_item()
        await self.controller.perform(lambda _: self.review.history.take(change), self.clear_selection)

    async def do_history(self) -> None:
        await pickers.show_history(self.controller, self.require_item().ref)

    async def do_purge(self) -> None:
        await start_purge(self.controller, self.require_item().ref)

    def do_open(self) -> None:
        self.do_read()

    def do_read(self) -> None:
        if (change := self.require_item()).after is None and not change.attempt:
            raise Refused(f"{change.ref} is deleted. Press {self.key('revert')} to bring it back.")
        memory = self.review.memory(change.ref)
        remarks = self.review.reading.remarks(memory, self.controller.page_of(memory))
        new = next((remark.claim for remark in remarks if remark.kind == "new" and remark.claim), None)
        self.controller.display.read(memory, new.line if new else 0, quote=new.text if new else "")
