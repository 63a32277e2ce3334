"""What a person may ask for one whole note: reword it, cut what is to be forgotten, or copy it to `knowledge/`."""

import posixpath

from reviewer.errors import Refused
from reviewer.findings.case import Case
from reviewer.findings.categories import PROMOTION
from reviewer.findings.finding import REQUESTED, Finding, about
from reviewer.findings.proposal import Kind, Proposal
from reviewer.findings.remedies.remedy import NewBody, Remedy, whole_memory, write_body
from reviewer.findings.state import CurrentState
from reviewer.markdown.splice import with_fields
from reviewer.memory.model import Memory
from reviewer.memory.refs import link_to
from reviewer.memory.states import CAPTURE_KEY, LINK_KEYS, STATE_KEY
from reviewer.memory.summary import PROMOTED_KEY
from reviewer.stash.stash import Stash
from reviewer.writes.plan import Plan


class Rewrite(Remedy):
    """Write a model's rewording in place of a note's body."""

    kind: Kind = "rewrite"

    def resolve(self, case: Case, state: CurrentState) -> Proposal | None:
        memory = whole_memory(case.finding, state)
        return Proposal(case, self.kind, (memory,)) if memory and memory.current and not memory.hot else None

    def new_body(self, proposal: Proposal, stash: Stash) -> NewBody:
        from reviewer.text import guard

        memory, body = proposal.memories[0], proposal.case.body or ""
        meant_to_go = proposal.finding.anchors[0].own
        return NewBody(memory.ref, body, guard.flags([stash.document(memory).body], body, meant_to_go))

    def add_to(self, plan: Plan, proposal: Proposal) -> None:
        write_body(plan, proposal.refs[0], proposal.case.body or "")


class Forget(Rewrite):
    """Write a note's body without the claims that are to be forgotten."""

    kind = "revise"


class Promote(Remedy):
    """Copy a memory to `knowledge/`, without the fields that only a memory has."""

    def resolve(self, case: Case, state: CurrentState) -> Proposal | None:
        memory = whole_memory(case.finding, state)
        return Proposal(case, "promote", (memory,)) if memory and memory.current else None

    def add_to(self, plan: Plan, proposal: Proposal) -> None:
        memory = proposal.memories[0]
        path = promotion_path(memory)
        if plan.read(path) is not None:
            raise Refused(f"{path} is there already, and is not overwritten. Rename it, or edit it by hand.")
        document = plan.document(plan.host.path_of(memory.ref))
        fields: dict[str, str | list[str] | None] = dict.fromkeys(
            (STATE_KEY, CAPTURE_KEY, "inferenceProcessed", *LINK_KEYS.values())
        )
        expected = plan.host.header_for_new(memory.ref, memory.description)
        fields |= {key: value for key, value in expected.items() if not document.get(key)}
        if document.header.values.get("type") == "memory":
            fields["type"] = "knowledge"
        fields[PROMOTED_KEY] = link_to(memory.ref)
        plan.save(path, with_fields(document, fields))


def promotion_path(memory: Memory) -> str:
    return f"knowledge/{posixpath.basename(memory.ref)}.md"


def promotion_of(memory: Memory, pending: list[Proposal]) -> Finding:
    """Return the finding that promotes a memory. `pending` are the proposals about it."""
    for unstable, cause in (
        (not memory.current, f"is {memory.state}"),
        (memory.expires is not None, "has an expiry date"),
        (memory.seal == "broken", "has a broken lock"),
        (any(proposal.finding.relation == "conflict" for proposal in pending), "is in a pending conflict"),
    ):
        if unstable:
            raise Refused(f"{memory.ref} {cause}. Only a stable memory is promoted; settle that first.")
    return about([memory], PROMOTION, REQUESTED, f"You asked to copy it to {promotion_path(memory)}.", "promote")
