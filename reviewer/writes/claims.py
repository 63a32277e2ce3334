"""What a person can do to single claims: lock, unlock and contradict them."""

from reviewer.errors import NeedsConfirmation, Refused
from reviewer.ledger.marks import CLAIM_SEAL, SealedClaim, sealed_claims
from reviewer.ledger.operations import Quote
from reviewer.markdown.claims import Claim, claims_on, flat
from reviewer.markdown.edits import with_claims
from reviewer.memory.model import Memory
from reviewer.stash.notes import claims_of
from reviewer.stash.stash import Stash
from reviewer.writes import actions
from reviewer.writes.plan import Plan


def lock(stash: Stash, memory: Memory, line: int, reason: str = "") -> Plan:
    """The seal is in the ledger alone, so the rest of the note stays open to the agent."""
    plan, claims = _start(stash, "lock", "Locked", memory, line, reason)
    add_seals(plan, memory.ref, [claim.text for claim in claims])
    return plan


def add_seals(plan: Plan, ref: str, texts: list[str]) -> None:
    memory, sealed = plan.memory(ref), sealed_claims(plan.mark(CLAIM_SEAL, ref))
    assert memory
    new = [text for text in dict.fromkeys(map(flat, texts)) if text not in memory.sealed_claims]
    now = plan.stash.settings.clock()
    plan.set_claim_seals(ref, [*sealed, *(SealedClaim(text, memory.digest, now) for text in new)])


def unlock(stash: Stash, memory: Memory, line: int, reason: str = "") -> Plan:
    plan, claims = _start(stash, "unlock", "Unlocked", memory, line, reason)
    texts, sealed = {flat(claim.text) for claim in claims}, sealed_claims(plan.mark(CLAIM_SEAL, memory.ref))
    if memory.hot and texts.isdisjoint(memory.sealed_claims):
        raise Refused(f"{memory.ref} is locked as a whole. Unlock it without naming a line.")
    plan.set_claim_seals(memory.ref, [claim for claim in sealed if claim.text not in texts])
    return plan


def contradict(
    stash: Stash, memory: Memory, line: int, successor: Memory | None, new_text: str, force: bool, reason: str = ""
) -> Plan:
    """Cut the claim, or put `new_text` in its place. The log keeps the old text, and names the successor."""
    if successor and new_text:
        raise Refused("Name a successor or write a new one, not both.")
    if successor and successor.ref == memory.ref:
        raise Refused(f"{memory.ref} cannot be its own successor. Leave that out to cut the claim.")
    plan, claims = _start(stash, "contradict", "Contradicted", memory, line, reason)
    if successor:
        plan.summary += f" by {plan.expect(successor).ref}"
        plan.evidence.append(Quote(successor.ref, successor.description))
    body = plan.document(stash.host.path_of(memory.ref)).body
    plan.set_body(memory.ref, with_claims(body, [(claims[0], new_text.strip()), *((c, "") for c in claims[1:])]))
    plan.settle()
    actions.confirm_hot([memory] if memory.hot else [], "change", force)
    if not force and any(flat(claim.text) in memory.sealed_claims for claim in claims):
        raise NeedsConfirmation(f"Line {line} of {memory.ref} is locked. Really contradict it?")
    return plan


def _start(stash: Stash, kind: str, done: str, memory: Memory, line: int, reason: str) -> tuple[Plan, list[Claim]]:
    plan, path = Plan(stash, kind, f"{done} line {line} of {memory.ref}", reason), stash.host.path_of(memory.ref)
    plan.expect(memory)
    every = [claim for claim in claims_of(plan.document(path)) if claim.kind != "heading"]
    claims = claims_on(every, line)
    if not claims:
        nearest = min((claim.line for claim in every), key=lambda other: abs(other - line), default=None)
        hint = f"The nearest is on line {nearest}." if nearest else "It has none."
        raise Refused(f"{path}: line {line} holds no claim. Lines count from the top of the file. {hint}")
    plan.evidence += [Quote(memory.ref, claim.text) for claim in claims]
    return plan, claims
