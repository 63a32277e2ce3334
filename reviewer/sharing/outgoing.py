"""The ledger's decisions as records, and what must be done to a record before others may read it."""

import json
import os
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from typing import Any

from reviewer.audit.note_text import NoteText, text_of
from reviewer.errors import Refused
from reviewer.findings.finding import Finding
from reviewer.ledger import decisions, marks, operations, shared_file
from reviewer.ledger.claim_locks import lock_key
from reviewer.ledger.marks import Sealed, SealedClaim, sealed_claims
from reviewer.ledger.shared_file import NO_NOTE, Record, with_texts
from reviewer.ledger.shared_seals import checksum
from reviewer.markdown.claims import flat
from reviewer.memory.dates import day, timestamp
from reviewer.memory.states import CAPTURE_KEY
from reviewer.project.git import git, repository_of
from reviewer.sharing.verdicts import record_id, verdict_records
from reviewer.stash.stash import Stash
from reviewer.text.secrets import masked

DECISION_KINDS = {"rejected": shared_file.REJECTED, "both true": shared_file.BOTH_TRUE}
_HOME = re.compile(r"(?<![\w.:/])(?:/home|/Users|[A-Za-z]:[\\/]+Users)[\\/]+[\w.-]+")


def local_records(stash: Stash) -> dict[str, Record]:
    """Return, by id, each decision in the ledger that is of a kind that is shared."""
    records = (*_locks(stash), *_judgements(stash), *verdict_records(stash.ledger))
    return {record.id: record for record in records}


def lock_id(ref: str, lock: SealedClaim) -> str:
    return record_id(shared_file.LOCK, ref, *lock_key(lock))


def correction_id(old: str) -> str:
    return record_id(shared_file.CORRECTION, flat(old))


def _locks(stash: Stash) -> Iterator[Record]:
    ledger = stash.ledger
    confirmed, held = ledger.marks(marks.CONFIRMED), ledger.marks(marks.HELD)
    for ref, value in ledger.marks(marks.SEAL).items():
        fields: dict[str, Any] = {"hash": Sealed(*json.loads(value)).content_hash}
        if json.loads(held.get(ref, "{}")).get(CAPTURE_KEY) == "hot":
            fields["header"] = False
        fields["commit"] = json.loads(confirmed.get(ref, "{}")).get("", "")
        yield Record(ref, shared_file.NOTE_LOCK, record_id(shared_file.NOTE_LOCK, ref), fields)
    for ref, value in ledger.marks(marks.CLAIM_SEAL).items():
        commits = json.loads(confirmed.get(ref, "{}"))
        for lock in sealed_claims(value):
            fields = {"text": lock.text} if lock.place is None else {"text": lock.text, "under": list(lock.place)}
            more = {"is": lock.kind, "lead": lock.lead, "code": lock.code, "on": day(lock.at)}
            fields |= {name: text for name, text in more.items() if text} | {"commit": commits.get(lock.text, "")}
            yield Record(ref, shared_file.LOCK, lock_id(ref, lock), fields)


def _judgements(stash: Stash) -> Iterator[Record]:
    ledger = stash.ledger
    for key, decision in decisions.decided(ledger).items():
        if decision in DECISION_KINDS:  # what was accepted is in the notes
            yield Record(NO_NOTE, DECISION_KINDS[decision], key, {})
    for key, value in ledger.marks(marks.ACKNOWLEDGED).items():
        ref, about = json.loads(value)
        yield Record(ref or NO_NOTE, shared_file.ACKNOWLEDGED, key, {"about": about})
    for ref, old, new, at in decisions.corrections(ledger):
        yield Record(ref, shared_file.CORRECTION, correction_id(old), {"old": old, "new": new, "at": timestamp(at)})
    for question, ref in ledger.marks(marks.PIN).items():
        yield Record(ref, shared_file.PIN, record_id(shared_file.PIN, question), {"question": question})


