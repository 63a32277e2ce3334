"""Write a new body for one memory: a model's rewording, or the note less what is to be forgotten."""

from reviewer.findings.finding import Finding
from reviewer.findings.proposal import Kind, Proposal
from reviewer.findings.remedies.remedy import Draft, Remedy, whole_memory, write_body
from reviewer.findings.state import CurrentState
from reviewer.stash.stash import Stash
from reviewer.writes.plan import Plan


class Rewrite(Remedy):
    def __init__(self, kind: Kind) -> None:
        self._kind = kind

    def resolve(self, finding: Finding, present: CurrentState) -> Proposal | None:
        memory = whole_memory(finding, present)
        return Proposal(finding, self._kind, (memory,)) if memory and memory.current and not memory.hot else None

    def draft(self, proposal: Proposal, stash: Stash) -> Draft:
        from reviewer.text import guard

        memory, body = proposal.memories[0], proposal.finding.draft or ""
        meant_to_go = proposal.finding.anchors[0].own
        return Draft(memory.ref, body, guard.flags([stash.document(memory).body], body, meant_to_go))

    def add_to(self, plan: Plan, proposal: Proposal) -> None:
        write_body(plan, proposal.refs[0], proposal.finding.draft or "")
