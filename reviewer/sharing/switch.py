"""Starting and stopping to share. Each is an operation that can be undone."""

import os
from collections import Counter
from collections.abc import Iterator

from reviewer.errors import Refused
from reviewer.ledger import shared_file
from reviewer.ledger.shared_file import parse
from reviewer.markdown.encoding import newline_of
from reviewer.project.git import git, repository_of
from reviewer.sharing.sync import Sync
from reviewer.stash.run_lock import is_run_on
from reviewer.text.visible import counted
from reviewer.writes.plan import Plan

_MERGE_RULE = f"/{shared_file.NAME} merge=union".encode()  # git then keeps the new lines of both sides
_NOUNS = {
    shared_file.LOCK: "lock",
    shared_file.NOTE_LOCK: "lock",
    shared_file.REJECTED: "rejection",
    shared_file.BOTH_TRUE: "rejection",
    shared_file.CORRECTION: "correction",
    shared_file.PIN: "pin",
    shared_file.VERDICT: "verdict",
    shared_file.ACKNOWLEDGED: "acknowledgement",
}


def start(sync: Sync) -> Plan:
    """Plan to write the file, or to join and sort the one that is there."""
    plan = _plan(sync, "share")
    old = plan.read(sync.path)
    if damage := parse(old or b"").damage:
        raise Refused(f"{sync.path}: {damage} Nothing was written.")
    new, withheld = sync.whole_file(old)
    plan.write(sync.path, new)
    if attributes := _attributes_path(sync):
        rules = plan.read(attributes) or b""
        newline = newline_of(rules.decode("latin-1")).encode()
        if _MERGE_RULE not in rules.splitlines():
            plan.write(attributes, rules + newline * (rules[-1:] not in b"\n") + _MERGE_RULE + newline)
    if sync.stash.is_instructions_alone:  # the stash is our own folder, in which git ignores all else
        plan.write(".gitignore", f"*\n!{shared_file.NAME}\n!.gitattributes\n".encode())
    joined = "Joined both sides of the conflict, and shared" if parse(old or b"").conflict else "Shared"
    plan.summary = f"{joined} {_counted(new)}"
    if withheld:
        cause = "a secret, a path of this machine, or a note that git ignores"
        plan.notes.append(f"Not shared, because of {cause}: {counted(withheld, 'decision')}.")
    plan.notes += _advice(sync, is_new=old is None)
    return plan


def stop(sync: Sync) -> Plan:
    """Plan to delete the file. All that it held stays in the ledger."""
    plan = _plan(sync, "unshare")
    plan.summary = "Stopped sharing"
    if (old := plan.read(sync.path)) is None:
        return plan
    if damage := parse(old).damage:
        raise Refused(f"{sync.path}: {damage} Nothing was deleted.")
    plan.write(sync.path, None)
    if (attributes := _attributes_path(sync)) and (rules := plan.read(attributes)):
        kept = (line for line in rules.splitlines(keepends=True) if line.strip() != _MERGE_RULE)
        plan.write(attributes, b"".join(kept) or None)
    plan.notes.append("Every decision still holds here. Once you commit this, a new clone starts with none.")
    return plan


def _plan(sync: Sync, kind: str) -> Plan:
    if is_run_on(sync.stash.state_folder):
        raise Refused("`reviewer run` is holding this stash, and its shared decisions. Try again once it has ended.")
    return Plan(sync.stash, kind)


def _attributes_path(sync: Sync) -> str:
    """Return the `.gitattributes` beside the shared file, or "" if that file lies outside the stash."""
    return "" if sync.path.startswith("../") else sync.path.removesuffix(shared_file.NAME) + ".gitattributes"


def _counted(data: bytes) -> str:
    counts = Counter(_NOUNS.get(record.kind) for record in parse(data).decisions.values())
    parts = [counted(counts[noun], noun) for noun in dict.fromkeys(_NOUNS.values()) if counts[noun]]
    return ", ".join(parts) or "no decision yet"


def _advice(sync: Sync, is_new: bool) -> Iterator[str]:
    place = sync.stash.folder.locate(sync.path)
    if repository_of(place.parent) is None:
        yield "This folder is in no git repository, so the file reaches others only if you copy it with the notes."
    elif not sync.stash.is_instructions_alone and (
        rule := git(place.parent, "--no-literal-pathspecs", "check-ignore", "--verbose", "--", place.name)
    ):
        where = os.fsdecode(rule).partition("\t")[0]
        if ":!" not in where:
            yield f"git ignores the file, because of {where}. Change that rule, or use `git add --force`."
    elif is_new:
        yield "Commit it. From now on each decision is written there as you make it."