class Publisher:
    """Words the records for a pull request, and keeps secrets, this machine's paths and ignored notes out of them."""

    def __init__(self, stash: Stash, findings: Callable[[], Iterable[Finding]]) -> None:
        self._stash = stash
        self._read_findings = findings
        self._texts: dict[str, NoteText | None] = {}
        self._operations: dict[int, operations.Operation] = {}
        folders = (folder for folder in (stash.project, stash.folder.root) if folder and len(folder.parts) > 2)
        self._folders = re.compile("|".join(rf"(?<![\w.]){re.escape(str(path))}\b" for path in folders) or "$^")

    def refs(self) -> list[str]:
        """Return the notes that others may know of."""
        return [ref for ref, memory in list(self._stash.memories.items()) if memory.digest and self._is_public(ref)]

    def published(self, record: Record) -> Record | None:
        """Return a record as it goes into the file, or None where it must stay on this machine."""
        record = self._described(record)
        if not self._is_public(record.ref):
            return None
        fields = {name: value for name, value in record.fields.items() if value or name != "commit"}
        clean = with_texts(fields, lambda text: self._scrubbed(text, record.ref))
        if "about" in clean:  # it is never cut short, since a purge would not know half of a text
            clean["about"] = flat(clean["about"])
        private = {name for name in fields if clean[name] != fields[name]} - {"about"}
        if private and record.kind == shared_file.LOCK:  # its id finds the claim in the note
            clean = {name: value for name, value in clean.items() if name in ("on", "commit")}
        elif private and record.kind in (shared_file.CORRECTION, shared_file.PIN):
            return None
        elif "correction" in private:
            del clean["correction"]
        return record._replace(fields=clean)

    def _described(self, record: Record) -> Record:
        """Return a record with the fields that tell a person what it is about."""
        if record.kind == shared_file.NOTE_LOCK:
            at = operations.last_marked_at(self._stash.ledger, marks.SEAL, record.ref)
            memory = self._stash.memories.get(record.ref)
            crc = {"crc": checksum(self._stash.source(memory))} if memory and memory.seal == "intact" else {}
            return record._replace(fields={"on": day(at or self._stash.settings.clock()), **record.fields, **crc})
        if record.kind == shared_file.VERDICT and (text := self._text(record.ref)):
            keys = (claim.partition(":")[0] for claim in record.fields["claims"])
            if about := " ".join(text.by_key[key].claim.text for key in keys if key in text.by_key):
                return record._replace(fields={"about": about, **record.fields})
        if record.kind in DECISION_KINDS.values() and record.id in self._deciders:
            return self._described_decision(record, *self._deciders[record.id])
        return record

    def _described_decision(self, record: Record, number: int, finding_id: str) -> Record:
        if number not in self._operations:
            self._operations[number] = operations.numbered(self._stash.ledger, number)
        operation, finding = self._operations[number], self._findings.get(finding_id)
        quotes = [(quote.ref, quote.text) for quote in (finding.quotes if finding else operation.evidence)]
        refs = finding.refs if finding else [ref for ref, _ in quotes]
        if not all(map(self._is_public, refs)):
            return record
        said = [f"“{self._scrubbed(text, ref)}”" for ref, text in quotes[:2] if text]
        about = " ".join([f"{finding.category.name}: {finding.reason}" if finding else operation.summary, *said])
        why = {"why": operation.reason} if operation.kind == "reject" and operation.reason else {}
        return record._replace(
            ref=refs[0] if refs else NO_NOTE, fields={"about": about, **why, "on": day(operation.at)}
        )

    def _scrubbed(self, text: str, ref: str) -> str:
        """Return a text with its secrets masked, and without this machine's paths."""
        note = self._text(ref)
        return _HOME.sub("~", self._folders.sub(".", masked(note.masked(text) if note else text)))

    def _is_public(self, ref: str) -> bool:
        return ref not in self._ignored and masked(ref) == ref

    def _text(self, ref: str) -> NoteText | None:
        if ref not in self._texts:
            self._texts[ref] = None
            with suppress(KeyError, Refused):
                self._texts[ref] = text_of(self._stash, self._stash.memories[ref])
        return self._texts[ref]

    @cached_property
    def _findings(self) -> dict[str, Finding]:
        return {finding.id: finding for finding in self._read_findings()}

    @cached_property
    def _deciders(self) -> dict[str, tuple[int, str]]:
        return operations.behind_decisions(self._stash.ledger)

    @cached_property
    def _ignored(self) -> set[str]:
        """The notes that git ignores. Where it ignores them all, they are shared by other means, or not at all."""
        root, words = self._stash.folder.root, ("ls-files", "-z", "--others", "--ignored", "--exclude-standard")
        listing = git(root, *words) if repository_of(root) else None
        refs = set(filter(None, map(self._stash.host.ref_of, os.fsdecode(listing or b"").split("\0"))))
        notes = {ref for ref, memory in list(self._stash.memories.items()) if memory.in_stash}
        return (set() if refs >= notes else refs) | self._stash.instructions.private()
