"""The one door to a stash, for both front ends and for programs. `docs/api.md` names what is stable."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Self

from reviewer.consolidate.queue import Queue
from reviewer.consolidate.resolve import Proposal, pair_key
from reviewer.consolidate.scan_report import ScanReport
from reviewer.errors import NeedsConfirmation, Refused, ReviewerError
from reviewer.ledger import actions, changes, history, undo
from reviewer.ledger.changes import Change
from reviewer.ledger.collection import Collection
from reviewer.ledger.commit import commit
from reviewer.ledger.history import Event
from reviewer.ledger.marks import DECISION, PIN
from reviewer.ledger.operations import Outcome
from reviewer.ledger.plan import Plan
from reviewer.memory.model import Memory, Problem
from reviewer.memory.states import State
from reviewer.progress import Report, silent
from reviewer.recall.filter import Filter
from reviewer.settings import Settings

if TYPE_CHECKING:
    from reviewer.checkup.doctor import Examination
    from reviewer.checkup.health import Health
    from reviewer.consolidate.decisions import Decisions
    from reviewer.recall.ask import Recall, Reply
    from reviewer.recall.diagnosis import Diagnosis
    from reviewer.recall.successors import Successors
    from reviewer.recall.views import View

Target = str | Memory  # a Memory is also a promise: the action is refused if its file has changed since


class Review:
    def __init__(
        self,
        stash: str | PathLike[str],
        settings: Settings | None = None,
        *,
        report: Report = silent,
        background: bool = False,
    ) -> None:
        """With `background`, the caller runs `refresh`, `follow_up` and `publish` itself, off its own thread."""
        self.collection = Collection(Path(stash), settings or Settings())
        self.queue = Queue(self.collection)
        self.report = report
        self.done: list[tuple[str, Outcome]] = []  # this sitting's operations, by kind
        self._background = background
        self._to_follow_up: set[str] = set()
        self._to_publish = False
        self._recall: Recall | None = None
        if not background:
            self.refresh()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @cached_property
    def decisions(self) -> "Decisions":
        from reviewer.consolidate.decisions import Decisions

        return Decisions(self.collection, self.queue, self.write)

    def close(self) -> None:
        self.publish()
        self.collection.close()

    def refresh(self) -> None:
        self.collection.refresh(progress=lambda done, total: self.report("Reading files", done, total))

    def notices(self) -> list[str]:
        """What the person should be told, such as a rolled-back operation. Each is returned once."""
        waiting = self.collection.ledger.notices
        return [waiting.pop(0) for _ in range(len(waiting))]

    def memories(self, query: str = "", as_of: float | None = None, known_at: float | None = None) -> list[Memory]:
        found = dict(self.collection.memories) if known_at is None else history.known_at(self.collection, known_at)
        if as_of is not None:
            found = history.true_at(self.collection, found, as_of)
        order = {state: position for position, state in enumerate(State)}
        return Filter(sorted(found.values(), key=lambda memory: (order[memory.state], memory.ref))).apply(query)

    def memory(self, target: Target) -> Memory:
        return self.collection.find(target) if isinstance(target, str) else target

    def body(self, target: Target) -> str:
        return self.collection.document(self.memory(target)).body

    def lock(self, *targets: Target, reason: str = "") -> Outcome:
        return self.write(actions.lock(self.collection, self._each(targets), reason))

    def unlock(self, *targets: Target, reason: str = "") -> Outcome:
        return self.write(actions.unlock(self.collection, self._each(targets), reason))

    def contradict(
        self, *targets: Target, by: Target | None = None, new: str = "", force: bool = False, reason: str = ""
    ) -> Outcome:
        return self.retire(State.CONTRADICTED, targets, by, new, force, reason)

    def supersede(
        self, *targets: Target, by: Target | None = None, new: str = "", force: bool = False, reason: str = ""
    ) -> Outcome:
        return self.retire(State.SUPERSEDED, targets, by, new, force, reason)

    def deprecate(self, *targets: Target, force: bool = False, reason: str = "") -> Outcome:
        return self.retire(State.DEPRECATED, targets, force=force, reason=reason)

    def archive(self, *targets: Target, force: bool = False, reason: str = "") -> Outcome:
        return self.retire(State.ARCHIVED, targets, force=force, reason=reason)

    def retire(
        self,
        state: State,
        targets: Sequence[Target],
        by: Target | None = None,
        new: str = "",
        force: bool = False,
        reason: str = "",
    ) -> Outcome:
        successor = None if by is None else self.memory(by)
        return self.write(actions.retire(self.collection, self._each(targets), state, successor, new, force, reason))

    def restore(self, *targets: Target, force: bool = False, reason: str = "") -> Outcome:
        return self.write(actions.restore(self.collection, self._each(targets), force, reason))

    def successors(self, old: list[Memory]) -> "Successors":
        """The memories that could replace these, the likeliest first."""
        from reviewer.recall.successors import likely_successors

        return likely_successors(self.collection, self.queue, old)

    def edit(self, target: Target, content: bytes, force: bool = False) -> Outcome:
        return self.write(actions.edit(self.collection, self.memory(target), content, force))

    def undo(self, operation: int | None = None) -> Outcome:
        return self.write(undo.undo(self.collection, operation))

    def redo(self) -> Outcome:
        return self.write(undo.redo(self.collection))

    def scan(self) -> ScanReport:
        from reviewer.consolidate.scan import scan

        if self.collection.read_only:
            raise Refused(f"A scan could not keep its proposals: {self.collection.read_only}. Review a copy.")
        return scan(self.collection, self.queue, self.report)

    def proposals(self) -> list[Proposal]:
        return list(self.queue.pending())

    def proposal(self, target: str | Proposal) -> Proposal:
        return self.queue.find(target) if isinstance(target, str) else target

    def accept(self, *targets: str | Proposal, lock: bool = False, force: bool = False) -> Outcome:
        return self.decisions.accept(self._proposals(targets), lock, force)

    def reject(
        self, *targets: str | Proposal, both_true: bool = False, force: bool = False, reason: str = ""
    ) -> Outcome:
        return self.decisions.reject(self._proposals(targets), both_true, reason, force)

    def both_true(self, a: Target, b: Target) -> Outcome:
        """For a pair that has no proposal to reject, such as two hot memories."""
        plan = actions.start(self.collection, "reject", "Both true:", pair := [self.memory(a), self.memory(b)])
        plan.set_mark(DECISION, pair_key(*pair), "both true")
        return self.write(plan)

    def rewrite(self, target: Target) -> Proposal:
        from reviewer.consolidate.requests import rewrite

        return rewrite(self.collection, self.queue, self.memory(target))

    def promote(self, target: Target) -> Proposal:
        from reviewer.consolidate.requests import promote

        return promote(self.collection, self.queue, self.memory(target))

    def fetch_host_proposals(self) -> None:
        from reviewer.consolidate import akm_queue

        try:
            akm_queue.fetch(self.collection, self.queue)
        except ReviewerError as error:
            self.collection.ledger.notices.append(str(error))

    def import_plan(self, file: Path) -> tuple[int, list[str]]:
        from reviewer.consolidate.akm_plan import import_plan

        return import_plan(self.collection, self.queue, file)

    def changes(self) -> list[Change]:
        return changes.list_changes(self.collection)

    def mark_seen(self, *seen: Change) -> Outcome:
        return self.write(changes.mark_seen(self.collection, seen))

    def revert(self, *unwanted: Change) -> Outcome:
        return self.write(changes.revert(self.collection, unwanted))

    def revert_to(self, ref: str, digest: str, force: bool = False) -> Outcome:
        return self.write(changes.revert_to(self.collection, ref, digest, force))

    def log(self, ref: str = "", limit: int = -1) -> list[Event]:
        if not ref:
            return history.log(self.collection, limit)
        return history.timeline(self.collection, ref) or history.timeline(self.collection, self.memory(ref).ref)

    def check(self) -> list[Problem]:
        from reviewer.checkup.check import problems

        return [*problems(self.collection, self.queue), *self._failing_pins()]

    def health(self) -> "Health":
        from reviewer.checkup.health import health

        return health(self.collection)

    def doctor(self, again: bool = False) -> "Examination":
        from reviewer.checkup.doctor import examine

        return examine(self.collection, self.report, again)

    def mend(self, *problems: Problem) -> Outcome:
        return self.write(actions.mend(self.collection, problems))

    def unshelve(self, ref: str) -> Outcome:
        return self.write(actions.unshelve(self.collection, ref))

    def ask(
        self,
        question: str,
        view: "View | None" = None,
        scope: Sequence[str] = (),
        as_of: float | None = None,
        known_at: float | None = None,
    ) -> "Reply":
        return self.recall().ask(question, view, scope, as_of, known_at)

    def answer(self, reply: "Reply") -> tuple["Reply", Iterator[str]]:
        """The rows as the model reorders them, and its answer, piece by piece."""
        from reviewer.recall.answer import answer

        return answer(self.collection, reply)

    def answer_warnings(self, answer: str, reply: "Reply") -> list[str]:
        from reviewer.recall.answer import warnings

        return warnings(answer, reply)

    def diagnose(self, reply: "Reply", expected: Target, answer: str | None = None) -> "Diagnosis":
        from reviewer.recall.diagnosis import diagnose

        return diagnose(self.recall(), reply, self.memory(expected), self.collection.settings.clock(), answer)

    def recall(self) -> "Recall":
        if self._recall is None:
            from reviewer.consolidate.embeddings import Embeddings
            from reviewer.recall.ask import Recall

            embeddings = Embeddings(self.collection.settings, self.collection.cache, self.report)
            self.collection.ledger.notices += filter(None, [embeddings.notice])
            self._recall = Recall(self.collection, self.queue, embeddings)
        return self._recall

    def pins(self) -> dict[str, str]:
        return self.collection.ledger.marks(PIN)

    def pin(self, question: str, expected: Target | None) -> Outcome:
        """`check` then asks this question, and wants that memory first. None takes the pin away."""
        plan = Plan(self.collection, "pin", f"{'Unpinned' if expected is None else 'Pinned'}: {question}")
        plan.set_mark(PIN, question, None if expected is None else self.memory(expected).ref)
        return self.write(plan)

    def forget(self, intent: str) -> tuple[list[Proposal], list[str]]:
        from reviewer.recall.forget import forget

        return forget(self.collection, self.queue, self.recall(), intent)

    def purge(self, ref: str, confirmation: str) -> Outcome:
        """Cannot be undone. It also takes a memory whose file is gone, but whose versions are still stored."""
        from reviewer.ledger.purge import purge

        ref = ref if history.timeline(self.collection, ref) else self.memory(ref).ref
        if confirmation != ref:
            raise NeedsConfirmation(f"Nothing was purged. To erase it for good, confirm with its full ref: {ref}")
        outcome = purge(self.collection, ref)
        self.queue.reset()
        self._recall, self._to_publish = None, True
        self.done.append(("purge", outcome))
        return outcome

    def write(self, plan: Plan) -> Outcome:
        refs = plan.refs()
        outcome = commit(plan)
        if outcome.operation:
            self.done.append((plan.kind, outcome))
            self._to_publish |= bool(outcome.changed)
            self._to_follow_up |= refs
        if not self._background:
            self.follow_up()
        return outcome

    def follow_up(self) -> None:
        """Rework the proposals that the latest operations overtook."""
        from reviewer.consolidate.rework import rework

        refs, self._to_follow_up = self._to_follow_up, set()
        try:
            if refs:
                rework(self.collection, self.queue, refs)
        except ReviewerError as error:
            self.collection.ledger.notices.append(f"Related proposals were not reworked; scan again. {error}")

    def publish(self) -> None:
        """Have the host reindex, once for all that was written since the last time."""
        waiting, self._to_publish = self._to_publish, False
        try:
            if waiting:
                self.collection.layout.publish()
        except ReviewerError as error:
            self.collection.ledger.notices.append(f"Your changes are written, but not indexed. {error}")

    def _each(self, targets: Sequence[Target]) -> list[Memory]:
        if not targets:
            raise Refused("Name at least one memory.")
        return list({memory.ref: memory for memory in map(self.memory, targets)}.values())

    def _proposals(self, targets: Sequence[str | Proposal]) -> list[Proposal]:
        if not targets:
            raise Refused("Name at least one proposal.")
        return list({proposal.id: proposal for proposal in map(self.proposal, targets)}.values())

    def _failing_pins(self) -> Iterator[Problem]:
        for question, ref in self.pins().items():
            if (expected := self.collection.memories.get(ref)) is None:
                yield Problem(
                    "pinned_question", ref, f"“{question}” should lead to it, but it is gone.", "ask", question
                )
                continue
            layer, message = self.diagnose(self.ask(question), expected)
            if layer != "none":
                yield Problem("pinned_question", ref, f"“{question}” fails in the {layer}. {message}", "ask", question)
