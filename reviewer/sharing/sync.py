"""Keeping the ledger and the shared file in step, by comparing each with how it was when they last agreed."""

import json
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache

from reviewer.disk import files
from reviewer.disk.changeset import naming
from reviewer.disk.folder import UNTRUSTED
from reviewer.errors import Refused, ReviewerError, Stale, cause_of
from reviewer.findings.finding import Finding
from reviewer.ledger import shared_file
from reviewer.ledger.shared_file import REMOVED, Record, SharedText, parse, render
from reviewer.ledger.shared_seals import READ_WHOLE, checksum
from reviewer.markdown.diff import FileChange
from reviewer.markdown.limits import MAX_FILE_BYTES
from reviewer.memory.digests import digest_of, fingerprint
from reviewer.project.git import git, repository_of
from reviewer.sharing.incoming import link_sealed_versions, take_in
from reviewer.sharing.outgoing import Publisher, local_records
from reviewer.stash.run_lock import is_run_on
from reviewer.stash.stash import Stash

AGREED = "shared: agreed"  # a fact: by id, a hash of the ledger's record and one of the file's. It holds no text
_IN_STEP = "shared: in step"  # a fact: the state of both when nothing was left to do

Agreed = dict[str, list[str]]
Edits = dict[str, Record | None]  # by id. None removes the decision


