"""An operation before it is written. What a plan shows as its diff is what committing it writes."""

import json
from collections import ChainMap
from collections.abc import Callable, Iterable
from functools import cached_property

from reviewer.disk.changeset import Changeset, Touched, naming
from reviewer.errors import Refused, Stale
from reviewer.ledger.claim_locks import followed, lock_key, missing_from
from reviewer.ledger.decisions import CORRECTION, Correction, correction_key
from reviewer.ledger.marked import with_marks
from reviewer.ledger.marks import (
    CLAIM_SEAL,
    CONFIRMED,
    HELD,
    KEPT,
    SEAL,
    Sealed,
    SealedClaim,
    sealed_claims,
    to_json,
)
from reviewer.ledger.operations import Quote
from reviewer.markdown.diff import FileChange
from reviewer.markdown.document import read_document
from reviewer.markdown.splice import Fields, with_body, with_fields
from reviewer.memory.chain import leads_to
from reviewer.memory.digests import digest_of
from reviewer.memory.model import Memory
from reviewer.memory.states import RETIRED, STATE_KEY
from reviewer.project.git import head_of
from reviewer.stash.stash import Stash

MarkKey = tuple[str, str]


def refuse_instructions(stash: Stash, ref: str, done: str) -> None:
    """Refuse to do to an instruction file what only suits a note."""
    if stash.is_instructions(ref):
        raise Refused(f"{ref} is an instruction file of the project, and is never {done}. Edit its lines instead.")


