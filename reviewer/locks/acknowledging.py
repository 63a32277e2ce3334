"""Which problems stop a run. A person may acknowledge old ones, so that only new ones do."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from reviewer.errors import Refused
from reviewer.findings.finding import Finding
from reviewer.findings.problem import Problem
from reviewer.findings.queue import Queue
from reviewer.findings.state import ResolvedAnchor
from reviewer.ledger.marks import ACKNOWLEDGED, to_json
from reviewer.markdown.claims import flat
from reviewer.memory.digests import fingerprint
from reviewer.stash.stash import Stash
from reviewer.text.visible import counted
from reviewer.writes.plan import Plan

_ALWAYS_STOP = ("broken_seal", "secret", "hot_conflict", "old_value")
_WRONG_CLAIM = "wrong_claim"
_LINE_NUMBERS = re.compile(r"\b[Ll]ines? \d[\d, ]*")


class RunProblems(NamedTuple):
    """Problems, by what they mean for a run."""

    grave: list[Problem]  # a broken lock, a secret or a disputed locked fact, which cannot be acknowledged
    open: list[Problem]
    acknowledged: list[Problem]
    keys: dict[Problem, str]  # what stays the same while each problem does, whichever line it moves to

    @property
    def stopping(self) -> list[Problem]:
        return self.grave + self.open

    def require_clear(self) -> None:
        """Raise `Refused` if anything stops a run."""
        if not self.stopping:
            return
        noun = "new finding" if self.acknowledged and not self.grave else "finding"
        if self.grave:
            advice = "A broken lock, a secret or a disputed locked fact always stops a run."
        else:
            advice = "After `reviewer acknowledge`, only new findings stop a run."
        found = counted(len(self.stopping), noun)
        raise Refused(f"{found}, so nothing was run. Settle them, or pass --force. {advice}")

    def new_since(self, earlier: "RunProblems") -> list[Problem]:
        """Return the problems that stop a run, and that were not there earlier."""
        known = set(earlier.keys.values())
        return [problem for problem in self.stopping if self.keys[problem] not in known]


def sort_for_run(stash: Stash, queue: Queue, problems: Iterable[Problem]) -> RunProblems:
    """Sort problems into those that always stop a run, those that are open, and those that are acknowledged."""
    known, found = stash.ledger.mark_keys(ACKNOWLEDGED), RunProblems([], [], [], {})
    findings = {proposal.id: proposal.finding for proposal in queue.pending()}
    for problem in problems:
        finding = findings.get(problem.target) if problem.fix == "proposal" else None
        key = found.keys[problem] = _key_of(problem, finding)
        if problem.kind in _ALWAYS_STOP or (finding and _disputes_a_lock(stash, problem, finding)):
            found.grave.append(problem)
        else:
            (found.acknowledged if key in known else found.open).append(problem)
    return found


def acknowledge(stash: Stash, problems: RunProblems) -> Plan:
    """Plan to make these, and no others, the acknowledged problems. The grave ones are left out, and named."""
    known = problems.open + problems.acknowledged
    summary = f"Acknowledged {counted(len(known), 'finding')}" if known else "Cleared the acknowledged findings"
    plan, by_key = Plan(stash, "acknowledge", summary), {problems.keys[problem]: problem for problem in known}
    for key in stash.ledger.mark_keys(ACKNOWLEDGED) - by_key.keys():
        plan.set_mark(ACKNOWLEDGED, key, None)
    for key, problem in by_key.items():  # the words are for those who read the shared file
        about = to_json([problem.ref, f"{problem.kind}: {problem.message}"])
        plan.set_mark(ACKNOWLEDGED, key, plan.mark(ACKNOWLEDGED, key) or about)
    plan.notes += [f"This still stops a run: {problem.kind} in {problem.ref}." for problem in problems.grave]
    return plan


def _key_of(problem: Problem, finding: Finding | None) -> str:
    """Return an id for a problem that stays the same when its lines only move."""
    anchors = finding.anchors if finding and problem.kind != _WRONG_CLAIM else ()  # one of many in its finding
    if claims := [f"{anchor.ref} {flat(anchor.text)}" for anchor in anchors if anchor.text]:
        return fingerprint(problem.kind, *sorted(claims))
    detail = "" if problem.kind == "index_cut_off" else _LINE_NUMBERS.sub("", problem.message)
    return fingerprint(problem.kind, problem.ref, detail)


def _disputes_a_lock(stash: Stash, problem: Problem, finding: Finding) -> bool:
    if finding.relation != "conflict" and problem.kind != _WRONG_CLAIM:
        return False
    placed = (ResolvedAnchor(anchor, memory) for anchor in finding.anchors if (memory := stash.lookup(anchor.ref)))
    return any(side.locked for side in placed)
