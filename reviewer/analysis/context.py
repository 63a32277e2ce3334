"""What a check is given: the notes by scope, their dates, and the judges."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import TypeVar

from reviewer.analysis.anchors import anchor_of, quote
from reviewer.analysis.judges import Judges
from reviewer.analysis.scope import Passage, Scope
from reviewer.analysis.screening import Screening
from reviewer.analysis.traits import Traits, load_traits, mark_fields
from reviewer.embeddings.store import Embeddings
from reviewer.errors import ReviewerError
from reviewer.findings import categories
from reviewer.findings.finding import Finding, Origin, identify
from reviewer.memory.model import Memory, is_later
from reviewer.progress import Report
from reviewer.project.agent_files import is_for_a_subfolder
from reviewer.stash.claim_dates import ClaimDates
from reviewer.stash.notes import Note, load_notes
from reviewer.stash.stash import Stash
from reviewer.stash.verifier import Verifier

T = TypeVar("T")


class ScanContext:
    def __init__(
        self,
        stash: Stash,
        memories: Sequence[Memory],
        embeddings: Embeddings,
        judges: Judges,
        decided: Mapping[str, str],
        report: Report,
        verifier: Verifier,
    ) -> None:
        self.stash = stash
        self.memories = memories  # those of the stash, in any state, and then those outside it
        self.embeddings = embeddings
        self.judges = judges
        self.decided = decided
        self.report = report
        self.verifier = verifier
        self.dates = ClaimDates(stash)
        self.screening = Screening(stash.cache)
        self._traits: dict[str, list[Traits]] = {}
        self.pairs_judged = self.all_hot = 0

    @cached_property
    def notes(self) -> list[Note]:
        self.report("Reading memories", 0, 0)
        notes = load_notes(self.stash, (memory for memory in self.memories if memory.compared), self._skip_memory)
        self._traits = load_traits(self.stash.cache, notes)
        mark_fields(notes, self._traits)
        return notes

    @cached_property
    def scopes(self) -> list[Scope]:
        """The groups of notes that may be compared with each other."""
        grouped: defaultdict[str, list[Note]] = defaultdict(list)
        for note in self.notes:
            # What holds in one folder of the project does not dispute what holds elsewhere.
            if not (note.memory.is_instructions and is_for_a_subfolder(note.ref)):
                grouped[note.memory.shared_scope].append(note)
        return [Scope(notes, self._traits) for notes in grouped.values() if any(note.memory.in_stash for note in notes)]

    def of(self, memories: Sequence[Memory]) -> "ScanContext":
        """Return a context like this one for only these memories."""
        return ScanContext(self.stash, memories, self.embeddings, self.judges, self.decided, self.report, self.verifier)

    def guarded(self, refs: Iterable[str], work: Callable[..., T], *arguments: object) -> T | None:
        """Return the result of `work`. If it fails, record that against `refs` and return None, so the scan goes on."""
        try:
            return work(*arguments)
        except ReviewerError:
            raise
        except Exception as error:
            self._skip(" and ".join(dict.fromkeys(refs)), error)
            return None

    def in_passages(self, passages: Iterable[Passage], work: Callable[[Passage], Iterable[T]]) -> Iterator[T]:
        """Yield what `work` yields for each passage, guarded as in `guarded`."""
        for passage in passages:
            yield from self.guarded([passage.note.ref], lambda one: list(work(one)), passage) or ()

    def within_notes(self, name: str, find: Callable[[list[Passage]], list[Finding]]) -> Iterator[Finding]:
        """Yield what `find` finds in the passages of each note. A note with nothing is skipped until it changes."""
        passages = {ref: found for scope in self.scopes for ref, found in scope.of_note.items() if found}
        notes = [found[0].note for found in passages.values() if found[0].note.memory.in_stash]
        for note in self.screening.notes(name, notes, lambda note: find(passages[note.ref])):
            yield from self.guarded([note.ref], find, passages[note.ref]) or ()

    def is_later(self, a: Passage, b: Passage) -> bool:
        return is_later(self.dates.of(a.note, a.claim), self.dates.of(b.note, b.claim))

    def overtaken(
        self, rule: str, reason: str, confidence: float, stale: Sequence[tuple[Passage, str | None]], by: Passage
    ) -> Finding:
        """Return an unsure conflict in which `by` holds. Each stale claim comes with what it should become."""
        anchors = (
            *(anchor_of(self.dates, passage.note, passage.claim)._replace(becomes=text) for passage, text in stale),
            anchor_of(self.dates, by.note, by.claim, side=1)._replace(fixed=True),
        )
        evidence = tuple(quote(passage.note, passage.claim) for passage in (*(passage for passage, _ in stale), by))
        finding_id = identify("", anchors)
        return Finding(finding_id, categories.OVERTAKEN, Origin(rule), anchors, reason, evidence, True, confidence)

    def _skip_memory(self, memory: Memory, error: Exception) -> None:
        self._skip(memory.ref, error)

    def _skip(self, what: str, error: Exception) -> None:
        self.judges.failures[f"{what}: comparing it failed ({type(error).__name__}: {error}). Please report this."] += 1
