"""`[[links]]`, Markdown links and `mem:` references that lead nowhere."""

import posixpath
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from reviewer.analysis.context import ScanContext
from reviewer.analysis.scope import mend_group_of
from reviewer.findings import categories
from reviewer.findings.finding import Anchor, Finding, NoteQuote, Origin, identify
from reviewer.markdown.claims import Claim
from reviewer.markdown.link_edits import led_on, without_dead_links
from reviewer.markdown.links import Link, is_said_to_be_missing, links_in
from reviewer.project.removal_phrases import is_a_log
from reviewer.stash.freshness import format_commit
from reviewer.stash.link_targets import DeadLink, LinkTargets
from reviewer.stash.notes import Note
from reviewer.text.visible import counted

_TARGETS_SHOWN = 3


class _Found(NamedTuple):
    note: Note
    claim: Claim
    link: Link
    dead: DeadLink

    @property
    def new(self) -> str:
        """What takes the target's place. A file that no link of this form can reach is named as code instead."""
        return self.dead.new or (f"`{self.dead.now}`" if self.dead.now else "")


def detect(context: ScanContext) -> Iterator[Finding]:
    stash, targets = context.stash, LinkTargets(context.stash, context.verifier.repository)
    notes = [note for note in context.notes if note.memory.current and not note.memory.outside]
    linking, all_found = context.screening.claims("links", notes, lambda claim: any(links_in(claim))), list[_Found]()
    for note in notes:
        all_found += context.guarded([note.ref], _dead_links, note, linking[note.ref], targets) or ()
    faults = stash.host.faults(stash.memories) if all_found else ()
    dead_index_lines = {fault.ref for fault in faults if fault.kind == "dead_index_line"}
    out_of_sight, rows = targets.out_of_sight(), defaultdict(list)
    for found in all_found:
        if found.dead not in out_of_sight and not _is_named_by_host(found, dead_index_lines):
            rows[mend_group_of(found.note.memory), _cause(found)].append(found)
    return map(_finding, rows.values())


def _dead_links(note: Note, claims: list[Claim], targets: LinkTargets) -> list[_Found]:
    links = ((claim, link) for claim in claims for link in links_in(claim))
    found = [_Found(note, claim, link, dead) for claim, link in links if (dead := targets.dead(note.memory, link))]
    # What a log once linked to is history, though a link that can be led on is still worth having.
    is_log = bool(found) and is_a_log(note.ref, note.body)
    return [one for one in found if one.new or not (is_log or is_said_to_be_missing(one.claim, one.link))]


def _is_named_by_host(found: _Found, dead_index_lines: set[str]) -> bool:
    entry = found.note.entry_of(found.claim)
    return bool(entry and entry[0] in dead_index_lines and found.claim.start + found.link.span[1] <= entry[1])


def _cause(found: _Found) -> tuple[object, ...]:
    """Return the key that groups dead links into rows: the commit that moved their files, or else their folder."""
    dead = found.dead
    if dead.now and dead.commit and dead.sure:
        return (dead.commit,)
    return posixpath.dirname(found.note.ref), bool(dead.now), dead.sure


def _finding(row: list[_Found]) -> Finding:
    by_claim = defaultdict(list)
    for found in row:
        by_claim[found.note.ref, found.claim].append(found)
    anchors = tuple(map(_anchor, by_claim.values()))
    dead, (subject, reason) = row[0].dead, _described(row)
    commits = dict.fromkeys(found.dead.commit for found in row if found.dead.commit)
    return Finding(
        identify(f"{dead.target} {dead.now}", anchors),
        categories.DEAD_LINK,
        Origin("dead-link"),
        anchors,
        reason,
        evidence=(*(NoteQuote(ref, claim.text, claim.line) for ref, claim in by_claim), *commits),
        unsure=not dead.sure,
        confidence=0.9 if dead.sure else 0.8,
        subject=subject,
        now=dead.now if len({found.dead.now for found in row}) == 1 else "",
    )


def _described(row: list[_Found]) -> tuple[str, str]:
    """Return a row's subject and its reason."""
    dead, targets = row[0].dead, list(dict.fromkeys(found.dead.target for found in row))
    is_one_commit = dead.commit and all(found.dead.commit == dead.commit for found in row)
    proof = f" ({format_commit(dead.commit)})" if dead.commit and is_one_commit else ""
    if len(targets) == 1:
        moved = f". It {'means' if dead.sure else 'may mean'} {dead.now}" if dead.now else ""
        return posixpath.basename(dead.target), f"It links to {dead.target}, which is not there{moved}{proof}."
    if dead.now:
        example = f"{dead.target}, which {'is' if dead.sure else 'may be'} {dead.now}"
        reason = f"Links miss {len(targets)} files that have another name or place, such as {example}{proof}."
        return f"links to {counted(len(targets), 'file')}", reason
    more = f" and {len(targets) - _TARGETS_SHOWN} more" * (len(targets) > _TARGETS_SHOWN)
    reason = f"Links lead to {', '.join(targets[:_TARGETS_SHOWN])}{more}, which are not there{proof}."
    return counted(len(row), "dead link"), reason


def _anchor(in_one_claim: list[_Found]) -> Anchor:
    note, claim, _, _ = in_one_claim[0]
    mends = {found.link.target: found.new for found in in_one_claim if found.new}
    dead = [found.link for found in in_one_claim]
    becomes = led_on(claim.text, dead, mends) if mends else without_dead_links(note.body, claim, dead)
    if becomes == "" and len(note.claims) == 1:
        becomes = claim.text
    return Anchor(
        note.ref,
        note.memory.text_hash,
        claim.text,
        values=tuple(dict.fromkeys(link.target for link in dead)),
        mends=tuple(mends.items()),
        becomes=becomes,
        fixed=becomes == claim.text,
    )
