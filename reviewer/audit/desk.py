"""One reader's session: getting notes, searching the memory and submitting verdicts."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence, Set

from reviewer.audit import submission, work
from reviewer.audit.status import ClaimStatus, Verdicts
from reviewer.audit.submission import Receipt
from reviewer.audit.verdict import load, save
from reviewer.audit.word_search import WordSearch
from reviewer.audit.work import HELD_SECONDS, Batch, Hints
from reviewer.ledger import audits
from reviewer.memory.model import Memory
from reviewer.progress import Report, silent
from reviewer.stash.stash import Stash


class Desk:
    """Hands notes to one reader and takes its verdicts.

    It remembers which version of each note it handed out, since the reader's line numbers refer to that one.
    """

    def __init__(
        self,
        stash: Stash,
        hints: Hints = lambda memory: ([], []),
        at_start: Callable[[], Set[str]] = frozenset,
        report: Report = silent,
    ) -> None:
        self.stash = stash
        self._hints = hints
        self._at_start = at_start  # returns the refs that an agent is given at every start
        self._report = report
        self._words = WordSearch(stash)
        self._handed_out: dict[str, str] = {}
        self.holding: set[str] = set()  # the notes that this reader has not given back

    def waiting(self, memories: Sequence[Memory]) -> list[Memory]:
        """Return those of the notes that have unread or due claims, the most urgent first."""
        return work.waiting(Verdicts(self.stash), memories, self._at_start(), self._report)

    def hand_out(
        self, queue: Sequence[Memory], count: int, max_chars: int | None, passed: Set[str] = frozenset()
    ) -> Batch:
        """Hold the first free notes of `queue` for this reader, and return them."""
        return self._hold(Verdicts(self.stash), queue, count, max_chars, passed)

    def hand_out_next(self, memories: Sequence[Memory], count: int, max_chars: int | None) -> Batch:
        """Hold the most urgent of these notes for this reader, and return them."""
        verdicts = Verdicts(self.stash)
        queue = work.waiting(verdicts, memories, self._at_start(), self._report)
        return self._hold(verdicts, queue, count, max_chars, frozenset())

    def _hold(
        self, verdicts: Verdicts, queue: Sequence[Memory], count: int, max_chars: int | None, passed: Set[str]
    ) -> Batch:
        batch = work.hand_out(verdicts, queue, count, max_chars, self._hints, self._at_start(), passed)
        self._handed_out |= {note.ref: note.version for note in batch.notes}
        self.holding |= {note.ref for note in batch.notes}
        return batch

    def submit(self, verdicts: Iterable[object], by: str, release: bool = True) -> Receipt:
        """Check and store verdicts. With `release`, what is left of their notes is free for the next batch."""
        receipt, refs = submission.submit(self.stash, verdicts, by, self._handed_out)
        if release:
            self.release(refs)
        return receipt

    def rank(self, ref: str, doubts: Mapping[str, float]) -> None:
        """Store the odds that claims of a note are wrong, by key. They stay unread, and are handed out sooner."""
        ledger = self.stash.ledger
        with self.stash.write_lock(), ledger.transaction():
            audit = load(ledger, ref)
            save(ledger, ref, audit._replace(doubts=tuple({**dict(audit.doubts), **doubts}.items())))

    def release(self, refs: Collection[str] | None = None) -> int:
        """Free these notes, or all, for other readers. Return how many were held."""
        held = audits.held(self.stash.ledger, self.stash.settings.clock())
        freed = [ref for ref in held if refs is None or ref in refs]
        self.holding = set() if refs is None else self.holding.difference(refs)
        if freed:
            audits.hold(self.stash.ledger, freed, 0)
        return len(freed)

    def keep_holding(self, refs: Iterable[str]) -> None:
        audits.hold(self.stash.ledger, refs, self.stash.settings.clock() + HELD_SECONDS)

    def refresh_notes(self, refs: Iterable[str]) -> None:
        """Catch up with edits to these notes."""
        self.stash.refresh([self.stash.host.path_of(ref) for ref in refs])

    def search(self, query: str, limit: int) -> list[ClaimStatus]:
        """Return the claims that hold most of the query's words, where a rare word counts for more."""
        best = self._words.best(query, limit)
        verdicts = Verdicts(self.stash)
        statuses: dict[tuple[str, str], ClaimStatus] = {}
        for memory in dict.fromkeys(memory for memory, _ in best):
            keys = {key for found_in, key in best if found_in.ref == memory.ref}
            statuses |= {(memory.ref, claim.key): claim for claim in verdicts.of_claims(memory, keys)}
        return [statuses[memory.ref, key] for memory, key in best]
