"""Put back sealed text that an agent changed, and keep what it wanted for the person to see."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Final

from reviewer.errors import Refused, Unreadable
from reviewer.hosts.host import body_of
from reviewer.ledger import versions
from reviewer.ledger.attempts import Attempt, with_attempt
from reviewer.ledger.claim_locks import missing_from
from reviewer.ledger.marks import ATTEMPT, CLAIM_SEAL, SEAL, UNSEEN, Sealed, SealedClaim, Unseen, sealed_claims, to_json
from reviewer.markdown.claims import flat
from reviewer.markdown.document import read_document
from reviewer.markdown.encoding import as_text
from reviewer.markdown.splice import with_body
from reviewer.stash.stash import Stash
from reviewer.text.visible import named
from reviewer.writes.plan import Plan

KIND: Final = "put back"
_VERSIONS_SEARCHED = 50


def put_back(
    stash: Stash, refs: Sequence[str], started: float, locks: Mapping[str, list[SealedClaim]] | None = None
) -> Plan:
    """Plan one operation that mends these memories, from the versions that the stash last read.

    A file that arrived since `started` may be one of them, moved. `locks` are those to mend, if not all of a ref's.
    """
    plan = Plan(stash, KIND, f"Put back {named(list(refs))}", "It is locked, and was changed during a run.")
    plan.beside_writer = True
    arrivals = _Arrivals(stash, started)
    attempts = {ref: _add_put_back(plan, ref, arrivals, (locks or {}).get(ref)) for ref in refs}
    _mend_index(plan, attempts)
    for ref, attempt in attempts.items():
        _settle_unseen(plan, ref)
        plan.unlogged_marks[ATTEMPT, ref] = with_attempt(plan.mark(ATTEMPT, ref), attempt)
    return plan


def repoint_index(stash: Stash, moved: Mapping[str, str]) -> Plan:
    """Plan to mend the index entries that an agent changed after its renames were put back. `moved` is by old ref."""
    plan = Plan(stash, KIND, f"Put back the index entry of {named(list(moved))}", "It was renamed during a run.")
    for ref, moved_to in moved.items():
        if ref in stash.memories and moved_to not in stash.memories:
            stash.host.follow_move(plan, moved_to, ref, stash.memories)
    return plan.settle()


def with_locks_restored(stash: Stash, ref: str, data: bytes, locks: list[SealedClaim]) -> bytes:
    """Return this version of a memory with its locked claims back. Failing that, return the last that had them."""
    from reviewer.writes.restoring.restorer import with_claims_back

    intact = _last_intact(stash, ref, locks)
    with suppress(Refused, Unreadable):
        document = read_document(data)
        body = with_claims_back(document.body, locks, body_of(intact or _as_locked(stash, locks)))
        if not missing_from(body, locks):
            return document.encoding.encode(with_body(document, body).text)
    whole = intact or with_claims_back("", locks).encode()
    if _missing(whole, locks):
        raise Refused(f"{stash.host.path_of(ref)}: no stored version holds all its locked claims. Lock them again.")
    return whole


class _Arrivals:
    """The files that were added during a run, any of which may be a sealed memory under another name."""

    def __init__(self, stash: Stash, started: float) -> None:
        self._stash, self._started = stash, started

    @cached_property
    def _contents(self) -> dict[str, bytes]:
        found = {}
        for ref, value in self._stash.ledger.marks(UNSEEN).items():
            unseen, memory = Unseen(*json.loads(value)), self._stash.memories.get(ref)
            is_new = unseen.before is None and unseen.at >= self._started
            if memory and is_new and not (memory.seal or memory.sealed_claims):
                found[ref] = self._stash.source(memory)
        return found

    def take_copy_of(self, last: bytes, may_go_on: bool) -> tuple[str, bytes] | None:
        """Return the ref and content of a new file that holds `last`, or with `may_go_on` one that starts with it."""
        for ref, data in self._contents.items():
            if data == last or (may_go_on and data.startswith(last)):
                return ref, self._contents.pop(ref)
        return None


def _add_put_back(plan: Plan, ref: str, arrivals: _Arrivals, locks: list[SealedClaim] | None) -> Attempt:
    """Add one memory's locked text to the plan, and return what the agent had wanted instead."""
    stash = plan.stash
    path, memory, seal = stash.host.path_of(ref), stash.memories.get(ref), plan.mark(SEAL, ref)
    if memory and not memory.digest:
        raise Refused(f"{path}: {memory.problems[0]}")
    found = plan.seen[path] = stash.source(memory) if memory else None
    data, moved_to = next(filter(None, _earlier(stash, ref)), b"") if found is None else found, ""
    if found is None and data and (copy := arrivals.take_copy_of(data, may_go_on=not seal)):
        moved_to, data = copy
        plan.seen[stash.host.path_of(moved_to)] = data
        plan.write(stash.host.path_of(moved_to), None)
        plan.set_mark(UNSEEN, moved_to, None)
    lost: list[SealedClaim] = []
    if seal:
        data = stash.ledger.blob(Sealed(*json.loads(seal)).digest) or b""
    else:
        locks = locks or sealed_claims(plan.mark(CLAIM_SEAL, ref))
        lost = _missing(data, locks)
        data = with_locks_restored(stash, ref, data, locks) if lost else data
    if memory is None or not memory.current:
        plan.touch(ref)
    plan.write(path, data)
    wanted = None if found is None else as_text(found)
    return Attempt(KIND, stash.settings.clock(), as_text(data), wanted, [lock.text for lock in lost], moved_to)


