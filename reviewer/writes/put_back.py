"""Put back sealed text that an agent changed, and keep what it wanted for the person to see."""

import json
from collections.abc import Iterator
from contextlib import suppress
from typing import Final

from reviewer.disk.changeset import naming
from reviewer.errors import Refused, Unreadable
from reviewer.ledger import versions
from reviewer.ledger.attempts import Attempt, with_attempt
from reviewer.ledger.marks import ATTEMPT, CLAIM_SEAL, SEAL, UNSEEN, Sealed, SealedClaim, Unseen, sealed_claims, to_json
from reviewer.markdown import edits
from reviewer.markdown.claims import flat
from reviewer.markdown.document import read_document
from reviewer.markdown.encoding import as_text
from reviewer.markdown.splice import with_body
from reviewer.stash.claim_seals import missing_from
from reviewer.stash.stash import Stash
from reviewer.writes.plan import Plan

KIND: Final = "put back"
_VERSIONS_SEARCHED = 50


def put_back(stash: Stash, ref: str, started: float) -> Plan:
    """From the version that the stash last read. A file that arrived since `started` may be this one, moved."""
    plan = Plan(stash, KIND, f"Put back {ref}", "It is sealed, and was changed during a run.")
    plan.beside_writer = True
    path, memory = stash.host.path_of(ref), stash.memories.get(ref)
    if memory and not memory.digest:
        raise Refused(f"{path}: {memory.problems[0]}")
    found = plan.seen[path] = stash.source(memory) if memory else None
    moved_to = "" if memory else _take_moved_copy(plan, ref, started)
    claims: list[SealedClaim] = []
    if seal := plan.mark(SEAL, ref):
        data = stash.ledger.blob(Sealed(*json.loads(seal)).digest) or b""
    else:
        sealed = sealed_claims(plan.mark(CLAIM_SEAL, ref))
        last = plan.seen[stash.host.path_of(moved_to)] if moved_to else found
        last = next(filter(None, _earlier(stash, ref)), b"") if last is None else last
        claims = _missing(last, sealed)
        data = _with_claims_back(stash, ref, last, sealed) if claims else last
    if memory is None or not memory.current:
        _list_again(plan, ref, data)
    plan.write(path, data)
    _settle_unseen(plan, ref)
    wanted = None if found is None else as_text(found)
    attempt = Attempt(KIND, stash.settings.clock(), as_text(data), wanted, [each.text for each in claims], moved_to)
    plan.unlogged_marks[ATTEMPT, ref] = with_attempt(plan.mark(ATTEMPT, ref), attempt)
    return plan


def _earlier(stash: Stash, ref: str) -> Iterator[bytes]:
    """Newest first."""
    for digest in versions.recent_digests(stash.ledger, ref, _VERSIONS_SEARCHED):
        with suppress(Refused):  # erased by a purge
            yield stash.ledger.blob(digest) or b""


def _take_moved_copy(plan: Plan, ref: str, started: float) -> str:
    """Delete the new file that holds this one's text, and return its ref. A copy that says more is left."""
    stash = plan.stash
    last = next(filter(None, _earlier(stash, ref)), None)
    for other, value in stash.ledger.marks(UNSEEN).items():
        unseen, memory = Unseen(*json.loads(value)), stash.memories.get(other)
        if not (last and memory and unseen.before is None and unseen.at >= started):
            continue
        data = stash.source(memory)
        is_copy = data == last or (data.startswith(last) and not plan.mark(SEAL, ref))
        if is_copy and not (memory.seal or memory.sealed_claims):
            path = stash.host.path_of(other)
            plan.seen[path] = data
            plan.write(path, None)
            plan.set_mark(UNSEEN, other, None)
            return other
    return ""


def _missing(data: bytes, sealed: list[SealedClaim]) -> list[SealedClaim]:
    try:
        return missing_from(read_document(data).body, sealed)
    except Unreadable:
        return sealed


def _has_all(data: bytes, sealed: list[SealedClaim]) -> bool:
    text = flat(as_text(data))
    return all(claim.text in text for claim in sealed) and not _missing(data, sealed)


def _with_claims_back(stash: Stash, ref: str, data: bytes, sealed: list[SealedClaim]) -> bytes:
    """Measured against the last version that had them all, so that only this edit's lines are taken for rewrites."""
    intact = next((each for each in _earlier(stash, ref) if _has_all(each, sealed)), None)
    with suppress(Refused, Unreadable):
        document = read_document(data)
        body = document.body
        for claim in missing_from(body, sealed):
            earlier = read_document(intact or stash.ledger.blob(claim.digest) or b"")
            body = edits.put_back(claim.text, earlier.body, body)
        for claim in missing_from(body, sealed):  # its place is now inside something else, such as a code block
            body = f"{claim.text}\n\n{body}"
        if not missing_from(body, sealed):
            return document.encoding.encode(with_body(document, body).text)
    whole = intact or stash.ledger.blob(sealed[-1].digest) or b""
    if _missing(whole, sealed):
        raise Refused(f"{stash.host.path_of(ref)}: no stored version holds all its locked claims. Lock them again.")
    return whole


def _list_again(plan: Plan, ref: str, data: bytes) -> None:
    """An index line that went with the note comes back with it. A fault in the index must not keep the note out."""
    with suppress(Refused), naming(path := plan.touch(ref)):
        plan.write(path, data)
        plan.settle()


def _settle_unseen(plan: Plan, ref: str) -> None:
    """Only the agent's other edits still wait to be seen."""
    waiting, memory = plan.mark(UNSEEN, ref), plan.memory(ref)
    if waiting and memory:
        unseen = Unseen(*json.loads(waiting))
        is_news = unseen.renamed_from or unseen.before_content_hash != memory.content_hash
        plan.set_mark(UNSEEN, ref, to_json(unseen._replace(after=memory.digest)) if is_news else None)
