"""Taking the decisions of others into the ledger."""

import json
from collections import defaultdict
from contextlib import suppress

from reviewer.errors import Refused
from reviewer.ledger import decisions, marks, operations, shared_file, versions
from reviewer.ledger.claim_locks import lock_for
from reviewer.ledger.decisions import Correction, correction_key
from reviewer.ledger.lifted import LIFTED, Lifted, lifted_in
from reviewer.ledger.marks import Sealed, SealedClaim, sealed_claims, to_json
from reviewer.ledger.operations import MarkChange
from reviewer.ledger.shared_file import NO_NOTE, Record
from reviewer.ledger.shared_seals import claim_lock
from reviewer.markdown.claims import split_once
from reviewer.memory.dates import parse_date
from reviewer.memory.digests import digest_of
from reviewer.memory.states import CAPTURE_KEY
from reviewer.project.git import git, repository_of
from reviewer.project.objects import blobs_at, read_blobs
from reviewer.sharing.outgoing import DECISION_KINDS, correction_id, lock_id
from reviewer.sharing.verdicts import store_verdicts
from reviewer.stash.stash import Stash
from reviewer.text.visible import counted
from reviewer.writes.plan import Plan

_DECISIONS = {kind: decision for decision, kind in DECISION_KINDS.items()}
_COMMITS_SEARCHED = 50


def take_in(stash: Stash, added: list[Record], removed: list[Record]) -> set[str]:
    """Store the file's new records, and drop those of the ledger that it has lost. Return the refs to read again.

    It is logged, but `undo` passes over it: these are not this person's actions.
    """
    plan, ledger = Plan(stash, operations.SHARED), stash.ledger
    verdicts: defaultdict[str, tuple[list[Record], set[str]]] = defaultdict(lambda: ([], set()))
    for record in removed:
        if record.kind == shared_file.VERDICT:
            verdicts[record.ref][1].add(record.id)
        else:
            _remove(plan, record)
    for record in added:
        if record.kind == shared_file.VERDICT:
            verdicts[record.ref][0].append(record)
        else:
            _add(plan, record)
    counts = (counted(len(some), f"{what} decision") for some, what in ((added, "new"), (removed, "removed")) if some)
    summary = f"Read {' and '.join(counts)} from {shared_file.NAME}"
    with ledger.transaction():
        number = operations.begin(ledger, stash.settings.clock(), "the team", plan.kind, summary, "", [], None)
        for (kind, key), value in plan.mark_changes().items():
            operations.change_mark(ledger, number, MarkChange(kind, key, plan.marks_seen[kind, key], value))
        for ref, (new, gone) in verdicts.items():
            store_verdicts(ledger, ref, new, gone)
        operations.set_status(ledger, number, operations.DONE)
    return plan.refs()


def link_sealed_versions(stash: Stash) -> set[str]:
    """Give each shared lock that has no stored version its note's present one, if that has the locked content.

    Return the refs of those notes.
    """
    linked = set()
    for ref, value in stash.ledger.marks(marks.SEAL).items():
        sealed, memory = Sealed(*json.loads(value)), stash.memories.get(ref)
        if not sealed.digest and memory and memory.content_hash == sealed.content_hash:
            stash.ledger.set_mark(marks.SEAL, ref, to_json(sealed._replace(digest=memory.digest)))
            linked.add(ref)
    return linked


def _add(plan: Plan, record: Record) -> None:
    ref, fields = record.ref, record.fields
    if record.kind == shared_file.NOTE_LOCK:
        _lock_note(plan, record)
    elif record.kind == shared_file.LOCK:
        _lock_claim(plan, record)
    elif record.kind in _DECISIONS:
        plan.set_mark(marks.DECISION, record.id, _DECISIONS[record.kind])
    elif record.kind == shared_file.ACKNOWLEDGED:
        plan.set_mark(marks.ACKNOWLEDGED, record.id, to_json(["" if ref == NO_NOTE else ref, fields.get("about", "")]))
    elif record.kind == shared_file.CORRECTION:
        correction = Correction(ref, fields["old"], fields["new"], parse_date(fields["at"]))
        plan.set_mark(decisions.CORRECTION, correction_key(correction.old), to_json(correction))
    elif record.kind == shared_file.PIN:
        plan.set_mark(marks.PIN, fields["question"], ref)


def _remove(plan: Plan, record: Record) -> None:
    if record.kind in (shared_file.NOTE_LOCK, shared_file.LOCK):
        _lift(plan, record)
    elif record.kind in _DECISIONS:
        plan.set_mark(marks.DECISION, record.id, None)
    elif record.kind == shared_file.ACKNOWLEDGED:
        plan.set_mark(marks.ACKNOWLEDGED, record.id, None)
    elif record.kind == shared_file.PIN:
        plan.set_mark(marks.PIN, record.fields["question"], None)
    elif plan.mark(decisions.CORRECTION, key := correction_key(record.fields["old"])):
        plan.set_mark(decisions.CORRECTION, key, None)
    else:  # a purge has reworded it under its old key
        for key, value in plan.stash.ledger.marks(decisions.CORRECTION).items():
            if correction_id(Correction(*json.loads(value)).old) == record.id:
                plan.set_mark(decisions.CORRECTION, key, None)


