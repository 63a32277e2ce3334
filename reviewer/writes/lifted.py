"""The person's answer to a lock that someone else removed: let it go, or set it again."""

from reviewer.ledger import versions
from reviewer.ledger.lifted import LIFTED, lifted_in
from reviewer.ledger.marks import CLAIM_SEAL, SEAL, sealed_claims, to_json
from reviewer.writes import actions
from reviewer.writes.plan import Plan


def add_let_go(plan: Plan, ref: str) -> None:
    """Accept that a note's locks were removed, so that it leaves Changes."""
    plan.set_mark(LIFTED, ref, None)


def add_lock_again(plan: Plan, ref: str) -> None:
    """Set the locks as they were. Where the text has changed too, they are then broken, and can be put back."""
    lifted, memory = lifted_in(plan.mark(LIFTED, ref)), plan.memory(ref)
    if lifted is None:
        return
    if lifted.seal and memory and memory.content_hash == lifted.seal.content_hash:
        actions.add_lock(plan, ref)
    elif (
        lifted.seal
        and memory
        and memory.body_digest == versions.body_digest_of(plan.stash.ledger, ref, lifted.seal.digest)
    ):
        actions.add_lock(plan, ref)  # unlocking changed its header
    elif lifted.seal:
        plan.set_mark(SEAL, ref, to_json(lifted.seal))
    plan.set_claim_seals(ref, [*lifted.claims, *sealed_claims(plan.mark(CLAIM_SEAL, ref))])
    plan.set_mark(LIFTED, ref, None)
