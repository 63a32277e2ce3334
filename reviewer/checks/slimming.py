"""Find files that can be made smaller: an index over its limit, one with long lines, or promoted chat."""

from collections.abc import Iterator

from reviewer.analysis.context import ScanContext
from reviewer.findings import categories
from reviewer.findings.categories import Category
from reviewer.findings.finding import Anchor, Finding, Origin, identify
from reviewer.hosts.promoted import promoted_chat
from reviewer.stash.notes import Note
from reviewer.stash.stash import Stash
from reviewer.writes import indexes


def detect(context: ScanContext) -> Iterator[Finding]:
    stash = context.stash
    for memory in indexes.indexes_over_limit(stash):
        yield _finding(categories.INDEX_TOO_LONG, memory.ref, unsure=False)
    for note in context.notes:
        if note.memory.in_stash and stash.host.is_loaded_at_start(note.memory):
            yield from context.guarded([note.ref], _in_start_file, stash, note) or ()


def _in_start_file(stash: Stash, note: Note) -> list[Finding]:
    found = {
        categories.LONG_INDEX_LINES: bool(indexes.long_lines(stash, note.memory, note.body)),
        categories.PROMOTED_CHAT: bool(promoted_chat(note.body)),
    }
    return [_finding(category, note.ref, unsure=True) for category, is_found in found.items() if is_found]


def _finding(category: Category, ref: str, unsure: bool) -> Finding:
    """Return a finding with no reason yet: its remedy words that, from the file as it then is."""
    anchors = (Anchor(ref),)
    return Finding(identify(category.name, anchors), category, Origin(category.name), anchors, "", unsure=unsure)