def _earlier(stash: Stash, ref: str) -> Iterator[bytes]:
    """Yield a memory's stored versions, newest first."""
    for digest in versions.recent_digests(stash.ledger, ref, _VERSIONS_SEARCHED):
        with suppress(Refused):  # erased by a purge
            yield stash.ledger.blob(digest) or b""


def _missing(data: bytes, locks: list[SealedClaim]) -> list[SealedClaim]:
    try:
        return missing_from(read_document(data).body, locks)
    except Unreadable:
        return locks


def _last_intact(stash: Stash, ref: str, locks: list[SealedClaim]) -> bytes | None:
    """Return the newest version in which all the locks hold, so that only later edits are taken for rewordings."""
    for data in _earlier(stash, ref):
        text = flat(as_text(data))
        if all(lock.text in text for lock in locks) and not _missing(data, locks):
            return data
    return None


def _as_locked(stash: Stash, locks: list[SealedClaim]) -> bytes:
    """Return the version in which the latest of the locks was made, if it is stored."""
    with suppress(Refused):
        return stash.ledger.blob(max(locks, key=lambda lock: lock.at).digest or None) or b""
    return b""


def _mend_index(plan: Plan, attempts: dict[str, Attempt]) -> None:
    """Bring back the index entries that went with the notes. A fault in the index must not keep a note out."""
    paths = [plan.host.path_of(ref) for ref in attempts]
    contents = {path: plan.read(path) for path in paths}
    with suppress(Refused):
        for ref, attempt in attempts.items():
            if attempt.moved_to:
                plan.host.follow_move(plan, attempt.moved_to, ref, plan.stash.memories)
        if plan.has_touched:
            plan.settle()
    for path, data in contents.items():
        plan.write(path, data)


def _settle_unseen(plan: Plan, ref: str) -> None:
    """Leave only the agent's other edits waiting to be seen."""
    waiting, memory = plan.mark(UNSEEN, ref), plan.memory(ref)
    if waiting and memory:
        unseen = Unseen(*json.loads(waiting))
        is_news = unseen.renamed_from or unseen.before_content_hash != memory.content_hash
        plan.set_mark(UNSEEN, ref, to_json(unseen._replace(after=memory.digest)) if is_news else None)
