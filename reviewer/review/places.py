"""Where each of `check`'s problems stands, for tools that annotate a file."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from reviewer.findings.finding import Finding
from reviewer.findings.problem import Problem
from reviewer.findings.queue import Queue
from reviewer.findings.state import with_current_line
from reviewer.locks.acknowledging import sort_for_run
from reviewer.markdown.encoding import as_text
from reviewer.project.git import repository_of
from reviewer.stash.changes import Change, broken_seals, diff_of
from reviewer.stash.stash import Stash
from reviewer.text.secrets import masked

_LEADING_LINE = re.compile(r"Lines? (\d+)")
_ALIKE = 60  # of 100, by their characters


class PlacedProblem(NamedTuple):
    """A problem of `check`, with the file and line that it is about."""

    kind: str
    message: str  # with secrets masked, since a build's log is read by many
    warning: bool
    path: str  # from the root of the repository, or without one from that of the stash
    line: int  # 1 where it is about the whole file
    key: str  # stays the same while the problem does, whichever line it moves to


def placed_problems(stash: Stash, queue: Queue, problems: Iterable[Problem]) -> Iterator[PlacedProblem]:
    problems = list(problems)
    keys = sort_for_run(stash, queue, problems).keys
    findings = {proposal.id: proposal.finding for proposal in queue.pending()}
    broken = {change.ref: change for change in broken_seals(stash)}
    root = repository_of(stash.folder.root) or stash.folder.root
    for problem in problems:
        file = _file_of(stash, problem.ref)
        top = root if file.is_relative_to(root) else repository_of(file.parent) or file.parent
        if problem.kind == "broken_seal" and problem.ref in broken:
            line = _changed_line(stash, broken[problem.ref])
        else:
            line = _line_of(stash, problem, findings.get(problem.target))
        path = file.relative_to(top).as_posix()
        yield PlacedProblem(problem.kind, masked(problem.message), problem.warning, path, line, keys[problem])


def _file_of(stash: Stash, ref: str) -> Path:
    if ref == stash.host.shared_file:
        return (stash.folder.root / ref).resolve()
    memory = stash.lookup(ref)
    return stash.file_of(memory) if memory else stash.folder.root / stash.host.path_of(ref)


def _changed_line(stash: Stash, change: Change) -> int:
    """Return the line that is most like the lost claim, or the first that differs from the locked version."""
    from rapidfuzz import fuzz, process

    _, before, after = diff_of(stash, change)
    lines = as_text(after).split("\n")
    if change.claims:
        match = process.extractOne(change.claims[0].text, lines, scorer=fuzz.ratio, score_cutoff=_ALIKE)
        return match[2] + 1 if match else 1
    pairs = enumerate(zip(as_text(before).split("\n"), lines, strict=False), 1)
    return next((number for number, (old, new) in pairs if old != new), 1)


def _line_of(stash: Stash, problem: Problem, finding: Finding | None) -> int:
    if told := _LEADING_LINE.match(problem.message):
        return max(1, int(told[1]))
    quotes = (quote for quote in (finding.quotes if finding else ()) if quote.ref == problem.ref)
    return next((with_current_line(stash, quote).line for quote in quotes), 0) or 1
