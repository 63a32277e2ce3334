"""Copy the notes of a stray store into the one that the agent reads. The stray folder is left as it is."""

import posixpath
from itertools import count
from pathlib import Path

from reviewer.errors import Stale
from reviewer.findings.case import Case
from reviewer.findings.proposal import Proposal
from reviewer.findings.remedies.remedy import Remedy, whole_memory, write_body
from reviewer.findings.state import CurrentState
from reviewer.hosts.host import body_of
from reviewer.hosts.index_entries import INDEX_NAME
from reviewer.loads.stray import digest_of_notes, notes_in
from reviewer.writes.plan import Plan

_BY_HAND = "This has to be done by hand. Accepting changes no file, and ends the warning."


class AdoptNotes(Remedy):
    """Copy a stray store's notes, and add its index lines to the index that the agent reads.

    The anchor's `values` are the stray folder, the path of that index, and a digest of the notes.
    """

    def resolve(self, case: Case, state: CurrentState) -> Proposal | None:
        if (memory := whole_memory(case.finding, state)) is None:
            return None
        has_index = any(case.finding.anchors[0].values[1:2])
        if not has_index:
            return Proposal(case, "keep", (memory,), cautions=(_BY_HAND,))
        return Proposal(case, "revise", (memory,), policy="Its notes are copied here. You can then delete that folder.")

    def add_to(self, plan: Plan, proposal: Proposal) -> None:
        if proposal.kind == "keep":
            return
        folder, index, digest = proposal.finding.anchors[0].values
        notes = notes_in(Path(folder))
        if digest_of_notes(notes) != digest:
            raise Stale(f"{proposal.finding.subject} has changed since the scan. Scan again.")
        lines = body_of(notes.pop(INDEX_NAME, b"")).splitlines()
        for path, data in notes.items():
            name = _copy(plan, posixpath.dirname(index), path, data)
            lines = [line.replace(f"({path})", f"({name})") for line in lines]
        _add_lines(plan, index, [line for line in lines if line.strip() and not line.startswith("#")])


def _copy(plan: Plan, folder: str, path: str, data: bytes) -> str:
    """Write a note under its own name, or under a numbered one if another note has that. Return the name."""
    stem, ending = posixpath.splitext(path)
    names = (path if number == 1 else f"{stem}-{number}{ending}" for number in count(1))
    name = next(name for name in names if plan.read(posixpath.join(folder, name)) in (None, data))
    if ref := plan.host.ref_of(posixpath.join(folder, name)):
        plan.write(plan.touch(ref), data)
    return name


def _add_lines(plan: Plan, index: str, lines: list[str]) -> None:
    """Add the stray index's lines. The host lists any note that they leave out."""
    ref, data = plan.host.ref_of(index), plan.read(index)
    body = body_of(data or b"").rstrip("\n")
    if added := [line for line in lines if line not in body.splitlines()]:
        if ref and data:
            write_body(plan, ref, "\n".join([body, *added]))
        else:
            plan.write(index, "\n".join([*added, ""]).encode())
