"""A few lines of the code that a claim cites. Only files that git tracks are read."""

import os
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from reviewer.markdown.claims import Claim
from reviewer.markdown.encoding import as_text
from reviewer.project.citations import citations_in
from reviewer.project.git import git
from reviewer.project.tree import is_code

_MOST = 3
_LINES_BEFORE, _LINES_SHOWN = 2, 7
_LARGEST_FILE = 2_000_000
_LINE_NUMBER = re.compile(r":(\d{1,7})")
_TEST_FILE = re.compile(r"(?:^|[^a-z])(?:test|spec)|Test")
_DEFINES = r"\b(?:def|fun|func|fn|function|class|interface|type|struct|enum|object|const|val|var|let)\s+"


class Excerpt(NamedTuple):
    path: str  # from the project's root
    line: int  # that is cited; 0 for the file as a whole
    first: int
    lines: list[str]


def excerpts_for(project: Path, claim: Claim, moved: Mapping[str, str]) -> list[Excerpt]:
    """Return the code around the places that a claim cites. `moved` says where a cited name is now."""
    found = (_excerpt(project, *place) for place in _places(project, claim, moved))
    return list(islice(filter(None, found), _MOST))


def _places(project: Path, claim: Claim, moved: Mapping[str, str]) -> Iterator[tuple[str, int]]:
    citations = citations_in(claim)
    names = (moved.get(citation.name, citation.name) for citation in citations if citation.kind == "symbol")
    symbols = list(dict.fromkeys(word for name in names for word in re.findall(r"[\w-]{3,}", name)[-1:]))[:_MOST]
    paths = [citation for citation in citations if citation.kind == "path" and not citation.owner]
    tracked = os.fsdecode(git(project, "ls-files", "-z") or b"").split("\0") if paths else []
    files: dict[str, int] = {}
    for citation in paths:
        name = moved.get(citation.name, citation.name).removeprefix("./")
        fitting = [name] if name in tracked else [path for path in tracked if path.endswith(f"/{name}")]
        number = _LINE_NUMBER.match(claim.text, citation.end - claim.start)
        if len(fitting) == 1:
            files.setdefault(fitting[0], int(number[1]) if number else 0)
    for path, line in files.items():
        uses = (use for symbol in symbols for use in _uses(project, symbol, path))
        yield (path, line) if line else next(uses, (path, 0))
    for symbol in () if files else symbols:
        yield from _uses(project, symbol, ".")[:1]


def _uses(project: Path, symbol: str, within: str) -> list[tuple[str, int]]:
    """Return the places of a symbol: where it is defined first, and tests after the code."""
    printed = git(project, "grep", "-nzIwF", "--no-color", "--no-textconv", "-e", symbol, "--", within) or b""
    rows = [row.split("\0", 2) for row in os.fsdecode(printed).split("\n")]
    code = [row for row in rows if len(row) == 3 and row[1].isdigit() and is_code(row[0])]
    definition = re.compile(_DEFINES + re.escape(symbol))

    def rank(row: list[str]) -> tuple[bool, bool]:
        return not definition.search(row[2][:300]), bool(_TEST_FILE.search(row[0]))

    return [(path, int(line)) for path, line, _ in sorted(code, key=rank)]


def _excerpt(project: Path, path: str, line: int) -> Excerpt | None:
    file = project / path
    with suppress(OSError):
        if file.resolve().is_relative_to(project.resolve()) and file.is_file() and file.stat().st_size < _LARGEST_FILE:
            lines = as_text(file.read_bytes()).split("\n")
            line = line if line <= len(lines) else 0
            first = max(1, line - _LINES_BEFORE)
            shown = lines[first - 1 : first - 1 + _LINES_SHOWN]
            return None if "\0" in "".join(shown) else Excerpt(path, line, first, shown)
    return None
