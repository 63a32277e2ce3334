"""Merge a sync tool's conflict copy into the real note, which keeps its name."""

from reviewer.errors import Refused
from reviewer.findings.case import Case
from reviewer.findings.proposal import Proposal
from reviewer.findings.remedies.remedy import NewBody, Remedy, write_body
from reviewer.findings.state import CurrentState
from reviewer.markdown.edits import with_lines_of
from reviewer.memory.states import State
from reviewer.stash.stash import Stash
from reviewer.writes.plan import Plan


class MergeCopy(Remedy):
    def resolve(self, case: Case, state: CurrentState) -> Proposal | None:
        memories = [placed.memory for placed in state.placed(case.finding.anchors)]
        if len(memories) < 2 or case.finding.id in state.decided:
            return None
        copy, original = memories
        if not copy.current or copy.hot or copy.sealed_claims:
            return None
        # An index has no state, so its copy can only be deleted. Undo brings it back.
        is_index = copy.kind == "index"
        return Proposal(
            case,
            "merge",
            (copy, original),
            original,
            (copy,),
            f"{original.ref} keeps its name.",
            retirements=() if is_index else ((copy.ref, State.SUPERSEDED),),
            cautions=(f"{copy.ref} is deleted once its lines are in {original.ref}.",) * is_index,
        )

    def new_body(self, proposal: Proposal, stash: Stash) -> NewBody:
        copy, original = proposal.memories
        merged = with_lines_of(stash.document(original).body, stash.document(copy).body)
        return NewBody(original.ref, merged if proposal.case.body is None else proposal.case.body, [])

    def add_to(self, plan: Plan, proposal: Proposal) -> None:
        copy, original = proposal.memories
        body = self.new_body(proposal, plan.stash).body
        if body.split() != plan.stash.document(original).body.split():
            if original.hot:
                raise Refused(f"{original.ref} is locked, and its copy has lines of its own. Unlock it first.")
            write_body(plan, original.ref, body)
        if not proposal.retirements:
            plan.write(plan.host.path_of(copy.ref), None)
        super().add_to(plan, proposal)
