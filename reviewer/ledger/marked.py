"""A memory with its marks laid over it."""

import json

from reviewer.ledger.marks import Sealed, sealed_claims
from reviewer.memory.model import Memory
from reviewer.memory.refs import ref_of_link
from reviewer.memory.states import CAPTURE_KEY, LINK_KEYS, STATE_KEY, STATES, State


def with_marks(memory: Memory, sealed: str | None, held: str | None, claims: str | None = None) -> Memory:
    """Return the memory as the person sees it: the file, plus what the ledger alone knows."""
    if sealed:
        seal = Sealed(*json.loads(sealed))
        # The digest counts too, since an earlier release may have read the same bytes differently.
        intact = seal.content_hash == memory.content_hash or seal.digest == memory.digest
        memory = memory._replace(seal="intact" if intact else "broken")
    if claims:
        memory = memory._replace(sealed_claims=tuple(claim.text for claim in sealed_claims(claims)))
    if held:
        fields = json.loads(held)
        if STATE_KEY in fields:
            memory = memory._replace(state=STATES[fields[STATE_KEY]])
        if CAPTURE_KEY in fields:
            memory = memory._replace(hot=fields[CAPTURE_KEY] == "hot")
        links = {state: tuple(map(ref_of_link, fields[key] or ())) for state, key in LINK_KEYS.items() if key in fields}
        memory = memory._replace(
            contradicted_by=links.get(State.CONTRADICTED, memory.contradicted_by),
            superseded_by=links.get(State.SUPERSEDED, memory.superseded_by),
        )
    return memory
