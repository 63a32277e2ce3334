"""The log of past versions, and the changes that others have made."""

from reviewer.errors import Refused
from reviewer.ledger.operations import Outcome
from reviewer.markdown.diff import FileChange
from reviewer.memory.refs import ref_of_link
from reviewer.review.open_stash import Part
from reviewer.stash import changes, history
from reviewer.stash.changes import Change
from reviewer.stash.history import Event
from reviewer.writes import changes as change_plans


class History(Part):
    """Lists past versions and what others have changed, and reverts them."""

    def changes(self, *refs: str) -> list[Change]:
        """Return the changes that the person has not seen: all of them, or those of these memories."""
        listed = changes.list_changes(self._stash)
        every = {change.ref for change in listed}
        named = [ref_of_link(ref) if ref_of_link(ref) in every else self._opened.memory(ref).ref for ref in refs]
        if unchanged := [ref for ref in named if ref not in every]:
            raise Refused(f"{unchanged[0]} has no unseen change. `reviewer log {unchanged[0]}` lists its versions.")
        return [change for ref in dict.fromkeys(named) for change in listed if change.ref == ref] or listed

    def mark_seen(self, *seen: Change) -> Outcome:
        return self._opened.write(change_plans.mark_seen(self._stash, seen))

    def revert(self, *unwanted: Change) -> Outcome:
        return self._opened.write(change_plans.revert(self._stash, unwanted))

    def take(self, change: Change) -> Outcome:
        """Write the agent's version of sealed text that was put back or denied."""
        return self._opened.write(change_plans.take(self._stash, change))

    def take_latest(self, ref: str) -> Outcome:
        """Take the agent's latest version of a memory's sealed text, as `take` does."""
        return self.take(max(self.changes(ref), key=lambda change: (bool(change.attempt), change.at)))

    def revert_to(self, ref: str, digest: str, force: bool = False) -> Outcome:
        return self._opened.write(change_plans.revert_to(self._stash, ref, digest, force))

    def log(self, ref: str = "", limit: int = -1) -> list[Event]:
        """Return the events of the whole stash, at most `limit` of them, or all events of one memory."""
        if not ref:
            return history.log(self._stash, limit)
        return history.timeline(self._stash, ref) or history.timeline(self._stash, self._opened.memory(ref).ref)

    def count_changes(self) -> int:
        return changes.count_changes(self._stash)

    def mark_all_seen(self) -> Outcome:
        """Mark every change as seen, except a broken seal: resealing takes a decision of its own."""
        return self.mark_seen(*(change for change in self.changes() if not change.seal_broken))

    def revert_to_version(self, ref: str, version: str, force: bool = False) -> Outcome:
        """Put back an earlier version of a memory. `version` is the start of a digest, as the log shows it."""
        found = {(event.ref, event.after) for event in self.log(ref) if event.after and event.after.startswith(version)}
        if len(found) != 1:
            raise Refused(f"{ref} has no one version {version}. `reviewer log {ref}` lists them.")
        return self.revert_to(*found.pop(), force=force)

    def diff_of_change(self, change: Change) -> FileChange:
        return changes.diff_of(self._stash, change)

    def diffs_of_event(self, event: Event) -> list[FileChange]:
        return history.diffs_of(self._stash, event)
