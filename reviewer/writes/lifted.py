"""The person's answer to a lock that someone else removed: let it go, or set it again."""

from reviewer.ledger.lifted import LIFTED, lifted_in
from reviewer.ledger.marks import CLAIM_SEAL, SEAL, sealed_claims, to_json
from reviewer.writes import actions
from reviewer.writes.plan import Plan


def add_let_go(plan: Plan, ref: str) -> None:
    plan.set_mark(LIFTED, ref, None)


def add_lock_again(plan: Plan, ref: str) -> None:
    """Set the locks as they were. Where the text has changed too, they are then broken, and can be put back."""
    lifted, memory = lifted_in(plan.mark(LIFTED, ref)), plan.memory(ref)
    if lifted is None:
        return
    if lifted.seal and memory and memory.content_hash == lifted.seal.content_hash:
        actions.add_lock(plan, ref)
    elif lifted.seal and memory and memory.body_digest == _sealed_body(plan, ref, lifted.seal.digest):
        actions.add_lock(plan, ref)  # unlocking changed its header
    elif lifted.seal:
        plan.set_mark(SEAL, ref, to_json(lifted.seal))
    plan.set_claim_seals(ref, [*lifted.claims, *sealed_claims(plan.mark(CLAIM_SEAL, ref))])
    plan.set_mark(LIFTED, ref, None)


def _sealed_body(plan: Plan, ref: str, digest: str) -> str | None:
    body: str | None = plan.stash.ledger.value("SELECT body FROM versions WHERE ref = ? AND digest = ?", ref, digest)
    return body
