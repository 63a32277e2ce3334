"""What others changed since the person last looked, and seals that no longer hold."""

import json
from contextlib import suppress
from typing import Literal, NamedTuple

from reviewer.errors import Refused, ReviewerError
from reviewer.ledger import versions
from reviewer.ledger.attempts import Attempt, attempts_in
from reviewer.ledger.claim_locks import lock_key
from reviewer.ledger.lifted import LIFTED, lifted_in
from reviewer.ledger.marks import ATTEMPT, CLAIM_SEAL, SEAL, UNSEEN, Sealed, SealedClaim, Unseen, sealed_claims
from reviewer.markdown.diff import FileChange
from reviewer.markdown.encoding import as_text
from reviewer.memory.summary import summarise
from reviewer.stash.claim_seals import broken_claim_seals
from reviewer.stash.stash import Stash

ChangeKind = Literal["added", "edited", "restated", "unlocked", "deleted", "renamed"]


class Change(NamedTuple):
    """One row of Changes: what someone else did, or tried to do, to a memory."""

    ref: str
    kind: ChangeKind  # restated: the header says something else, over the same body
    at: float
    before: str | None  # digests
    after: str | None
    seal_broken: bool = False
    renamed_from: str = ""
    claims: tuple[SealedClaim, ...] = ()  # where the seal was on single claims: those that are gone
    attempt: Attempt | None = None  # where the change was put back or denied, so that the file does not have it
    lifted: tuple[str, ...] = ()  # locks that someone else took out of the shared file: claims, or "" for the whole

    @property
    def stopped(self) -> str:
        return self.attempt.stopped if self.attempt else ""

    @property
    def key(self) -> str:
        """What tells this change from others. One memory can have an edit, attempts and removed locks."""
        if self.lifted:
            return f"{self.ref}\n\n"
        return f"{self.ref}\n{self.attempt.target}" if self.attempt else self.ref


def list_changes(stash: Stash) -> list[Change]:
    """Return the changes: broken seals first, then removed locks and attempts, deletions, and the newest."""
    found = {}
    for ref, value in stash.ledger.marks(UNSEEN).items():
        unseen = Unseen(*json.loads(value))
        change = Change(ref, _kind(stash, ref, unseen.before, unseen.after), unseen.at, unseen.before, unseen.after)
        is_rename = unseen.renamed_from and unseen.after
        found[ref] = change._replace(kind="renamed", renamed_from=unseen.renamed_from) if is_rename else change
    found |= {change.ref: change for change in broken_seals(stash)}
    changes = [*found.values(), *stopped_changes(stash), *lifted_locks(stash)]
    return sorted(
        changes, key=lambda c: (not c.seal_broken, not (c.lifted or c.attempt), c.kind != "deleted", -c.at, c.ref)
    )


def count_changes(stash: Stash) -> int:
    unseen = stash.ledger.mark_keys(UNSEEN)
    edited = unseen.union(change.ref for change in broken_seals(stash))
    return len(edited) + len(stopped_changes(stash)) + len(lifted_locks(stash))


def lifted_locks(stash: Stash) -> list[Change]:
    """Return the locks that someone else removed, but not those that have been set again."""
    found = []
    for ref, value in stash.ledger.marks(LIFTED).items():
        lifted, memory = lifted_in(value), stash.memories.get(ref)
        assert lifted
        texts = [""] if lifted.seal and not (memory and memory.seal) else []
        held = {lock_key(lock) for lock in sealed_claims(stash.ledger.mark(CLAIM_SEAL, ref))}
        texts += [lock.text for lock in lifted.claims if lock_key(lock) not in held]
        digest = (memory.digest or None) if memory else None
        found += [Change(ref, "unlocked", lifted.at, digest, digest, lifted=tuple(texts))] if texts else []
    return found


def stopped_changes(stash: Stash) -> list[Change]:
    """Return the attempts on sealed text that were put back or denied.

    One that the file has after all, as when a put-back was undone, is left out.
    """
    found = []
    for ref, value in stash.ledger.marks(ATTEMPT).items():
        memory, now = stash.memories.get(ref), None
        with suppress(Refused):
            now = as_text(stash.source(memory)) if memory else None
        found += [_stopped(ref, attempt) for attempt in attempts_in(value) if memory and attempt.wanted != now]
    return found


def _stopped(ref: str, attempt: Attempt) -> Change:
    kept = summarise(ref, attempt.kept.encode())
    if attempt.wanted is None:
        return Change(ref, "renamed" if attempt.moved_to else "deleted", attempt.at, kept.digest, None, attempt=attempt)
    wanted = summarise(ref, attempt.wanted.encode())
    kind: ChangeKind = "unlocked" if kept.hot and not wanted.hot else "restated"
    kind = kind if kept.body_digest == wanted.body_digest else "edited"
    return Change(ref, kind, attempt.at, kept.digest, wanted.digest, attempt=attempt)


def broken_seals(stash: Stash) -> list[Change]:
    broken = []
    for ref, value in stash.ledger.marks(SEAL).items():
        memory = stash.memories.get(ref)
        if memory is None or memory.seal == "broken":
            sealed, now = Sealed(*json.loads(value)).digest, (memory.digest or None) if memory else None
            kind = _kind(stash, ref, sealed, now)
            if kind == "restated" and memory and not memory.hot:
                kind = "unlocked"
            latest = versions.latest(stash.ledger, [ref]).get(ref)
            broken.append(Change(ref, kind, latest.at if latest else stash.settings.clock(), sealed, now, True))
    whole = {change.ref for change in broken}
    return broken + [_lost(stash, ref, claims) for ref, claims in broken_claim_seals(stash).items() if ref not in whole]


def _lost(stash: Stash, ref: str, claims: list[SealedClaim]) -> Change:
    latest, unseen = versions.latest(stash.ledger, [ref])[ref], stash.ledger.mark(UNSEEN, ref)
    before = (unseen and Unseen(*json.loads(unseen)).before) or claims[-1].digest
    return Change(
        ref, "edited" if latest.digest else "deleted", latest.at, before, latest.digest, True, claims=tuple(claims)
    )


def _kind(stash: Stash, ref: str, before: str | None, after: str | None) -> ChangeKind:
    if before is None or after is None:
        return "deleted" if after is None else "added"
    return "edited" if versions.bodies_differ(stash.ledger, ref, before, after) else "restated"


def diff_of(stash: Stash, change: Change) -> FileChange:
    if change.lifted:
        locks = (f"lock on {change.ref}: {text or 'the whole note'}\n" for text in change.lifted)
        return FileChange(stash.host.shared_file, "".join(locks).encode(), b"")
    if attempt := change.attempt:
        wanted = None if attempt.wanted is None else attempt.wanted.encode()
        return FileChange(stash.host.path_of(change.ref), attempt.kept.encode(), wanted)
    return FileChange(stash.host.path_of(change.ref), _stored(stash, change.before), _stored(stash, change.after))


def _stored(stash: Stash, digest: str | None) -> bytes | None:
    """Return a stored version, or the error as its text, so that a lost one hides no other change."""
    try:
        return stash.ledger.blob(digest)
    except ReviewerError as error:
        return f"({error})\n".encode(errors="replace")
