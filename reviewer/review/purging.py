"""Erasing a leaked secret."""

from typing import TYPE_CHECKING

from reviewer.errors import NeedsConfirmation, Refused
from reviewer.ledger.operations import Outcome
from reviewer.review.open_stash import Part
from reviewer.stash import history

if TYPE_CHECKING:
    from reviewer.writes.purge.preview import PurgePreview

_WITHOUT_A_REF = "purge"  # what confirms the purge of a text alone


class Purging(Part):
    """Erases a secret for good, from the files and from every stored version."""

    def preview_purge(self, ref: str = "", *, text: str = "", line: int | None = None) -> "PurgePreview":
        """Return all that `purge` would erase, and the undos that would be lost. It erases nothing."""
        from reviewer.writes.purge.preview import preview
        from reviewer.writes.purge.survey import survey

        ref = self._purged_ref(ref, text)
        self._stash.refresh()
        return preview(self._stash, survey(self._stash, ref, text, line), ref or _WITHOUT_A_REF)

    def purge(self, ref: str, confirmation: str, *, text: str = "", line: int | None = None) -> Outcome:
        """Erase a text everywhere, the claims on one line, or else the whole memory. This cannot be undone.

        It also takes a memory whose file is gone, but whose versions are still stored.
        """
        from reviewer.writes.purge.erase import purge
        from reviewer.writes.purge.survey import survey

        ref = self._purged_ref(ref, text)
        if confirmation != (ref or _WITHOUT_A_REF):
            how = f"its full ref: {ref}" if ref else f"the word: {_WITHOUT_A_REF}"
            raise NeedsConfirmation(f"Nothing was purged. To erase it for good, confirm with {how}")
        self._stash.refresh()
        try:
            outcome = purge(self._stash, survey(self._stash, ref, text, line))
        finally:
            self._opened.drop_what_was_read()
        self._opened.exchange_shared()
        self._opened.done.append(("purge", outcome))
        return outcome

    def _purged_ref(self, ref: str, text: str) -> str:
        if not ref and not text:
            raise Refused("Name the memory or the text to purge.")
        return ref if not ref or history.timeline(self._stash, ref) else self._opened.memory(ref).ref
