"""Put a model's hunks in the place of a note's passages: those that the person takes, as one edit."""

import re
from collections.abc import Iterator
from itertools import islice

from reviewer.errors import Refused
from reviewer.findings.case import Case
from reviewer.findings.hunks import PlacedHunk
from reviewer.findings.proposal import Proposal
from reviewer.findings.remedies.remedy import NewBody, Remedy, write_body
from reviewer.findings.state import CurrentState
from reviewer.markdown.claims import flat
from reviewer.markdown.passages import with_passage
from reviewer.memory.model import Memory
from reviewer.stash.notes import claims_of
from reviewer.stash.stash import Stash
from reviewer.writes.plan import Plan


class Condense(Remedy):
    def resolve(self, case: Case, state: CurrentState) -> Proposal | None:
        finding = case.finding
        memory = state.stash.memories.get(finding.ref)
        if memory is None or memory.hot or not memory.current or finding.id in state.decided:
            return None
        return Proposal(case, "condense", (memory,)) if placed_hunks(state.stash, memory, case) else None

    def new_body(self, proposal: Proposal, stash: Stash) -> NewBody:
        memory = proposal.memories[0]
        body = stash.document(memory).body
        if (written := proposal.case.body) is not None:
            from reviewer.text import guard

            return NewBody(memory.ref, written, guard.flags([body], written))
        taken = _taken(stash, proposal)
        return NewBody(memory.ref, _applied(body, taken), [flag for placed in taken for flag in placed.flags])

    def add_to(self, plan: Plan, proposal: Proposal) -> None:
        memory, body = proposal.memories[0], proposal.case.body
        if body is None:
            if not (taken := _taken(plan.stash, proposal)):
                raise Refused("No hunk is taken. Take one, or reject the proposal.")
            body = _applied(plan.stash.document(memory).body, taken)
        write_body(plan, memory.ref, body)


def placed_hunks(stash: Stash, memory: Memory, case: Case) -> list[PlacedHunk]:
    """Return the hunks whose passage still stands, and holds no claim that was locked since."""
    document = stash.document(memory)
    claims = claims_of(document)
    sealed = [claim for claim in claims if flat(claim.text) in memory.sealed_claims]
    ends, placed = {claim.end for claim in claims}, []
    for number, hunk in enumerate(case.draft.hunks, 1):
        start = next(islice(_places(hunk.old, document.body), hunk.nth, None), None)
        if start is None or (end := start + len(hunk.old)) not in ends:
            continue
        if not any(start < claim.end and claim.start < end for claim in sealed):
            line = document.first_body_line + document.body.count("\n", 0, start)
            placed.append(PlacedHunk(number, hunk, start, line, number not in case.choice.left))
    return placed


def _places(text: str, body: str) -> Iterator[int]:
    return (found.start() for found in re.finditer(re.escape(text), body))


def _taken(stash: Stash, proposal: Proposal) -> list[PlacedHunk]:
    return [placed for placed in placed_hunks(stash, proposal.memories[0], proposal.case) if placed.taken]


def _applied(body: str, hunks: list[PlacedHunk]) -> str:
    for placed in sorted(hunks, key=lambda placed: -placed.start):
        body = with_passage(body, placed.start, placed.start + len(placed.hunk.old), placed.hunk.new)
    return body
