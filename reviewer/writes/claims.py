"""What a person can do to single claims, headings and whole sections: lock, unlock, contradict, edit and cut them."""

from reviewer.errors import NeedsConfirmation, Refused
from reviewer.ledger.claim_locks import claims_holding, lock_for, lock_key, missing_from
from reviewer.ledger.marks import CLAIM_SEAL, SealedClaim, sealed_claims
from reviewer.ledger.operations import Quote
from reviewer.markdown.claims import Claim, claims_on, flat
from reviewer.markdown.edits import with_claims, wrapped_like
from reviewer.markdown.sections import section_span, with_section, without_heading
from reviewer.memory.model import Memory
from reviewer.stash.notes import claims_of
from reviewer.stash.stash import Stash
from reviewer.text.visible import counted, named
from reviewer.writes import actions, corrections
from reviewer.writes.plan import Plan

Place = int | Claim  # a line, with every claim that starts on it; or one claim of that line


def lock(stash: Stash, memory: Memory, line: Place, reason: str = "", section: bool = False) -> Plan:
    """Lock a claim where it stands, or all that its section holds. The rest of the note stays open to the agent."""
    plan, claims = _start(stash, "lock", "Locked", memory, line, reason, section)
    if not _add_locks(plan, memory.ref, claims):
        raise Refused(f"Line {claims[0].line} of {memory.ref} is commented out or struck through, so it is not locked.")
    if claims[0].kind == "heading" and not section:
        plan.notes.append("That locks the heading alone. Lock its section to hold what stands under it too.")
    return plan


def lock_all(stash: Stash, places: list[tuple[str, int, str]]) -> Plan:
    """Lock many claims as one operation. Each is given by its ref, its line and its text on one line."""
    refs = list(dict.fromkeys(ref for ref, _, _ in places))
    plan, wanted = Plan(stash, "lock", f"Locked {counted(len(places), 'claim')} of {named(refs)}"), set(places)
    for ref in refs:
        plan.expect(stash.memories[ref])
        claims = claims_of(plan.document(stash.host.path_of(ref)))
        _add_locks(plan, ref, [claim for claim in claims if (ref, claim.line, flat(claim.text)) in wanted])
    return plan


def add_seals(plan: Plan, ref: str, texts: list[str]) -> None:
    """Lock the claims that have these texts once the plan is written."""
    wanted = set(map(flat, texts))
    claims = claims_of(plan.document(plan.host.path_of(ref)))
    _add_locks(plan, ref, [claim for claim in claims if flat(claim.text) in wanted])


def _add_locks(plan: Plan, ref: str, claims: list[Claim]) -> bool:
    """Add a lock on each of these claims. Return False if none of them can be locked."""
    memory, body = plan.memory(ref), _body(plan, ref)
    assert memory
    now, known = plan.stash.settings.clock(), _locks(plan, ref)
    wanted = [lock_for(claim, body, memory.digest, now) for claim in claims]
    locks = {lock_key(lock): lock for lock in wanted if claims_holding(lock, body)}
    known_keys = {lock_key(lock) for lock in known if lock.place is not None}
    new = [lock for key, lock in locks.items() if key not in known_keys]
    texts = [lock.text for lock in new]
    plan.set_claim_seals(ref, [*(lock for lock in known if lock.place is not None or lock.text not in texts), *new])
    if new:
        plan.confirm(ref, texts)
        corrections.add_old_values(plan, ref, texts)
    return bool(locks)


def unlock(stash: Stash, memory: Memory, line: Place, reason: str = "", section: bool = False) -> Plan:
    plan, claims = _start(stash, "unlock", "Unlocked", memory, line, reason, section)
    locks, body, texts = _locks(plan, memory.ref), _body(plan, memory.ref), {flat(claim.text) for claim in claims}
    lifted = _locks_on(plan, memory.ref, claims) or [lock for lock in missing_from(body, locks) if lock.text in texts]
    if memory.hot and not lifted:
        raise Refused(f"{memory.ref} is locked as a whole. Unlock it without naming a line.")
    plan.set_claim_seals(memory.ref, [lock for lock in locks if lock not in lifted])
    return plan


def toggle_lock(stash: Stash, memory: Memory, claim: Claim, section: bool = False) -> Plan:
    """Lock a claim or its section, or unlock it if all of it is locked already."""
    plan, claims = _start(stash, "lock", "Locked", memory, claim, "", section)
    body = _body(plan, memory.ref)
    lockable = [chosen for chosen in claims if claims_holding(lock_for(chosen, body, "", 0), body)]
    held = {held.start for lock in _locks(plan, memory.ref) for held in claims_holding(lock, body)}
    is_locked = lockable and all(claim.start in held for claim in lockable)
    return (unlock if is_locked else lock)(stash, memory, claim, section=section)


def contradict(
    stash: Stash,
    memory: Memory,
    line: Place,
    successor: Memory | None,
    new_text: str,
    force: bool,
    reason: str = "",
    section: bool = False,
) -> Plan:
    """Plan to cut a claim, or to put `new_text` in its place. The log keeps the old text, and names the successor."""
    if successor and new_text:
        raise Refused("Name a successor or write a new one, not both.")
    if successor and successor.ref == memory.ref:
        raise Refused(f"{memory.ref} cannot be its own successor. Leave that out to cut the claim.")
    plan, claims = _start(stash, "contradict", "Contradicted", memory, line, reason, section)
    if claims[0].kind == "heading" and not (section or new_text):
        raise Refused(f"Line {claims[0].line} of {memory.ref} is a heading. Give its new text, or cut its section.")
    if successor:
        plan.summary += f" by {plan.expect(successor).ref}"
        plan.evidence.append(Quote(successor.ref, successor.description))
    return _replace(plan, memory, claims, new_text, "contradict", force, section)