class Plan(Changeset):
    """The files and marks that one operation will write.

    Every file and mark that a plan reads is checked again at commit, so its rules still hold then.
    """

    def __init__(self, stash: Stash, kind: str, summary: str = "", reason: str = "") -> None:
        super().__init__(stash.folder)
        self.stash = stash
        self.host = stash.host
        self.kind = kind
        self.summary = summary
        self.reason = reason
        self.evidence: list[Quote] = []
        self.target: int | None = None
        self.delegate: Callable[[], None] | None = None  # another program writes the files instead of us
        self.logged_if_empty = False
        self.beside_writer = False  # another program may append to a file meanwhile, and what it adds is kept
        self.unlogged_marks: dict[MarkKey, str] = {}  # set with the operation, but not turned by its undo
        self.may_rename: list[tuple[str, str]] = []  # old path, new path
        self.marks_seen: dict[MarkKey, str | None] = {}
        self._marks_wanted: dict[MarkKey, str | None] = {}
        self._touched: dict[str, Touched] = {}
        self._restated: dict[str, bool] = {}  # whether each is now retired
        self._summaries: dict[tuple[str, bytes], Memory] = {}

    def memory(self, ref: str) -> Memory | None:
        """Return a memory as it would be after this plan, or None if it would have no file."""
        data = self.read(self.host.path_of(ref))
        if data is None:
            return None
        return with_marks(
            self.summary_of(ref, data), self.mark(SEAL, ref), self.mark(HELD, ref), self.mark(CLAIM_SEAL, ref)
        )

    def summary_of(self, ref: str, data: bytes) -> Memory:
        """Return what this version of a memory says, without its marks. Each version is read once."""
        if (ref, data) not in self._summaries:
            self._summaries[ref, data] = self.host.summarise(ref, data)
        return self._summaries[ref, data]

    def expect(self, shown: Memory) -> Memory:
        """Return the memory, or refuse if its file is no longer what the person was shown."""
        path = self.host.path_of(shown.ref)
        if not shown.digest:
            raise Refused(f"{path}: {shown.problems[0]}")
        memory, found = self.memory(shown.ref), self.seen[path]
        if memory is None or found is None or digest_of(found) != shown.digest:
            raise Stale(f"{path}: it has changed since you saw it, so nothing was written. Look at it again.")
        return memory

    def set_belief(self, ref: str, fields: Fields, absorbed: bool = False) -> None:
        """Set belief keys, in the header or, where headers are to be left alone, in the ledger."""
        held = json.loads(self.mark(HELD, ref) or "{}")
        memory = self.memory(ref)
        if fields.get(STATE_KEY) in RETIRED:
            refuse_instructions(self.stash, ref, "retired")
        if memory is None or self.takes_header(memory):
            self.set_fields(ref, held | dict(fields), absorbed)
            self.set_mark(HELD, ref, None)
        else:
            if self.tells_host:
                self.touch(ref, absorbed)
            self.set_mark(HELD, ref, to_json(held | dict(fields)))
        if self.tells_host and STATE_KEY in fields and not self.stash.is_instructions(ref):
            self._restated[ref] = fields[STATE_KEY] in RETIRED

    @property
    def tells_host(self) -> bool:
        """Whether marks may change files. It is False where the person keeps them in the ledger alone."""
        return self.stash.settings.states != "ledger"

    def takes_header(self, memory: Memory) -> bool:
        if memory.is_instructions:
            return False
        is_forced = self.stash.settings.states == "header" and memory.kind != "index"
        return is_forced or (self.tells_host and self.host.takes_header(memory))

    def set_fields(self, ref: str, fields: Fields, absorbed: bool = False) -> None:
        path = self.touch(ref, absorbed=absorbed)
        with naming(path):
            if not fields.keys() <= self.document(path).header.values.keys():
                refuse_instructions(self.stash, ref, "given a header")
            self.save(path, with_fields(self.document(path), fields))

    def set_body(self, ref: str, body: str, replaced: tuple[tuple[str, str], ...] = ()) -> None:
        path = self.touch(ref, replaced=replaced)
        with naming(path):
            self.save(path, with_body(self.document(path), body))

    def touch(self, ref: str, absorbed: bool = False, replaced: tuple[tuple[str, str], ...] = ()) -> str:
        """Have the host follow up on this memory in `settle`, and return its path. Call it before changing the file."""
        before = self.memory(ref)
        earlier = self._touched.get(ref) or Touched(before, before)  # type: ignore[arg-type]
        self._touched[ref] = earlier._replace(
            absorbed=earlier.absorbed or absorbed, replaced=earlier.replaced + replaced
        )
        return self.host.path_of(ref)

    @property
    def has_touched(self) -> bool:
        """Whether the host has anything to follow up."""
        return bool(self._touched)

    def mark(self, kind: str, key: str) -> str | None:
        """Return a mark as it would be after this plan."""
        if (kind, key) not in self.marks_seen:
            self.marks_seen[kind, key] = self.stash.ledger.mark(kind, key)
        return self._marks_wanted.get((kind, key), self.marks_seen[kind, key])

    def set_mark(self, kind: str, key: str, value: str | None) -> None:
        self.mark(kind, key)
        self._marks_wanted[kind, key] = value

    def mark_changes(self) -> dict[MarkKey, str | None]:
        return {key: value for key, value in self._marks_wanted.items() if value != self.marks_seen[key]}

    def kept(self, key: str) -> str | None:
        return self.mark(KEPT, key)

    def keep(self, key: str, value: str | None) -> None:
        self.set_mark(KEPT, key, value)

    def seal(self, ref: str) -> None:
        """Seal a memory's text as it would be after this plan."""
        memory = self.memory(ref)
        self.set_mark(SEAL, ref, to_json(Sealed(memory.digest, memory.content_hash)) if memory else None)

    def confirm(self, ref: str, claims: Iterable[str] = ("",)) -> None:
        """Record the commit at which the person locked these claims, or the whole memory."""
        if self._head:
            known = json.loads(self.mark(CONFIRMED, ref) or "{}")
            self.set_mark(CONFIRMED, ref, to_json(known | dict.fromkeys(claims, self._head)))

    @cached_property
    def _head(self) -> str:
        return head_of(self.stash.project) if self.stash.project else ""

    def set_claim_seals(self, ref: str, sealed: list[SealedClaim]) -> None:
        distinct = list({lock_key(lock): lock for lock in sealed}.values())
        self.set_mark(CLAIM_SEAL, ref, to_json(distinct) if distinct else None)

    def record_correction(self, ref: str, old: str, new: str) -> None:
        """Remember that the person took `old` back, and stands by `new`."""
        self.set_mark(CORRECTION, correction_key(old), to_json(Correction(ref, old, new, self.stash.settings.clock())))
        self.set_mark(CORRECTION, correction_key(new), None)

    def refs(self) -> set[str]:
        """Return the refs of the memories whose file or marks this plan changes."""
        by_file = (self.host.ref_of(change.path) for change in self.changes())
        return {*filter(None, by_file), *(key for kind, key in self.mark_changes() if kind in (SEAL, HELD, CLAIM_SEAL))}

    def renames(self) -> list[tuple[str, str]]:
        """Return the old and new ref of each memory that this plan deletes and creates under another name."""
        if not self.may_rename:
            return []
        changes = [(ref, change) for change in self.changes() if (ref := self.host.ref_of(change.path))]
        gone = {change.path: ref for ref, change in changes if change.after is None}
        created = {change.path: ref for ref, change in changes if change.before is None}
        return [(gone[old], created[new]) for old, new in self.may_rename if old in gone and new in created]

    def settle(self) -> "Plan":
        """Add what the host needs, carry seals over the person's own edits, and check the result."""
        after = {ref: memory for ref in self._touched if (memory := self.memory(ref))}
        touched = [self._touched[ref]._replace(after=memory) for ref, memory in after.items() if memory.in_stash]
        self.host.follow_up(self, touched, ChainMap(after, self.stash.memories))
        self._touched.clear()
        moved = {old for old, _ in self.may_rename}
        for change in (change for change in self.changes() if change.path not in moved):
            ref = self.host.ref_of(change.path)
            if ref and change.before is not None and (sealed := self.mark(SEAL, ref)):
                was = self.host.summarise(ref, change.before)
                if with_marks(was, sealed, None).seal == "intact" or sealed != self.marks_seen[SEAL, ref]:
                    self.seal(ref)
            if ref and change.before is not None and self.mark(CLAIM_SEAL, ref):
                self._release_claims(ref, change)
        self.checked()
        while self._restated:
            ref, retired = self._restated.popitem()
            if (place := self.host.place_for(ref, retired)) != ref:
                self.move(ref, place)
                self.notes.append(f"{ref} is now {place}{', where the agent does not load it' if retired else ''}.")
        return self

    def move(self, ref: str, new_ref: str) -> None:
        """Move a memory to a new ref. Its history and its marks go with it."""
        old, new = self.host.path_of(ref), self.host.path_of(new_ref)
        if self.read(new) is not None:
            raise Refused(f"{new} is there, and is not overwritten. Move it away first.")
        self.write(new, self.read(old))
        self.write(old, None)
        self.may_rename.append((old, new))

    def _release_claims(self, ref: str, change: FileChange) -> None:
        """End the lock of a claim that the person changes, and let a lock follow one that they move.

        No proposal may do either.
        """
        sealed = sealed_claims(self.mark(CLAIM_SEAL, ref))
        with naming(change.path):
            before, after = (read_document(data or b"").body for data in change[1:])
        changed = [lock for lock in missing_from(after, sealed) if not missing_from(before, [lock])]
        if changed and self.by_proposal:
            raise Refused(
                f"{change.path}: this would change the locked claim “{changed[0].text[:80]}”. Unlock it first."
            )
        digest = digest_of(change.after or b"")
        kept = (followed(lock, before, after, digest) if lock in changed else lock for lock in sealed)
        self.set_claim_seals(ref, list(filter(None, kept)))

    def checked(self) -> "Plan":
        """Return the plan, or refuse it if it would make successors form a cycle."""
        for ref in sorted(self.refs()):
            known = self.stash.links.successors(ref)
            for successor in self._successors(ref):
                if successor not in known and leads_to(successor, ref, self._successors):
                    cause = "itself" if successor == ref else f"{successor}, which leads back to it"
                    raise Refused(f"{ref} cannot be replaced by {cause}. Restore one of them first.")
        return self

    def _successors(self, ref: str) -> list[str]:
        try:
            memory = self.memory(ref)
        except Refused:  # a link that leads outside the stash, or to a file that cannot be read
            return []
        return [self.stash.links.follow(ref, link) for link in memory.successors] if memory else []
