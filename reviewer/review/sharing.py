"""Sharing decisions with a team through a committed file, and reporting problems to its CI."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from reviewer.findings.problem import Problem
from reviewer.ledger.operations import Outcome
from reviewer.review.open_stash import Part

if TYPE_CHECKING:
    from reviewer.review.places import PlacedProblem


class Sharing(Part):
    """Starts and stops sharing decisions through a committed file, and reports problems for CI."""

    def start(self) -> Outcome:
        """Write the shared file, or join and sort the one that is there. Later decisions follow by themselves."""
        from reviewer.sharing import switch

        sync = self._opened.shared
        self._opened.refresh()
        plan = switch.start(sync)
        if not sync.has_header():  # it is new, or was emptied
            sync.forget_agreement()
        return self._opened.write(plan)

    def stop(self) -> Outcome:
        """Delete the shared file. Its decisions stay in this machine's ledger."""
        from reviewer.sharing import switch

        self._opened.refresh()
        return self._opened.write(switch.stop(self._opened.shared))

    def placed(self, problems: Iterable[Problem]) -> "list[PlacedProblem]":
        """Return what `check` found, each with its file in the repository and its line."""
        from reviewer.review.places import placed_problems

        return list(placed_problems(self._stash, self._queue, problems))

    def problems(self, since: str | None, found: Iterable[Problem]) -> Iterator[Problem]:
        """Yield what `check` adds to `found`: a fault in the shared file, and the locks that it lost since a commit."""
        if self._opened.is_shared and (fault := self._opened.shared.fault()):
            yield Problem("shared_file", self._stash.host.shared_file, fault, "none")
        if since is not None:
            from reviewer.sharing.since import removed_since

            named = {problem.ref for problem in found if problem.kind == "broken_seal"}
            yield from (problem for problem in removed_since(self._stash, since) if problem.ref not in named)
