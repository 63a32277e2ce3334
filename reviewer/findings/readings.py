"""Turns readers' verdicts into findings, and hides the rules' findings on claims that a reader has settled."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING

from reviewer.findings import categories
from reviewer.findings.case import Case
from reviewer.findings.finding import Anchor, Finding, Origin
from reviewer.ledger import audits
from reviewer.markdown.claims import flat
from reviewer.memory.digests import fingerprint
from reviewer.stash.stash import Stash

if TYPE_CHECKING:
    from reviewer.audit.status import NoteStatus

_FROM_VERDICTS = (categories.WRONG_LOCKED, categories.WRONG, categories.SPENT)
_NEVER_GIVE_WAY = (categories.SECRET, categories.HIDDEN_INSTRUCTION, categories.MERGE_MARKERS)


class Readings:
    """A cache of what readers found wrong or spent, by note. A note is loaded again only after `forget`."""

    def __init__(self, stash: Stash) -> None:
        self._stash = stash
        self._revision = 0
        self._proposing: set[str] = set()
        self._notes: dict[str, NoteStatus | None] = {}

    def catch_up(self) -> Iterator[Finding]:
        """Yield placeholder findings for each note whose verdicts have changed. Their remedies fill them in."""
        for revision, ref, proposes in audits.since(self._stash.ledger, self._revision):
            self._revision = revision
            if proposes or ref in self._proposing:
                self._proposing.add(ref)
                self.forget(ref)
                for category in _FROM_VERDICTS:
                    origin = Origin(category.name, "reader")
                    yield Finding(fingerprint(category.name, ref), category, origin, (Anchor(ref),), "", unsure=True)

    def forget(self, ref: str) -> None:
        self._notes.pop(ref, None)

    def outdated(self) -> list[str]:
        """Return the notes whose evidence has changed or grown old since they were read."""
        if not self._notes:
            return []
        from reviewer.audit.status import Verdicts

        verdicts = Verdicts(self._stash)
        return [
            ref
            for ref, note in list(self._notes.items())
            if note and (note.expires <= verdicts.now or not verdicts.checker.is_unchanged(note.inputs))
        ]

    def citing(self, refs: set[str]) -> list[str]:
        """Return the notes whose verdicts rest on one of these."""
        return [ref for ref, note in self._notes.items() if note and not refs.isdisjoint(note.inputs.notes)]

    def load(self, refs: Iterable[str]) -> None:
        """Read many notes at once, so that each file of the project is read only once."""
        wanted = [ref for ref in set(refs) & self._proposing if ref not in self._notes]
        if wanted:
            from reviewer.audit.status import Verdicts

            memories = [memory for ref in wanted if (memory := self._stash.memories.get(ref)) and memory.current]
            notes = Verdicts(self._stash).of_all(memories, only_wrong=True)
            self._notes |= dict.fromkeys(wanted) | {note.memory.ref: note for note in notes}

    def of(self, ref: str) -> "NoteStatus | None":
        """Return a note that is in use, if a reader has found anything wrong with it."""
        self.load([ref])
        return self._notes.get(ref)

    def remainder(self, case: Case, decided: Mapping[str, str], is_divisible: bool) -> Case | None:
        """Return a rule's case without the claims that a reader's row settles, so that the person is asked once.

        `is_divisible` says that its mend can be made in some places and not in others.
        """
        finding = case.finding
        gives_way = finding.origin.source in ("rule", "model") and finding.category not in _NEVER_GIVE_WAY
        if not gives_way or self._proposing.isdisjoint(finding.refs):
            return case
        rest = tuple(anchor for anchor in finding.anchors if not self._settles(anchor, decided))
        if len(rest) == len(finding.anchors):
            return case
        return case._replace(finding=replace(finding, anchors=rest)) if rest and is_divisible else None

    def _settles(self, anchor: Anchor, decided: Mapping[str, str]) -> bool:
        note, text = self.of(anchor.ref), flat(anchor.text)
        if note is None or note.is_spent(decided):
            return note is not None
        if any(flat(keyed.claim.text) == text for passage in note.wrong for keyed in passage.claims):
            return True
        # A rule's edit elsewhere on a corrected line would make the reader's wording lapse.
        edits = (passage.edit for passage in note.undecided(decided) if passage.edit)
        return bool(text) and any(text in flat(edit.correction.old) for edit in edits)
