"""Make the person's correction again, where the claim that they took back has returned."""

from collections.abc import Iterator

from reviewer.findings.case import Case
from reviewer.findings.problem import Problem
from reviewer.findings.proposal import Edit, Proposal
from reviewer.findings.remedies.remedy import Remedy
from reviewer.findings.state import CurrentState, with_current_line
from reviewer.ledger.decisions import return_key
from reviewer.memory.states import State
from reviewer.stash.stash import Stash


class Returned(Remedy):
    def resolve(self, case: Case, state: CurrentState) -> Proposal | None:
        placed = next(iter(state.placed(case.finding.anchors)), None)
        if placed is None or not (placed.editable and placed.memory.current):
            return None
        anchor, memory = placed
        keys = (return_key(anchor.text),)
        if keys[0] in state.decided:
            return None
        is_whole_note = anchor.alone and placed.unchanged and memory.retirable
        if is_whole_note and not (anchor.becomes and case.finding.successor == memory.ref):
            heir = state.stash.memories.get(case.finding.successor)
            winner = heir if heir and heir.current and heir.scope == memory.scope and heir != memory else None
            memories, retirement = (memory, winner) if winner else (memory,), (memory.ref, State.CONTRADICTED)
            return Proposal(case, "contradict", memories, winner, (memory,), retirements=(retirement,), keys=keys)
        text = anchor.becomes or anchor.text[: anchor.link]
        return Proposal(case, "revise", (memory,), edits=(Edit(anchor, text),), keys=keys)

    def problems(self, proposal: Proposal, stash: Stash) -> Iterator[Problem]:
        finding = proposal.finding
        line = with_current_line(stash, finding.quotes[0]).line
        yield Problem(finding.category.check, finding.ref, f"Line {line}: {finding.reason}", "proposal", proposal.id)