class Sync:
    """Exchanges decisions between one stash's ledger and its shared file."""

    def __init__(self, stash: Stash, findings: Callable[[], Iterable[Finding]] = tuple) -> None:
        """Take the stash, and the findings from which a rejection gets its description."""
        self.stash = stash
        self.path = stash.host.shared_file
        self._findings = findings
        self._last_look: tuple[object, ...] = ()

    def read(self) -> bytes | None:
        with naming(self.path):
            return self.stash.folder.read(self.path)

    def has_header(self) -> bool:
        return parse(self.read() or b"").has_header

    def fault(self) -> str:
        """Return what is wrong with the file, and what to do. Empty where it is sound, or not there."""
        try:
            return "" if (data := self.read()) is None else parse(data).fault
        except Refused as error:
            return str(error).removeprefix(f"{self.path}: ")

    def catch_up(self) -> None:
        """Read what others decided, and write what was decided here. A failure is a notice, and is tried again."""
        stash = self.stash
        try:
            stamp = stash.folder.stamp(self.path)
            if (stamp, stash.ledger.latest_ids()) == self._last_look and stamp != UNTRUSTED:
                return
            data = self.read()
            if data is not None and self._state(data) != stash.ledger.fact(_IN_STEP):
                with stash.write_lock():
                    if not self._exchange():
                        return
            if linked := link_sealed_versions(stash):
                stash.reload(linked)
            self._last_look = (stamp, stash.ledger.latest_ids())
        except Stale:
            return
        except (ReviewerError, OSError) as error:
            cause = cause_of(error).removeprefix(f"{self.path}: ")
            stash.tell_once(f"{self.path} is not up to date, but your decisions are kept. {cause}")

    def whole_file(self, data: bytes | None) -> tuple[bytes, int]:
        """Return a sound, sorted file with what both it and the ledger hold, and how many decisions must stay here."""
        text, local = parse(data or b""), local_records(self.stash)
        agreed = self._agreed() if text.has_header else {}
        publisher = Publisher(self.stash, self._findings)
        known = text.decisions.keys() | {key for key in text.records if agreed.get(key, ("", ""))[1]}
        new = {key: publisher.published(record) for key, record in local.items() if key not in known}
        edits: Edits = {key: record for key, record in new.items() if record}
        return self._edited(data, text, edits, publisher), len(new) - len(edits)

    def forget_agreement(self) -> None:
        """Make the next exchange join the two, and remove nothing from either."""
        for fact in (AGREED, _IN_STEP, READ_WHOLE):
            self.stash.ledger.set_fact(fact, None)

    def restore_agreement(self, agreed: Agreed) -> None:
        self.forget_agreement()
        self.stash.ledger.set_fact(AGREED, agreed)

    def committed(self) -> bytes | None:
        """Return the shared file as git's HEAD has it, or None."""
        root = self.stash.folder.root
        return git(root, "cat-file", "blob", f"HEAD:./{self.path}") if repository_of(root) else None

    def _exchange(self) -> bool:
        """Carry the changes of each side to the other. Return False if some must wait for the end of a run."""
        stash, data = self.stash, self.read()
        if data is None:
            return True
        text, local, agreed = parse(data), local_records(stash), self._agreed()
        ours, theirs = hashes_of(local), hashes_of(text.decisions)
        changed_here, changed_there = differing(ours, agreed, 0), differing(theirs, agreed, 1)
        is_held = is_run_on(stash.state_folder)  # the agent may have written the file
        if is_held:
            incoming = set()
        elif text.fault:  # a line that is missing was not removed by anyone
            incoming = changed_there & theirs.keys()
        else:
            incoming = {key for key in changed_there if key not in changed_here or self._file_wins(key, local, theirs)}
        outgoing = set() if text.fault or stash.read_only else changed_here - incoming
        if text.fault:
            stash.tell_once(f"{self.path}: {text.fault}")
        if incoming:
            ours = self._take_in(incoming, text, local, ours, agreed)
            agreed |= {key: [ours.get(key, ""), theirs.get(key, "")] for key in incoming}
            stash.ledger.set_fact(AGREED, agreed)
        if outgoing:
            data, written = self._send(data, text, {key: local.get(key) for key in outgoing})
            theirs |= dict.fromkeys(written, "") | hashes_of({key: new for key, new in written.items() if new})
            agreed |= {key: [ours.get(key, ""), theirs.get(key, "")] for key in outgoing}
        stash.ledger.set_fact(AGREED, {key: pair for key, pair in agreed.items() if any(pair)})
        if is_settled := not (is_held and changed_there):
            stash.ledger.set_fact(_IN_STEP, self._state(data))
            stash.ledger.set_fact(READ_WHOLE, checksum(data))
        return is_settled

    def _file_wins(self, key: str, local: dict[str, Record], theirs: dict[str, str]) -> bool:
        """Settle a decision that changed on both sides. No removal wins, nor a lock on a note's older text."""
        if key not in theirs or key not in local:
            return key not in local
        memory = self.stash.memories.get(local[key].ref)
        return not (local[key].kind == shared_file.NOTE_LOCK and memory and memory.seal == "intact")

    def _take_in(
        self, keys: set[str], text: SharedText, local: dict[str, Record], before: dict[str, str], agreed: Agreed
    ) -> dict[str, str]:
        """Apply these decisions of the file to the ledger, and return the hashes of its records afterwards."""
        decisions = text.decisions
        added = [decisions[key] for key in sorted(keys) if key in decisions]
        removed = [local[key] for key in sorted(keys) if key in local and key not in decisions]
        if added or removed:
            self.stash.reload(take_in(self.stash, added, removed))
        after = hashes_of(local_records(self.stash))
        for key in {key for key, _ in before.items() ^ after.items()} - keys:  # as when a verdict loses a claim
            agreed[key] = [after.get(key, ""), agreed.get(key, ("", ""))[1]]
        return after

    def _send(self, data: bytes, text: SharedText, records: Edits) -> tuple[bytes, Edits]:
        """Write these decisions into the file. Return its content, and the records that changed."""
        publisher, decisions = Publisher(self.stash, self._findings), text.decisions
        published = {key: record and publisher.published(record) for key, record in records.items()}
        edits = {key: new for key, new in published.items() if not _says_the_same(new, decisions.get(key))}
        if not edits:
            return data, edits
        change = FileChange(self.path, data, new := self._edited(data, text, edits, publisher))
        folder = self.stash.folder
        with self.stash.host.writing():
            try:
                files.stage(folder, change, None)
                files.swap(folder, change)
                files.flush(folder, [change])
            finally:
                files.tidy(folder, [self.path])
        with suppress(Refused):  # the host's next commit takes it along
            self.stash.host.record([self.path])
        return new, edits

    def _edited(self, data: bytes | None, text: SharedText, edits: Edits, publisher: Publisher) -> bytes:
        committed = cache(lambda: parse(self.committed() or b"").records)
        records = {key: record for key, record in text.records.items() if key not in edits}
        for key, record in edits.items():
            if revised := _revised(record, committed().get(key)):
                records[key] = revised
        new = render(records.values(), publisher.refs(), data)
        if len(new) > MAX_FILE_BYTES:
            raise Refused(f"It would be over {MAX_FILE_BYTES // 2**20} MB. Split the stash into several folders.")
        return new

    def _agreed(self) -> Agreed:
        return self.stash.ledger.fact(AGREED) or {}

    def _state(self, data: bytes) -> str:
        *decided, _version = self.stash.ledger.latest_ids()  # an edit to a note decides nothing
        return json.dumps([digest_of(data), *decided])


def hashes_of(records: dict[str, Record]) -> dict[str, str]:
    return {key: fingerprint(record.substance)[:8] for key, record in records.items()}


def differing(hashes: dict[str, str], agreed: Agreed, side: int) -> set[str]:
    """Return the ids that have changed on one side: 0 is the ledger, and 1 the file."""
    return {key for key in hashes.keys() | agreed.keys() if hashes.get(key, "") != agreed.get(key, ("", ""))[side]}


def _says_the_same(one: Record | None, other: Record | None) -> bool:
    return (one and one.substance) == (other and other.substance)


def _revised(record: Record | None, committed: Record | None) -> Record | None:
    """Return the line that stands for a decision, or for its removal.

    A merge that keeps both sides may bring the committed line back, so the new one must outrank it.
    """
    if committed is None:
        return record
    if record is None and committed.kind != REMOVED:
        record = Record(committed.ref, REMOVED, committed.id, {"was": committed.kind})
    if record is None or (_says_the_same(record, committed) and "about" not in committed.fields):
        return committed
    if _says_the_same(record, committed):  # a purge may have taken the committed wording out
        return record._replace(fields=record.fields | ({"rev": committed.revision} if committed.revision else {}))
    return record._replace(fields=record.fields | {"rev": committed.revision + 1})
