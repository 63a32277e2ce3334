"""Instruction files that were copies of each other, and now tell their agents different things."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations
from pathlib import Path

from reviewer.analysis.context import ScanContext
from reviewer.findings import categories
from reviewer.findings.finding import Finding, NoteQuote, Origin, about
from reviewer.loads import mirrors
from reviewer.memory.model import Memory
from reviewer.stash.stash import Stash
from reviewer.text.visible import counted

_FEWEST_LINES = 4
_STILL_ALIKE = 0.5  # of their lines. With less in common, they have been parted on purpose
_LINES_QUOTED = 5


def detect(context: ScanContext) -> Iterator[Finding]:
    stash, by_folder = context.stash, defaultdict[Path, list[Memory]](list)
    for memory in context.memories:
        if memory.kind in ("instructions", "main") and memory.digest and memory.current:
            file = stash.file_of(memory)
            if file.name in mirrors.NAMES:
                folder = file.parent.parent if file.parent.name in (".claude", ".github") else file.parent
                by_folder[folder].append(memory)
    for memories in by_folder.values():
        for one, other in combinations(memories, 2):
            yield from filter(None, [context.guarded([one.ref, other.ref], _finding, stash, one, other)])


def _finding(stash: Stash, one: Memory, other: Memory) -> Finding | None:
    contents = {memory: mirrors.content_of(stash.document(memory).body) for memory in (one, other)}
    shared = mirrors.shared_part(contents[one], contents[other])
    if not _STILL_ALIKE <= shared < 1 or min(map(len, contents.values())) < _FEWEST_LINES:
        return None
    base = mirrors.last_in_common(stash.file_of(one), stash.file_of(other))
    if base is None:
        return None
    if contents[other] == base:
        one, other = other, one
    quotes = [*_only_in(stash, other, one), *_only_in(stash, one, other)]
    names = [stash.file_of(memory).name for memory in (one, other)]
    changed = f"Only {names[1]} has been changed" if contents[one] == base else "Both have been changed"
    reason = f"{' and '.join(names)} were copies, and now differ in {counted(len(quotes), 'line')}. {changed} since."
    return replace(
        about([one, other], categories.MIRRORS, Origin("mirrors"), reason, "mirrors"),
        evidence=tuple(quotes[:_LINES_QUOTED]),
        unsure=True,
        subject=f"{counted(len(quotes), 'differing line')}",
        successor=other.ref if contents[one] == base else "",
    )


def _only_in(stash: Stash, memory: Memory, other: Memory) -> list[NoteQuote]:
    document = stash.document(memory)
    lines = mirrors.lines_only_in(document.body, stash.document(other).body)
    return [NoteQuote(memory.ref, text, document.first_body_line + row) for row, text in lines]
