"""Bring two copies of a project's instructions back in step."""

from reviewer.findings.case import Case
from reviewer.findings.keys import claims_key, pair_key
from reviewer.findings.proposal import Proposal
from reviewer.findings.remedies.remedy import NewBody, Remedy, write_body
from reviewer.findings.state import CurrentState
from reviewer.loads.mirrors import following, lines_only_in
from reviewer.stash.stash import Stash
from reviewer.writes.plan import Plan


class Align(Remedy):
    """Copy the changes of one instruction file into its mirror.

    If both files were changed, each gets the other's new lines.
    """

    def resolve(self, case: Case, state: CurrentState) -> Proposal | None:
        memories = tuple(placed.memory for placed in state.placed(case.finding.anchors))
        if len(memories) < 2:
            return None
        one, other = (state.stash.document(memory).body for memory in memories)
        # A difference that the person has rejected stays rejected while both files get the same other edits.
        differing = sorted(line for _, line in (*lines_only_in(one, other), *lines_only_in(other, one)))
        key = claims_key("mirrors", min(memories), differing)
        if key in state.decided or pair_key(*memories) in state.decided:
            return None
        if leader := case.finding.successor:
            policy = f"{memories[0].ref} gets the changes of {leader}."
        else:
            policy = "Each gets the lines that only the other has. If one line was reworded, both wordings stay."
        return Proposal(case, "revise", memories, policy=policy, keys=(key,))

    def new_body(self, proposal: Proposal, stash: Stash) -> NewBody | None:
        """Return the outdated copy's new body, or None where both copies are rewritten."""
        if not proposal.finding.successor:
            return None
        outdated, leader = (stash.document(memory).body for memory in proposal.memories)
        if (body := proposal.case.body) is None:
            body = following(outdated, leader, keeps_own=False)
        return NewBody(proposal.refs[0], body, [])

    def add_to(self, plan: Plan, proposal: Proposal) -> None:
        if draft := self.new_body(proposal, plan.stash):
            write_body(plan, draft.ref, draft.body)
            return
        one, other = (plan.stash.document(memory).body for memory in proposal.memories)
        merged = following(one, other, keeps_own=True)
        write_body(plan, proposal.refs[0], merged)
        write_body(plan, proposal.refs[1], following(other, merged, keeps_own=False))
