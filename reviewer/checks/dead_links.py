"""`[[links]]`, Markdown links and `mem:` references that lead nowhere."""

import posixpath
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from reviewer.analysis.context import ScanContext
from reviewer.findings import categories
from reviewer.findings.finding import Anchor, Finding, NoteQuote, Origin, identify
from reviewer.markdown.claims import Claim
from reviewer.markdown.links import Link, links_in
from reviewer.stash.freshness import format_commit
from reviewer.stash.link_targets import DeadLink, LinkTargets
from reviewer.stash.notes import Note
from reviewer.text.visible import counted


class _Found(NamedTuple):
    note: Note
    claim: Claim
    link: Link
    dead: DeadLink


def detect(context: ScanContext) -> Iterator[Finding]:
    stash, targets = context.stash, LinkTargets(context.stash, context.verifier.repository)
    notes = (note for note in context.notes if note.memory.current and not note.memory.outside)
    dead = [each for note in notes for each in context.guarded([note.ref], _dead_links, note, targets) or ()]
    faults = stash.host.faults(stash.memories) if dead else ()
    dead_index_lines = {fault.ref for fault in faults if fault.kind == "dead_index_line"}
    out_of_sight, groups = targets.out_of_sight(), defaultdict(list)
    for each in dead:
        if each.dead.target not in out_of_sight and not _is_named_by_host(each, dead_index_lines):
            groups[_fact(each.dead)].append(each)
    return map(_finding, groups.values())


def _dead_links(note: Note, targets: LinkTargets) -> list[_Found]:
    links = ((claim, link) for claim in note.claims for link in links_in(claim))
    return [_Found(note, claim, link, dead) for claim, link in links if (dead := targets.dead(note.memory, link))]


def _is_named_by_host(found: _Found, dead_index_lines: set[str]) -> bool:
    entry = found.note.entry_of(found.claim)
    return bool(entry and entry[0] in dead_index_lines and found.claim.start + found.link.span[1] <= entry[1])


def _fact(dead: DeadLink) -> tuple[object, ...]:
    """Files that one commit moved are one decision."""
    return (dead.commit,) if dead.now and dead.commit else (dead.target, dead.now)


def _finding(group: list[_Found]) -> Finding:
    by_claim = defaultdict(list)
    for each in group:
        by_claim[each.note.ref, each.claim].append(each)
    anchors = tuple(map(_anchor, by_claim.values()))
    dead, files = group[0].dead, len({each.dead.target for each in group})
    proof = f" ({format_commit(dead.commit)})" if dead.commit else ""
    if files > 1:
        subject = f"links to {counted(files, 'moved file')}"
        reason = f"Links lead to {files} files that have moved, such as {dead.target} to {dead.now}{proof}."
    else:
        subject = posixpath.basename(dead.target)
        moved = f". It {'is' if dead.sure else 'may be'} {dead.now} now" if dead.now else ""
        reason = f"It links to {dead.target}, which is not there{moved}{proof}."
    return Finding(
        identify(f"{dead.target} {dead.now}", anchors),
        categories.DEAD_LINK,
        Origin("dead-link"),
        anchors,
        reason,
        evidence=(*(NoteQuote(ref, claim.text, claim.line) for ref, claim in by_claim), *filter(None, [dead.commit])),
        unsure=not dead.sure,
        confidence=0.9 if dead.sure else 0.8,
        subject=subject,
        now=dead.now if files == 1 else "",
    )


def _anchor(in_one_claim: list[_Found]) -> Anchor:
    note, claim, _, _ = in_one_claim[0]
    targets = tuple(dict.fromkeys(each.link.target for each in in_one_claim))
    mends = {found.link.target: found.dead.new for found in in_one_claim if found.dead.new}
    return Anchor(note.ref, note.memory.text_hash, claim.text, values=targets, mends=tuple(mends.items()))
