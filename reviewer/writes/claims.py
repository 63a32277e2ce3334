"""What a person can do to single claims: lock, unlock, contradict, edit and cut them."""

from reviewer.errors import NeedsConfirmation, Refused
from reviewer.ledger.marks import CLAIM_SEAL, SealedClaim, sealed_claims
from reviewer.ledger.operations import Quote
from reviewer.markdown.claims import Claim, claims_on, flat
from reviewer.markdown.edits import with_claims, wrapped_like
from reviewer.memory.model import Memory
from reviewer.stash.notes import claims_of
from reviewer.stash.stash import Stash
from reviewer.writes import actions
from reviewer.writes.plan import Plan

Place = int | Claim  # a line, with every claim that starts on it; or one claim of that line


def lock(stash: Stash, memory: Memory, line: Place, reason: str = "") -> Plan:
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
    if new:
        plan.confirm(ref, new)


def unlock(stash: Stash, memory: Memory, line: Place, reason: str = "") -> Plan:
    plan, claims = _start(stash, "unlock", "Unlocked", memory, line, reason)
    texts, sealed = {flat(claim.text) for claim in claims}, sealed_claims(plan.mark(CLAIM_SEAL, memory.ref))
    if memory.hot and texts.isdisjoint(memory.sealed_claims):
        raise Refused(f"{memory.ref} is locked as a whole. Unlock it without naming a line.")
    plan.set_claim_seals(memory.ref, [claim for claim in sealed if claim.text not in texts])
    return plan


def toggle_lock(stash: Stash, memory: Memory, claim: Claim) -> Plan:
    return (unlock if flat(claim.text) in memory.sealed_claims else lock)(stash, memory, claim)


def contradict(
    stash: Stash, memory: Memory, line: Place, successor: Memory | None, new_text: str, force: bool, reason: str = ""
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
    return _replace(plan, memory, claims, new_text, "contradict", force)


def edit(stash: Stash, memory: Memory, claim: Claim, text: str, force: bool) -> Plan:
    """An empty text cuts the claim."""
    done, verb = ("Edited a claim on", "edit") if text.strip() else ("Cut a claim from", "cut")
    plan, claims = _start(stash, "edit", done, memory, claim, "")
    is_same = text.strip() in (claim.text, flat(claim.text))
    return plan if is_same else _replace(plan, memory, claims, text, verb, force)


def _replace(plan: Plan, memory: Memory, claims: list[Claim], text: str, verb: str, force: bool) -> Plan:
    body, first = plan.document(plan.host.path_of(memory.ref)).body, claims[0]
    text = wrapped_like(first.text, text.strip()) if first.kind == "sentence" else text.strip()
    plan.set_body(memory.ref, with_claims(body, [(first, text), *((claim, "") for claim in claims[1:])]))
    for claim in claims:
        plan.record_correction(memory.ref, claim.text, text)
    plan.settle()
    actions.confirm_hot([memory] if memory.hot else [], "change", force)
    if not force and any(flat(claim.text) in memory.sealed_claims for claim in claims):
        raise NeedsConfirmation(f"Line {first.line} of {memory.ref} is locked. Really {verb} it?")
    return plan


def _start(stash: Stash, kind: str, done: str, memory: Memory, place: Place, reason: str) -> tuple[Plan, list[Claim]]:
    line = place.line if isinstance(place, Claim) else place
    plan, path = Plan(stash, kind, f"{done} line {line} of {memory.ref}", reason), stash.host.path_of(memory.ref)
    plan.expect(memory)
    every = [claim for claim in claims_of(plan.document(path)) if claim.kind != "heading"]
    claims = claims_on(every, line)
    if isinstance(place, Claim):
        claims = [claim for claim in claims if claim.text == place.text][:1]
    if not claims:
        nearest = min((claim.line for claim in every), key=lambda other: abs(other - line), default=None)
        hint = f"The nearest is on line {nearest}." if nearest else "It has none."
        raise Refused(f"{path}: line {line} holds no claim. Lines count from the top of the file. {hint}")
    plan.evidence += [Quote(memory.ref, claim.text) for claim in claims]
    return plan, claims
