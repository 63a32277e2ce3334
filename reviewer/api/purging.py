"""Erasing a leaked secret."""

from typing import TYPE_CHECKING

from reviewer.api.base import Base
from reviewer.errors import NeedsConfirmation
from reviewer.ledger.operations import Outcome
from reviewer.stash import history

if TYPE_CHECKING:
    pass


class Purging(Base):
    def purge(self, ref: str, confirmation: str) -> Outcome:
        """Cannot be undone. It also takes a memory whose file is gone, but whose versions are still stored."""
        from reviewer.writes.purge import purge

        ref = ref if history.timeline(self.stash, ref) else self.memory(ref).ref
        if confirmation != ref:
            raise NeedsConfirmation(f"Nothing was purged. To erase it for good, confirm with its full ref: {ref}")
        outcome = purge(self.stash, ref)
        self.queue.reset()
        self._recall, self._to_publish = None, True
        self.done.append(("purge", outcome))
        return outcome
