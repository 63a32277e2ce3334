"""Reports on the whole stash."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from reviewer.errors import Refused
from reviewer.findings.problem import Problem
from reviewer.hosts.host import Fault
from reviewer.ledger.operations import Outcome
from reviewer.memory.states import State
from reviewer.review.findings import Findings
from reviewer.review.notes import Notes
from reviewer.review.open_stash import OpenStash, Part
from reviewer.review.search import Search
from reviewer.writes import actions

if TYPE_CHECKING:
    from reviewer.review.doctor import Examination
    from reviewer.review.health import Health


class Reports(Part):
    """Runs `check`, `health` and `doctor`, and fixes the problems that `check` finds."""

    def __init__(self, opened: OpenStash, notes: Notes, findings: Findings, search: Search) -> None:
        super().__init__(opened)
        self._notes = notes
        self._findings = findings
        self._search = search

    def check(self, strict: bool = False, since: str | None = None) -> list[Problem]:
        """Return the problems that fail the check, and with `strict` the warnings too.

        What was hot at the commit `since` counts as sealed.
        """
        from reviewer.locks.listing import locks_to_reread
        from reviewer.locks.since import broken_since
        from reviewer.review.check import problems

        self._opened.offer_repeats()
        self._queue.recheck_evidence()
        broken = [] if since is None else list(broken_since(self._stash, since))
        found = [*problems(self._stash, self._queue, self._opened.report), *self._failing_pins()]
        found += locks_to_reread(self._stash) if strict else ()
        named = {problem.ref for problem in found if problem.kind == "broken_seal"}
        found = [*(problem for problem in broken if problem.ref not in named), *found]
        self._opened.report("", 0, 0)
        return [problem for problem in found if not problem.warning] + [
            problem for problem in found if problem.warning and strict
        ]

    def health(self) -> "Health":
        from reviewer.review.health import health

        return health(self._stash)

    def doctor(self, again: bool = False) -> "Examination":
        from reviewer.review.doctor import examine

        return examine(self._stash, self._opened.report, again)

    def mend(self, *findings: Problem) -> Outcome:
        """Have the host mend these faults in its own files."""
        return self._opened.write(
            actions.mend(self._stash, [Fault(problem.kind, problem.ref, problem.message) for problem in findings])
        )

    def fix(self, problem: Problem, force: bool = False) -> Outcome:
        """Fix a problem that needs nothing more from the person: one whose fix is `host`, `archive` or `restore`."""
        if problem.fix == "host":
            return self.mend(problem)
        if problem.fix == "archive":
            return self._notes.retire(State.ARCHIVED, [problem.ref], force=force)
        return self._opened.write(actions.restore(self._stash, self._opened.named([problem.ref]), force, ""))

    def state_for_successor(self, problem: Problem) -> State:
        """Return the state that a problem's memory gets once a successor is picked."""
        return State.SUPERSEDED if self._opened.memory(problem.ref).state == State.SUPERSEDED else State.CONTRADICTED

    def dismiss_conflict(self, problem: Problem) -> Outcome:
        """Record that both sides of a conflict are true."""
        if not problem.kind.endswith("_conflict"):
            raise Refused("This finding is not a conflict between two memories.")
        if problem.fix == "proposal":
            return self._findings.decisions.reject(self._findings.named([problem.target]), True, "", False)
        return self._findings.both_true(problem.ref, self._stash.lookup(problem.target) or problem.target)

    def _failing_pins(self) -> Iterator[Problem]:
        for question, ref in self._search.pins().items():
            if (expected := self._stash.memories.get(ref)) is None:
                yield Problem(
                    "pinned_question", ref, f"“{question}” should lead to it, but it is gone.", "ask", question
                )
                continue
            found = self._search.diagnose(self._search.searcher().ask(question, None, (), None, None), expected)
            if found.layer != "none":
                message = f"“{question}” fails in the {found.place}. {found.message}"
                yield Problem("pinned_question", ref, message, "ask", question)
