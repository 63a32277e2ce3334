"""The actions that a person can take on whole memories. Each returns a plan, and writes nothing.

The `add_` functions add the same steps to a plan that is being built.
"""

import posixpath
from collections.abc import Sequence
from itertools import count

from reviewer.errors import NeedsConfirmation, Refused, Unreadable
from reviewer.hosts.host import Fault, body_of
from reviewer.ledger.marks import CONFIRMED, SEAL, UNSEEN
from reviewer.markdown.claims import split_claims
from reviewer.markdown.document import parse_document, read_document
from reviewer.markdown.splice import with_fields
from reviewer.memory.dates import timestamp
from reviewer.memory.model import Memory
from reviewer.memory.refs import link_to, slug
from reviewer.memory.states import CAPTURE_KEY, LINK_KEYS, STATE_KEY, VERBS, State
from reviewer.memory.summary import scopes_of
from reviewer.stash.stash import Stash
from reviewer.text.visible import named
from reviewer.writes import corrections, putting_away
from reviewer.writes.plan import Plan, refuse_instructions


def start(stash: Stash, kind: str, done: str, memories: Sequence[Memory], reason: str = "") -> Plan:
    """Return an empty plan about these memories. Raise `Stale` if one has changed since the person saw it."""
    plan = Plan(stash, kind, f"{done} {named([memory.ref for memory in memories])}", reason)
    for memory in memories:
        plan.expect(memory)
    return plan


def lock(stash: Stash, memories: Sequence[Memory], reason: str = "") -> Plan:
    plan = start(stash, "lock", "Locked", memories, reason)
    for memory in memories:
        add_lock(plan, memory.ref)
    plan.notes += filter(None, [stash.host.caution_on_locks()])
    return plan.settle()


def add_lock(plan: Plan, ref: str) -> None:
    """Lock a whole memory: mark it as hot and asserted, and seal its text."""
    memory = plan.memory(ref)
    assert memory
    fields: dict[str, str] = {} if memory.hot else {CAPTURE_KEY: "hot"}
    if memory.state == State.ACTIVE:
        fields[STATE_KEY] = State.ASSERTED.value
    plan.set_belief(ref, fields)
    if memory.seal != "intact" or fields:
        plan.seal(ref)
        plan.confirm(ref)
        corrections.add_old_values(plan, ref)
    plan.set_mark(UNSEEN, ref, None)


def unlock(stash: Stash, memories: Sequence[Memory], reason: str = "") -> Plan:
    plan = start(stash, "unlock", "Unlocked", memories, reason)
    for memory in memories:
        add_unlock(plan, memory)
    return plan.settle()


def add_unlock(plan: Plan, memory: Memory) -> None:
    """Remove every lock from a memory, those on its claims too."""
    if memory.hot:
        plan.set_belief(memory.ref, {CAPTURE_KEY: "background"})
    plan.set_mark(SEAL, memory.ref, None)
    plan.set_claim_seals(memory.ref, [])
    plan.set_mark(CONFIRMED, memory.ref, None)


def retire(
    stash: Stash,
    memories: Sequence[Memory],
    state: State,
    successor: Memory | None = None,
    new_text: str = "",
    force: bool = False,
    reason: str = "",
) -> Plan:
    """Plan to give memories a retired state. `new_text` writes a new memory as their successor."""
    plan = start(stash, VERBS[state], state.capitalize(), memories, reason)
    if successor and new_text:
        raise Refused("Name a successor or write a new one, not both.")
    by = plan.expect(successor).ref if successor else None
    if new_text:
        by = _write_successor(plan, memories[0], new_text)
    if state == State.SUPERSEDED and not by:
        raise Refused("A superseded memory needs a successor. If there is none, deprecate it.")
    for memory in memories:
        add_retirement(plan, memory.ref, state, by)
    if by:
        plan.summary += f" by {by}"
    if successor and not successor.current:
        plan.notes.append(f"Its successor {by} is itself {successor.state}.")
    plan.settle()
    confirm_hot(memories, VERBS[state], force)
    return plan


def put_away(stash: Stash, memories: Sequence[Memory], force: bool = False, reason: str = "") -> Plan:
    """Archive notes, and move them out of the reach of an agent that searches the folder."""
    plan = start(stash, "archive", "Put away", memories, reason)
    for memory in memories:
        if memory.state != State.ARCHIVED:
            add_retirement(plan, memory.ref, State.ARCHIVED, None)
    plan.settle()
    in_reach = [memory for memory in memories if putting_away.is_in_reach(plan.host, memory)]
    places = [putting_away.add_putting_away(plan, memory) for memory in in_reach]
    plan.notes += [f"Now at {named(places)}."] if places else []
    confirm_hot(memories, "archive", force)
    return plan


def add_retirement(plan: Plan, ref: str, state: State, successor: str | None, absorbed: bool = False) -> None:
    """Give a memory a retired state, and link it to its successor. `absorbed` says that it was merged into that."""
    if successor:
        refuse_instructions(plan.stash, successor, "the successor of a note")
    if (memory := plan.memory(ref)) and memory.kind == "index":
        raise Refused(f"{ref} is an index, which the agent loads whatever its state. Contradict single lines of it.")
    if memory and memory.kind == "main" and not plan.host.hides_retired:
        plan.notes.append(f"The agent still loads {ref}, whatever its state. Contradict single lines of it.")
    if memory and memory.current and state in (State.CONTRADICTED, State.SUPERSEDED) and not absorbed:
        corrections.add_wrong_note(plan, ref, successor)
    fields: dict[str, str | list[str] | None] = {STATE_KEY: state.value}
    if successor:
        fields |= dict.fromkeys(LINK_KEYS.values())
        fields[LINK_KEYS[state]] = [link_to(successor)]
    elif state == State.CONTRADICTED:
        fields |= dict.fromkeys(LINK_KEYS.values())
    plan.set_belief(ref, fields, absorbed)


