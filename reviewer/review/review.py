"""`Review`, the one door to a stash. Its own methods are the stable API of `docs/api.md`."""

from collections.abc import Sequence
from os import PathLike
from typing import TYPE_CHECKING

from reviewer.findings.problem import Problem
from reviewer.findings.proposal import Proposal
from reviewer.ledger.operations import Outcome
from reviewer.memory.model import Memory
from reviewer.memory.states import State
from reviewer.progress import Report, silent
from reviewer.review.agents import Agents
from reviewer.review.audit import Audit
from reviewer.review.code import Code
from reviewer.review.drafts import Drafts
from reviewer.review.findings import Findings
from reviewer.review.history import History
from reviewer.review.loads import Loads
from reviewer.review.locks import Locks
from reviewer.review.notes import Notes
from reviewer.review.open_stash import OpenStash, Target
from reviewer.review.purging import Purging
from reviewer.review.reading import Reading
from reviewer.review.reports import Reports
from reviewer.review.search import Search
from reviewer.review.sharing import Sharing
from reviewer.review.slimming import Slimming
from reviewer.scan.report import ScanReport
from reviewer.settings import Settings
from reviewer.stash.freshness import Freshness, StaleCitation
from reviewer.writes import actions, claims, undo

if TYPE_CHECKING:
    from reviewer.search.rows import Reply
    from reviewer.search.views import View


class Review(OpenStash):
    """An open stash. What only the front ends need is in its parts, such as `history` and `drafts`."""

    def __init__(
        self,
        stash: str | PathLike[str],
        settings: Settings | None = None,
        *,
        report: Report = silent,
        background: bool = False,
    ) -> None:
        super().__init__(stash, settings, report=report, background=background)
        self.agents = Agents(self)
        self.audit = Audit(self)
        self.code = Code(self)
        self.drafts = Drafts(self)
        self.findings = Findings(self)
        self.history = History(self)
        self.loads = Loads(self, self.audit)
        self.locks = Locks(self)
        self.notes = Notes(self)
        self.purging = Purging(self)
        self.reading = Reading(self)
        self.search = Search(self)
        self.sharing = Sharing(self)
        self.slimming = Slimming(self)
        self.reports = Reports(self, self.notes, self.findings, self.search)

    def memories(
        self, query: str = "", as_of: float | None = None, known_at: float | None = None, instructions: bool = False
    ) -> list[Memory]:
        return self.notes.listed(query, as_of, known_at, self.reading.bodies, instructions)

    def body(self, target: Target) -> str:
        return self.stash.document(self.memory(target)).body

    def lock(self, *targets: Target, reason: str = "") -> Outcome:
        return self.write(actions.lock(self.stash, self.named(targets), reason))

    def unlock(self, *targets: Target, reason: str = "") -> Outcome:
        return self.write(actions.unlock(self.stash, self.named(targets), reason))

    def lock_claim(self, target: Target, line: int, reason: str = "") -> Outcome:
        return self.write(claims.lock(self.stash, self.memory(target), line, reason))

    def unlock_claim(self, target: Target, line: int, reason: str = "") -> Outcome:
        return self.write(claims.unlock(self.stash, self.memory(target), line, reason))

    def contradict_claim(
        self, target: Target, line: int, by: Target | None = None, new: str = "", force: bool = False, reason: str = ""
    ) -> Outcome:
        successor = None if by is None else self.memory(by)
        return self.write(claims.contradict(self.stash, self.memory(target), line, successor, new, force, reason))

    def contradict(
        self, *targets: Target, by: Target | None = None, new: str = "", force: bool = False, reason: str = ""
    ) -> Outcome:
        return self.notes.retire(State.CONTRADICTED, targets, by, new, force, reason)

    def supersede(
        self, *targets: Target, by: Target | None = None, new: str = "", force: bool = False, reason: str = ""
    ) -> Outcome:
        return self.notes.retire(State.SUPERSEDED, targets, by, new, force, reason)

    def deprecate(self, *targets: Target, force: bool = False, reason: str = "") -> Outcome:
        return self.notes.retire(State.DEPRECATED, targets, force=force, reason=reason)

    def archive(self, *targets: Target, force: bool = False, reason: str = "") -> Outcome:
        return self.notes.retire(State.ARCHIVED, targets, force=force, reason=reason)

    def restore(self, *targets: Target, force: bool = False, reason: str = "") -> Outcome:
        return self.write(actions.restore(self.stash, self.named(targets), force, reason))

    def undo(self, operation: int | None = None) -> Outcome:
        return self.write(undo.undo(self.stash, operation))

    def redo(self) -> Outcome:
        return self.write(undo.redo(self.stash))

    def scan(self, budget: float | None = None) -> ScanReport:
        return self.findings.scan(budget)

    def proposals(self) -> list[Proposal]:
        return list(self.queue.pending())

    def accept(self, *targets: str | Proposal, lock: bool = False, force: bool = False) -> Outcome:
        return self.findings.decisions.accept(self.findings.named(targets), lock, force)

    def reject(
        self, *targets: str | Proposal, both_true: bool = False, force: bool = False, reason: str = ""
    ) -> Outcome:
        return self.findings.decisions.reject(self.findings.named(targets), both_true, reason, force)

    def check(self, strict: bool = False, since: str | None = None) -> list[Problem]:
        self.exchange_shared()  # after a run: what a pull brought meanwhile
        found = self.reports.check(strict, since)
        return [*self.sharing.problems(since, found), *found]

    def verify(self) -> list[StaleCitation]:
        return self.code.verify()

    def freshness(self, *targets: Target) -> dict[str, Freshness]:
        return self.code.freshness(*targets)

    def ask(
        self,
        question: str,
        view: "View | None" = None,
        scope: Sequence[str] = (),
        as_of: float | None = None,
        known_at: float | None = None,
    ) -> "Reply":
        return self.search.searcher().ask(question, view, scope, as_of, known_at)
