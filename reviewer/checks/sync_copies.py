"""The copies that a sync tool leaves beside a note when two machines have changed it."""

import re
from collections.abc import Iterator
from dataclasses import replace

from reviewer.analysis.context import ScanContext
from reviewer.findings import categories
from reviewer.findings.finding import Finding, NoteQuote, Origin, about
from reviewer.markdown.edits import with_lines_of
from reviewer.memory.model import Memory
from reviewer.stash.stash import Stash

# What Dropbox, Nextcloud, Obsidian Sync, Syncthing, ownCloud and Seafile add to the name.
_SUFFIX = re.compile(
    r" \([^()/]*(?:conflicted copy|SFConflict)[^()/]*\)(?: \(\d+\))?$"
    r"|\.sync-conflict-\d{8}-\d{6}(?:-\w+)?$|_conflict-\d{8}-\d{6}$",
    re.I,
)
_LINES_QUOTED = 5


def original_of(ref: str, stash: Stash) -> Memory | None:
    """Return the note that this one is a conflict copy of, if it is one."""
    original = _SUFFIX.sub("", ref)
    return stash.memories.get(original) if original != ref else None


def detect(context: ScanContext) -> Iterator[Finding]:
    for copy in context.memories:
        if copy.current and not copy.outside and (original := original_of(copy.ref, context.stash)):
            yield from filter(None, [context.guarded([copy.ref], _finding, context.stash, copy, original)])


def _finding(stash: Stash, copy: Memory, original: Memory) -> Finding:
    ours, theirs = stash.document(original), stash.document(copy)
    known, copied = set(ours.body.split("\n")), theirs.body.split("\n")
    added = [
        NoteQuote(copy.ref, line, number)
        for number, line in enumerate(copied, theirs.first_body_line)
        if line.strip() and line not in known
    ]
    # Where each has lines that the other lacks, one may have been meant to replace another.
    have_diverged = bool(added) and with_lines_of(ours.body, theirs.body).split() != theirs.body.split()
    has_own_header = theirs.header.values.get("description") not in (None, ours.header.values.get("description"))
    reason = f"A sync tool left {copy.ref} beside {original.ref}."
    if have_diverged:
        reason += " Each has lines that the other lacks, and all are kept."
    if has_own_header:
        reason += " The copy's description differs, and is not taken over."
    finding = about([copy, original], categories.SYNC_COPY, Origin("sync-copy"), reason, "sync copy")
    return replace(finding, evidence=tuple(added[:_LINES_QUOTED]), unsure=have_diverged or has_own_header)
