"""What each agent is given, and how much of that text a reader has checked."""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from reviewer.findings.proposal import Proposal
from reviewer.hosts.discovery import project_around
from reviewer.markdown.encoding import as_text
from reviewer.memory.model import Memory
from reviewer.project.locate import project_of
from reviewer.review.audit import Audit
from reviewer.review.open_stash import OpenStash, Part
from reviewer.text.visible import counted

if TYPE_CHECKING:
    from reviewer.audit.tally import Tally
    from reviewer.loads.load import Load

LABELS = {"start": "At the start", "on demand": "On demand", "never": "Never"}
_ON_DELIVERY = ("index_cut_off", "over_budget", "ignored_rule", "dead_import")


def project_unless_known(stash: Path, home: Path, here: Path) -> str | None:
    """Return the project that contains `here`, or None if the stash's own path already leads to that project."""
    project = project_around(here, home)
    return None if project_of(stash.resolve()) == project.resolve() else str(project)


class ClaimCounts(NamedTuple):
    """The number of claims in some text, and how many of them are wrong, due or unread."""

    claims: int = 0
    wrong: int = 0
    due: int = 0
    unread: int = 0

    def __str__(self) -> str:
        counts = [f"{count:,} {word}" for word, count in self._asdict().items() if count and word != "claims"]
        return ", ".join(counts) or ("all read" if self.claims else "")


class LoadedFile(NamedTuple):
    """One file as one agent gets it, with the verdicts on its claims."""

    load: "Load"
    verdicts: ClaimCounts | None  # of the lines that the agent gets. None for a file that this stash does not hold

    def record(self) -> dict[str, object]:
        counts = self.verdicts._asdict() if self.verdicts else dict.fromkeys(ClaimCounts._fields)
        return self.load.record() | counts

    @property
    def cut(self) -> str:
        """A label for a file over its limit: "cut at line 201", or "over" if the agent still gets all of it."""
        budget = self.load.budget
        if budget and budget.cut_lines:
            return f"cut at line {budget.cut_at_line:,}"
        return "over" if self.is_over else ""

    @property
    def is_over(self) -> bool:
        return bool(self.load.budget and self.load.budget.is_over)

    def bar(self, width: int) -> tuple[str, str]:
        """Return the used and the free part of a bar against the file's limit. Both are empty without a limit."""
        if self.load.budget is None:
            return "", ""
        used = width if self.is_over else min(max(round(self.load.budget.share * width), 1), width)
        return "█" * used, "░" * (width - used)


class LoadGroup(NamedTuple):
    """The files that one agent gets at the start, on demand, or never."""

    agent: str
    when: str
    files: list[LoadedFile]

    @property
    def tokens(self) -> int:
        return sum(file.load.tokens for file in self.files)

    @property
    def verdicts(self) -> ClaimCounts:
        known = [file.verdicts for file in self.files if file.verdicts]
        return ClaimCounts(*map(sum, zip(*known, strict=True)))

    def __str__(self) -> str:
        size, verdicts = f"{counted(self.tokens, 'token')} in {counted(len(self.files), 'file')}", self.verdicts
        return f"{size}; of {counted(verdicts.claims, 'claim')}, {verdicts}" if verdicts.claims else size


class Loads(Part):
    """Lists the files that each agent is given. Its methods read files, so keep them off a screen's thread."""

    def __init__(self, opened: OpenStash, audit: Audit) -> None:
        super().__init__(opened)
        self._audit = audit

    def groups(self) -> list[LoadGroup]:
        """Return each agent's files: those of every start, then those on demand, then those that it never gets."""
        from reviewer.loads.survey import survey

        tallies = self._audit.tallies()
        groups: dict[tuple[str, str], LoadGroup] = {}
        for load in survey(self._stash):
            verdicts = self._counts(load, tallies[load.ref]) if load.ref in tallies else None
            group = groups.setdefault((load.agent, load.when), LoadGroup(load.agent, load.when, []))
            group.files.append(LoadedFile(load, verdicts))
        return list(groups.values())

    def lines_of(self, memory: Memory) -> list[str]:
        """Return a file's lines as `cut_at_line` counts them."""
        return as_text(self._stash.source(memory)).split("\n")

    def proposal_for(self, ref: str) -> Proposal | None:
        """Return the first proposal on a file. One that gets more of its text to the agent is preferred."""
        proposals = sorted(self._queue.about(ref), key=Proposal.rank)
        on_delivery = [proposal for proposal in proposals if proposal.finding.category.check in _ON_DELIVERY]
        return next(iter(on_delivery or proposals), None)

    def _counts(self, load: "Load", tally: "Tally") -> ClaimCounts:
        """Count the claims of a file, without those on lines that the agent cuts off."""
        if not load.cut_lines:
            return ClaimCounts(tally.claims, tally.wrong, tally.due, tally.unread)
        given = [claim for claim in self._audit.claims(load.ref) if claim.line not in load.cut_lines]
        counts = Counter(claim.verdict for claim in given if not claim.kept)
        return ClaimCounts(len(given), counts["wrong"], counts["due"], counts["unread"])
