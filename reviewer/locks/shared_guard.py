"""Taking back, at the end of a run, what its agent did to the file of shared decisions.

While a run is on, nothing is read from that file into the ledger, so the locks hold whatever it says.
"""

from contextlib import suppress

from reviewer.errors import Refused
from reviewer.ledger.shared_file import parse, render
from reviewer.locks.git_steps import GitSteps
from reviewer.project.git import head_of
from reviewer.project.objects import blob_id
from reviewer.sharing.outgoing import Publisher
from reviewer.sharing.sync import AGREED, Sync, differing, hashes_of
from reviewer.stash.stash import Stash
from reviewer.writes.commit import commit
from reviewer.writes.plan import Plan


class SharedGuard:
    """Remembers the shared file at the start of a run, so that the agent's changes to it can be undone."""

    def __init__(self, stash: Stash, git: GitSteps) -> None:
        self._stash = stash
        self._git = git
        self._sync = Sync(stash)
        self.path = self._sync.path
        self._agreed = stash.ledger.fact(AGREED) or {}
        self._first: bytes | None = None
        self._is_readable = False
        with suppress(Refused):
            self._first, self._is_readable = self._sync.read(), True
        self._first_committed = self._sync.committed()

    def put_back(self) -> bool:
        """Put the file back if the agent changed it, and return whether it had.

        What a checkout, merge or pull brought stays.
        """
        if not self._is_readable:
            return False
        with self._stash.write_lock():
            try:
                now = self._sync.read()
                if self._is_untouched(now) or self._is_gits(now):
                    return False
                plan = Plan(self._stash, "put back", f"Put back {self.path}")
                plan.write(self.path, self._wanted())
                commit(plan)
            except Refused:
                self._sync.forget_agreement()  # so that no missing line counts as a removal
                raise
            self._sync.restore_agreement(self._agreed)  # what a person decided meanwhile is then written again
            return True

    def _is_untouched(self, now: bytes | None) -> bool:
        """Tell whether all that has changed in the file is what a person decided here."""
        if now is None or self._first is None or now == self._first:
            return now == self._first
        text, agreed = parse(now), self._stash.ledger.fact(AGREED) or {}
        return not text.fault and not differing(hashes_of(text.decisions), agreed, 1)

    def _is_gits(self, now: bytes | None) -> bool:
        blob = self._git.blob_known_to_git(self.path, now)
        return blob is not None and not self._git.is_agents_own(self.path, blob)

    def _wanted(self) -> bytes | None:
        """Return the file as it was at the start, with what git has brought since."""
        committed = self._sync.committed()
        if committed == self._first_committed or committed is None:
            return self._first
        if self._git.is_committed_by_agent(self.path, blob_id(committed, head_of(self._stash.folder.root))):
            return self._first
        records, before, after = (
            parse(data or b"").records for data in (self._first, self._first_committed, committed)
        )
        records = {key: record for key, record in records.items() if key in after or key not in before}
        records |= {key: record for key, record in after.items() if record != before.get(key)}
        return render(records.values(), Publisher(self._stash, tuple).refs(), committed)