def restore(stash: Stash, memories: Sequence[Memory], force: bool = False, reason: str = "") -> Plan:
    """Plan to make retired memories current again, and to remove their links to successors."""
    plan = start(stash, "restore", "Restored", memories, reason)
    retired = [memory for memory in memories if not memory.current or memory.successors]
    for memory in retired:
        add_restoration(plan, memory)
    plan.settle()
    confirm_hot(retired, "restore", force)
    return plan


def add_restoration(plan: Plan, memory: Memory) -> None:
    ref = putting_away.add_return(plan, memory)
    corrections.add_restored_note(plan, ref)
    state = memory.state if memory.current else State.ASSERTED if memory.hot else State.ACTIVE
    plan.set_belief(ref, {STATE_KEY: state.value, **dict.fromkeys(LINK_KEYS.values())})


def edit(stash: Stash, memory: Memory, data: bytes, force: bool = False) -> Plan:
    """Plan to replace a memory's file with what the person wrote. The claims that it drops count as corrected."""
    plan = start(stash, "edit", "Edited", [memory])
    path = stash.host.path_of(memory.ref)
    if data == plan.read(path):
        return plan
    try:
        read_document(data)
    except Unreadable as error:
        raise Refused(f"{path}: the edit was not saved. {error}") from None
    corrections.add_rewrite(plan, memory.ref, body_of(plan.read(path) or b""), body_of(data))
    plan.write(plan.touch(memory.ref), data)
    if (edited := plan.memory(memory.ref)) and memory.hot and not edited.hot:
        plan.set_mark(SEAL, memory.ref, None)
    plan.settle()
    confirm_hot([memory], "edit", force)
    return plan


def mend(stash: Stash, faults: Sequence[Fault]) -> Plan:
    """Fix what `check` found in the host's own conventions: an index line, or a header that it misreads."""
    plan = Plan(stash, "mend", f"Mended {named([fault.ref for fault in faults])}")
    stash.host.mend(plan, list(faults), stash.memories)
    return plan.settle()


def unshelve(stash: Stash, ref: str) -> Plan:
    """Plan to bring back a memory that the host archived. The host's copy stays where it is."""
    shelved = next((entry for entry in stash.host.shelved() if ref in (entry.ref, entry.path)), None)
    if shelved is None:
        raise Refused(f"{ref} is not in akm's archives. `reviewer shelved` lists them.")
    plan = Plan(stash, "restore", f"Restored {shelved.ref} from akm's archive")
    if plan.memory(shelved.ref):
        raise Refused(
            f"{plan.host.path_of(shelved.ref)} is there, and is not overwritten. Compare it with {shelved.path}."
        )
    stash.host.unshelve(plan, shelved)
    plan.set_mark(UNSEEN, shelved.ref, None)
    return plan.settle()


def confirm_hot(memories: Sequence[Memory], verb: str, force: bool) -> None:
    """Raise `NeedsConfirmation` if one of these memories is locked in whole or in part, unless `force` is set."""
    hot = [memory.ref for memory in memories if memory.hot]
    if hot and not force:
        verb_to_be, them = ("is", "it") if len(hot) == 1 else ("are", "them")
        raise NeedsConfirmation(f"{named(hot)} {verb_to_be} locked. Really {verb} {them}?")
    if not force and (partly := [memory.ref for memory in memories if memory.sealed_claims]):
        raise NeedsConfirmation(f"A claim of {named(partly)} is locked. Really {verb} the memory?")


def _write_successor(plan: Plan, old: Memory, text: str) -> str:
    """Add a new memory with this text beside the one that it replaces, and return its ref."""
    refuse_instructions(plan.stash, old.ref, "retired")
    text = text.strip()
    if not text:
        raise Refused("The new memory is empty. Write what is true instead.")
    # Never plain `memory`, which is the index on a file system that ignores case.
    home = plan.host.place_for(putting_away.home_of(plan, old.ref), retired=False)
    stem = posixpath.join(posixpath.dirname(home), slug(text))
    names = (stem if number == 1 else f"{stem}-{number}" for number in count(2 if slug(text) == "memory" else 1))
    ref = next(name for name in names if plan.memory(name) is None)
    if plan.host.ref_of(plan.host.path_of(ref)) is None:
        raise Refused(f"{plan.host.name} would not read a new file. Contradict one line, and give its new text.")
    path = plan.touch(ref)
    document = parse_document(f"{text}\n")
    takes_header = plan.takes_header(plan.host.summarise(ref, text.encode()))
    if takes_header or plan.host.needs_description:
        claims = split_claims(document.body)
        description = " ".join((claims[0].text if claims else text).split())[:160]
        fields = dict(plan.host.header_for_new(ref, description))
        if takes_header:
            fields |= scope_and_tags(plan, old)
            fields["observed" if "observed" in fields else "observed_at"] = timestamp(plan.stash.settings.clock())
        document = with_fields(document, fields)
    plan.save(path, document)
    plan.set_belief(ref, {STATE_KEY: State.ASSERTED.value})
    return ref


def scope_and_tags(plan: Plan, old: Memory) -> dict[str, str | list[str] | None]:
    """Return the header fields that a new note inherits from the one that it comes from."""
    scopes = scopes_of(plan.document(plan.host.path_of(old.ref)))
    return {"tags": list(old.tags) or None, **{f"scope_{name}": value for name, value in scopes.items()}}