def edit(stash: Stash, memory: Memory, claim: Claim, text: str, force: bool, section: bool = False) -> Plan:
    """Put `text` in the place of a claim, a heading or its whole section. An empty text cuts it."""
    done, verb = ("Edited", "edit") if text.strip() else ("Cut", "cut")
    if not section:
        done += f" a {'heading' if claim.kind == 'heading' else 'claim'} {'on' if text.strip() else 'from'}"
    plan, claims = _start(stash, "edit", done, memory, claim, "", section)
    is_same = not section and text.strip() in (claim.text, flat(claim.text))
    return plan if is_same else _replace(plan, memory, claims, text, verb, force, section)


def _replace(plan: Plan, memory: Memory, claims: list[Claim], text: str, verb: str, force: bool, section: bool) -> Plan:
    """Replace or cut these claims. Raise `NeedsConfirmation` if that breaks a lock, unless `force` is set."""
    locks, body = _locks(plan, memory.ref), _body(plan, memory.ref)
    new_body = _with_replacement(body, claims, text, section)
    locked = _broken_by(body, new_body, locks)
    plan.set_body(memory.ref, new_body)
    if section:
        corrections.add_rewrite(plan, memory.ref, body, new_body)
    for claim in claims if not section and claims[0].kind != "heading" else ():
        plan.record_correction(memory.ref, claim.text, text.strip())
    plan.settle()
    actions.confirm_hot([memory] if memory.hot else [], "change", force)
    if locked and not force:
        raise NeedsConfirmation(_question_about(locked, memory.ref, claims[0], verb, section))
    return plan


def _with_replacement(body: str, claims: list[Claim], text: str, section: bool) -> str:
    first = claims[0]
    if section:
        return with_section(body, first, text)
    if first.kind == "heading":
        title = flat(text).lstrip("#").strip() if text.lstrip().startswith(("# ", "##")) else flat(text)
        return with_claims(body, [(first, title)]) if title else without_heading(body, first)
    text = wrapped_like(first.text, text.strip()) if first.kind == "sentence" else text.strip()
    return with_claims(body, [(first, text), *((claim, "") for claim in claims[1:])])


def _question_about(locked: list[SealedClaim], ref: str, first: Claim, verb: str, section: bool) -> str:
    if section:
        return f"The section on line {first.line} of {ref} holds locked text. Really {verb} it?"
    if locked[0].text != flat(first.text) and first.text in "".join(locked[0].place or ()):
        return f"A locked claim stands under line {first.line} of {ref}. Really {verb} that line?"
    return f"Line {first.line} of {ref} is locked. Really {verb} it?"


def _broken_by(before: str, after: str, locks: list[SealedClaim]) -> list[SealedClaim]:
    """Return the locks that hold before an edit, and not after it."""
    return [lock for lock in missing_from(after, locks) if claims_holding(lock, before)]


def _locks_on(plan: Plan, ref: str, claims: list[Claim]) -> list[SealedClaim]:
    body, starts = _body(plan, ref), {claim.start for claim in claims}
    return [lock for lock in _locks(plan, ref) if any(held.start in starts for held in claims_holding(lock, body))]


def _locks(plan: Plan, ref: str) -> list[SealedClaim]:
    return sealed_claims(plan.mark(CLAIM_SEAL, ref))


def _body(plan: Plan, ref: str) -> str:
    return plan.document(plan.host.path_of(ref)).body


def _start(
    stash: Stash, kind: str, done: str, memory: Memory, place: Place, reason: str, section: bool
) -> tuple[Plan, list[Claim]]:
    """Return an empty plan, and the claims that it is about. Those of a section start with its heading."""
    line = place.line if isinstance(place, Claim) else place
    plan, path = Plan(stash, kind, f"{done} line {line} of {memory.ref}", reason), stash.host.path_of(memory.ref)
    plan.expect(memory)
    document = plan.document(path)
    all_claims = claims_of(document)
    claims = claims_on(all_claims, line)
    if isinstance(place, Claim):
        claims = [claim for claim in claims if claim.text == place.text][:1]
    if not claims:
        lines = (claim.line for claim in all_claims if claim.kind != "heading")
        nearest = min(lines, key=lambda other: abs(other - line), default=None)
        hint = f"The nearest is on line {nearest}." if nearest else "It has none."
        raise Refused(f"{path}: line {line} holds no claim. Lines count from the top of the file. {hint}")
    if section:
        headings = [claim for claim in all_claims if claim.kind == "heading" and claim.start <= claims[0].start]
        if not headings:
            raise Refused(
                f"{path}: line {line} stands under no heading, so it is in no section. Name a heading's line."
            )
        start, end = section_span(document.body, headings[-1])
        claims = [claim for claim in all_claims if start <= claim.start < end]
        plan.summary = f"{done} the section on line {headings[-1].line} of {memory.ref}"
    plan.evidence += [Quote(memory.ref, claim.text) for claim in claims]
    return plan, claims