def _lock_note(plan: Plan, record: Record) -> None:
    ref, content_hash = record.ref, record.fields["hash"]
    memory = plan.stash.memories.get(ref)
    plan.set_mark(marks.SEAL, ref, to_json(Sealed(_version_with(plan.stash, ref, content_hash), content_hash)))
    is_intact = memory is not None and memory.content_hash == content_hash
    if not record.fields.get("header", True) or (is_intact and memory and not memory.hot):
        plan.set_mark(marks.HELD, ref, to_json(json.loads(plan.mark(marks.HELD, ref) or "{}") | {CAPTURE_KEY: "hot"}))
    _confirm(plan, record, "")
    if lifted := lifted_in(plan.mark(LIFTED, ref)):
        _set_lifted(plan, ref, lifted._replace(seal=None))


def _lock_claim(plan: Plan, record: Record) -> None:
    ref, at = record.ref, parse_date(record.fields["on"])
    memory, body = plan.stash.memories.get(ref), ""
    with suppress(Refused):
        body = plan.stash.document(memory).body if memory else ""
    digest = memory.digest if memory else ""
    lock = (
        claim_lock(record, at)._replace(digest=digest) if "text" in record.fields else _find(record, body, digest, at)
    )
    if lock is None:
        plan.stash.tell_once(f"{ref}: a shared lock is on a claim that this note no longer has, so it is not held.")
        return
    plan.set_claim_seals(ref, [*sealed_claims(plan.mark(marks.CLAIM_SEAL, ref)), lock])
    _confirm(plan, record, lock.text)
    if lifted := lifted_in(plan.mark(LIFTED, ref)):
        still = [old for old in lifted.claims if old.text != lock.text]
        _set_lifted(plan, ref, lifted._replace(claims=still))


def _find(record: Record, body: str, digest: str, at: float) -> SealedClaim | None:
    """Return the lock of a record whose text was too private to share."""
    placed = (lock_for(claim, body, digest, at) for claim in split_once(body))
    locks = (variant for lock in placed for variant in (lock, lock._replace(place=None)))
    return next((lock for lock in locks if lock_id(record.ref, lock) == record.id), None)


def _confirm(plan: Plan, record: Record, text: str) -> None:
    if commit := record.fields.get("commit"):
        known = json.loads(plan.mark(marks.CONFIRMED, record.ref) or "{}")
        plan.set_mark(marks.CONFIRMED, record.ref, to_json(known | {text: commit}))


def _lift(plan: Plan, record: Record) -> None:
    """End a lock, and keep it for Changes, where the person can set it again."""
    ref, now = record.ref, plan.stash.settings.clock()
    lifted = (lifted_in(plan.mark(LIFTED, ref)) or Lifted(now, None, []))._replace(at=now)
    if record.kind == shared_file.NOTE_LOCK:
        lifted = lifted._replace(seal=Sealed(*json.loads(plan.mark(marks.SEAL, ref) or "")))
        plan.set_mark(marks.SEAL, ref, None)
        held = json.loads(plan.mark(marks.HELD, ref) or "{}")
        held.pop(CAPTURE_KEY, None)
        plan.set_mark(marks.HELD, ref, to_json(held) if held else None)
    else:
        locks = sealed_claims(plan.mark(marks.CLAIM_SEAL, ref))
        gone = [lock for lock in locks if lock_id(ref, lock) == record.id]
        plan.set_claim_seals(ref, [lock for lock in locks if lock not in gone])
        lifted = lifted._replace(claims=[*lifted.claims, *gone])
    _set_lifted(plan, ref, lifted)


def _set_lifted(plan: Plan, ref: str, lifted: Lifted) -> None:
    plan.set_mark(LIFTED, ref, to_json(lifted) if lifted.seal or lifted.claims else None)


def _version_with(stash: Stash, ref: str, content_hash: str) -> str:
    """Return the digest of a stored version that says this, from git if need be. Empty where there is none."""
    for version in reversed(versions.of_ref(stash.ledger, ref)):
        if version.digest and version.content_hash == content_hash:
            return version.digest
    root, path = stash.folder.root, stash.host.path_of(ref)
    log = repository_of(root) and git(root, "log", f"-{_COMMITS_SEARCHED}", "--format=%H", "--", path)
    places = [(commit, f"./{path}") for commit in (log or b"").decode().split()]
    for _, data in list(read_blobs(root, blobs_at(root, places).values())):
        if stash.host.summarise(ref, data).content_hash == content_hash:
            stash.ledger.store([(data, None)])
            return digest_of(data)
    return ""
