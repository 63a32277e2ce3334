"""Instruction files that are kept as copies of each other, one for each agent."""

import re
from collections.abc import Iterator
from pathlib import Path

from reviewer.hosts.host import body_of
from reviewer.markdown.diff import LineMatcher
from reviewer.project.git import git
from reviewer.project.objects import blobs_at, read_blobs

NAMES = ("CLAUDE.md", "AGENTS.md", "GEMINI.md", "copilot-instructions.md", ".cursorrules")

# A copy calls itself and its agent by their own names.
_OWN_NAME = re.compile(
    "|".join(map(re.escape, NAMES))
    + r"|\b(?:Claude(?: Code)?|(?:OpenAI )?Codex(?: CLI)?|Gemini(?: CLI)?|(?:GitHub )?Copilot)\b(?: \(\S+\.\w+/\w+\))?"
)
_VERSIONS = 50  # of each file, that are searched for one which both had

Content = tuple[str, ...]


def content_of(body: str) -> Content:
    """Return what a file says, line by line, whichever agent it is for."""
    return tuple(filter(None, map(_plain, body.split("\n"))))


def shared_part(one: Content, other: Content) -> float:
    """Return the share of lines that two files have in common, out of those of the longer one."""
    return len(set(one) & set(other)) / max(len(set(one)), len(set(other)), 1)


def lines_only_in(body: str, other: str) -> list[tuple[int, str]]:
    """Return the lines that the other body lacks, each with its row."""
    known = {"", *content_of(other)}
    return [(row, line) for row, line in enumerate(body.split("\n")) if _plain(line) not in known]


def last_in_common(one: Path, other: Path) -> Content | None:
    """Return the latest content that git has for both files, or None if they were never the same."""
    theirs = set(_versions(other))
    return next((content for content in _versions(one) if content in theirs), None) if theirs else None


def following(body: str, leader: str, keeps_own: bool) -> str:
    """Return a body with the changes of its mirror, `leader`. With `keeps_own`, lines are only added."""
    ours, theirs = body.rstrip("\n").split("\n"), leader.rstrip("\n").split("\n")
    known, merged = {"", *content_of(body)}, []
    matcher = LineMatcher(list(map(_plain, ours)), list(map(_plain, theirs)))
    for tag, our_start, our_end, their_start, their_end in matcher.get_opcodes():
        if tag == "equal" or keeps_own:
            merged += ours[our_start:our_end]
        added = theirs[their_start:their_end] if tag != "equal" else []
        if not keeps_own or not known.issuperset(map(_plain, added)):
            merged += added
    return "\n".join(merged) + "\n"


def _plain(line: str) -> str:
    return _OWN_NAME.sub("\0", line.strip())


def _versions(file: Path) -> Iterator[Content]:
    log = git(file.parent, "log", f"--max-count={_VERSIONS}", "--format=%H", "--", file.name) or b""
    blobs = blobs_at(file.parent, [(commit, f"./{file.name}") for commit in log.decode().split()])
    return (content_of(body_of(data)) for _, data in read_blobs(file.parent, blobs.values()))
