"""`check --format`: the problems as GitHub's annotations, or as SARIF."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

from reviewer import __version__
from reviewer.cli.output import emit, say, warn
from reviewer.errors import cause_of
from reviewer.text.visible import counted, one_line

if TYPE_CHECKING:
    from reviewer.review.places import PlacedProblem

FOR_TOOLS = ("github", "sarif")
FORMATS = ("text", "json", *FOR_TOOLS)

_MOST_RESULTS = 25_000  # GitHub refuses a run with more
_MOST_SUMMARY_BYTES = 900_000  # and a step's summary of over 1 MiB
_HELP = "Open the memory folder with `reviewer`. The Check tab leads to the fix, and can reject a finding."
_RULES = {
    "broken_seal": "Text that a person locked has changed",
    "stale_lock": "The evidence for a locked claim has changed",
    "unseen_changes": "A note has changed since it was last reviewed",
    "lock_removed": "Someone else has removed a lock",
    "shared_file": "The file of shared decisions is in conflict, or damaged",
    "pending_conflict": "Two claims contradict each other",
    "hot_conflict": "A locked claim is contradicted",
    "wrong_claim": "A reader found a claim wrong",
    "spent_note": "A reader found that no agent needs a note",
    "returned_claim": "A claim that a person corrected is back",
    "old_value": "A claim gives the old value of a locked fact",
    "stale_citation": "A note cites code that has moved, changed or gone",
    "dead_link": "A link leads nowhere",
    "relative_date": "A date's meaning drifts as time passes",
    "secret": "A note holds a password, key or token",
    "hidden_instruction": "A note holds text that a person would not see",
    "merge_markers": "A note holds an unfinished merge",
    "sync_copy": "A sync tool left a second copy of a note",
    "unreadable": "A note cannot be read",
    "expired": "A note has expired, and is still in use",
    "dangling_link": "A note's successor is not there",
    "cyclic_link": "A note's successors lead back to it",
    "retired_chain_end": "A note's last successor is retired too",
    "pinned_question": "A pinned question no longer leads to its note",
    "dead_index_line": "The index lists a note that is gone or retired",
    "index_cut_off": "The agent is not given the whole index",
    "index_disagrees": "The index and a note disagree",
    "misread_by_host": "The agent's host misreads a note's header",
    "orphan": "The index does not list a note",
    "over_budget": "A file is longer than its host loads",
}


def print_problems(style: str, problems: Sequence["PlacedProblem"], strict: bool) -> None:
    """Print in the format `github` or `sarif`. A problem is an error where it fails the check."""
    if strict:
        problems = [problem._replace(warning=False) for problem in problems]
    problems = sorted(problems, key=lambda problem: problem.warning)
    if style == "sarif":
        emit(_sarif(problems[:_MOST_RESULTS]))
        if len(problems) > _MOST_RESULTS:
            warn(f"Only the first {_MOST_RESULTS:,} of {len(problems):,} are listed, which is all that GitHub takes.")
        return
    say([*map(_annotation, problems), _total(problems)])
    if summary := os.environ.get("GITHUB_STEP_SUMMARY"):
        _append_summary(summary, problems)


def _level(problem: "PlacedProblem") -> str:
    return "warning" if problem.warning else "error"


def _total(problems: Sequence["PlacedProblem"]) -> str:
    counts = [counted(count, level) for level, count in Counter(map(_level, problems)).items()]
    return f"{' and '.join(counts)}." if counts else "All clear."


def _annotation(problem: "PlacedProblem") -> str:
    properties = {"file": problem.path, "line": str(problem.line), "title": f"reviewer: {problem.kind}"}
    escaped = (f"{name}={_escaped(text).replace(':', '%3A').replace(',', '%2C')}" for name, text in properties.items())
    return f"::{_level(problem)} {','.join(escaped)}::{_escaped(problem.message)}"


def _escaped(text: str) -> str:
    return text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A")


def _append_summary(path: str, problems: Sequence["PlacedProblem"]) -> None:
    """List all problems on the job's page, since a step shows only ten annotations of each level."""
    try:
        with open(path, "a", encoding="utf-8", errors="backslashreplace") as file:
            file.write(f"### reviewer check\n\n{_total(problems)}\n\n{''.join(_summary_lines(problems))}\n")
    except OSError as error:
        warn(f"reviewer: the step's summary was not written to {path}: {cause_of(error)}.")


def _summary_lines(problems: Sequence["PlacedProblem"]) -> Iterator[str]:
    size = 0
    for index, problem in enumerate(problems):
        text = one_line(f"{problem.path}:{problem.line}: {_level(problem)}: {problem.kind}: {problem.message}")
        size += len(text.encode(errors="backslashreplace")) + 5
        if size > _MOST_SUMMARY_BYTES:
            yield f"\nThe log lists {len(problems) - index:,} more.\n"
            return
        yield f"    {text}\n"  # indented, it is code, and no note's text becomes markup


def _sarif(problems: Sequence["PlacedProblem"]) -> dict[str, Any]:
    kinds = sorted({problem.kind for problem in problems})
    seen: Counter[tuple[str, str]] = Counter()
    results = []
    for problem in problems:
        seen[problem.path, problem.key] += 1
        place = {
            "artifactLocation": {"uri": quote(os.fsencode(problem.path)), "uriBaseId": "%SRCROOT%"},
            "region": {"startLine": problem.line},
        }
        results.append(
            {
                "ruleId": problem.kind,
                "ruleIndex": kinds.index(problem.kind),
                "level": _level(problem),
                "message": {"text": _without_links(problem.message)},
                "locations": [{"physicalLocation": place}],
                "partialFingerprints": {"primaryLocationLineHash": f"{problem.key}:{seen[problem.path, problem.key]}"},
            }
        )
    driver = {"name": "reviewer", "version": __version__, "rules": list(map(_rule, kinds))}
    return {
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{"tool": {"driver": driver}, "results": results}],
    }


def _rule(kind: str) -> dict[str, Any]:
    what = _RULES.get(kind) or kind.replace("_", " ").capitalize()
    return {
        "id": kind,
        "shortDescription": {"text": what},
        "fullDescription": {"text": f"{what}. This was found in an AI agent's memory."},
        "help": {"text": _HELP},
    }


def _without_links(text: str) -> str:
    """Escape the brackets of a message, since SARIF reads `[words](target)` as a link."""
    return text.replace("\\", "\\\\").replace("[", "\\[").replace("]", "\\]") if "](" in text else text
