"""Make an index smaller with no model and nothing lost: shorten its long lines, and bring it under its limit."""

import posixpath
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from reviewer.errors import Refused
from reviewer.hosts.budget import Budget
from reviewer.hosts.host import body_of
from reviewer.hosts.index_entries import LONGEST_HOOK, entries_in, is_row
from reviewer.markdown.claims import flat
from reviewer.markdown.structure import structure_of
from reviewer.memory.model import Memory
from reviewer.stash.stash import Stash
from reviewer.writes.moving import add_moves_to_fit, relinked
from reviewer.writes.plan import Plan

_PARAGRAPH_HOOK = 300  # characters after an entry's link, from which it counts as a paragraph
_SHORTEST_HOOK = 40
_ROOM = 0.9  # of the limit, so that the agent's next lines are loaded too
_SPAN_OR_BREAK = re.compile(
    r"`[^`]*`|\*\*.+?\*\*|~~.+?~~|\"[^\"]*\"|“[^”]*”"
    r"|(?P<opens>[(\[{])|(?P<closes>[)\]}])"
    r"|(?P<clause>(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)[.;:] |[。；]| [—–·→] )|(?P<word>,? )"
)


class LongLine(NamedTuple):
    """An index entry that has grown into a paragraph, with the short hook that could replace it."""

    start: int  # of its hook, in the body
    end: int
    hook: str
    short: str
    note: Memory  # that it lists


def long_lines(stash: Stash, index: Memory, body: str) -> list[LongLine]:
    """Return the entries that have grown into paragraphs, and whose notes can take their text."""
    structure, found = structure_of(body), []
    for block in structure.blocks if not index.hot else ():
        text = body[block.start : block.end]
        if (
            block.kind != "item"
            or len(text) <= _PARAGRAPH_HOOK
            or "<!--" in text
            or structure.hidden_around(block.start)
        ):
            continue
        entries = [entry for line in text.split("\n") for entry in entries_in(line)]
        first_line = text.partition("\n")[0]
        if len(entries) != 1 or not entries_in(first_line) or is_row(first_line):
            continue
        hook = text[entries[0].hook_start :].strip()
        ref = posixpath.normpath(posixpath.join(posixpath.dirname(index.ref), entries[0].link.target))
        note = stash.memories.get(ref)
        if note is None or not note.current or note.kind != "note" or note.hot:
            continue
        is_locked = any(claim in flat(text) for claim in index.sealed_claims)
        if len(flat(hook)) > _PARAGRAPH_HOOK and not is_locked:
            start = block.start + text.index(hook, entries[0].hook_start)
            if short := _beginning(flat(hook)):
                found.append(LongLine(start, start + len(hook), flat(hook), short, note))
    return found


def add_shortening(plan: Plan, ref: str) -> None:
    """Cut each long entry down to its beginning, and add its whole text to the note, unless that has it already."""
    index, body = plan.memory(ref), plan.document(plan.host.path_of(ref)).body
    lines = long_lines(plan.stash, index, body) if index else []
    plan.set_body(ref, shortened(body, lines))
    for line in lines:
        document = plan.document(plan.host.path_of(line.note.ref))
        if not any(line.hook in flat(text) for text in (document.body, document.scalar("description"))):
            hook = relinked(line.hook, posixpath.dirname(ref), posixpath.dirname(line.note.ref))
            plan.set_body(line.note.ref, _with_summary(document.body, hook))


def shortened(body: str, lines: list[LongLine]) -> str:
    for line in reversed(lines):
        body = body[: line.start] + line.short + body[line.end :]
    return body


def excess(stash: Stash, ref: str, data: bytes) -> Budget | None:
    """Return how an index measures, if it is over the host's limit or the person's own `index_lines`."""
    budget = stash.host.index_budget(stash.host.path_of(ref), data)
    if budget is None or budget.is_over:
        return budget
    lines, most = _lines_in(data), stash.settings.index_lines
    return Budget(budget.path, f"{lines} of {most} lines", True) if 0 < most < lines else None


def indexes_over_limit(stash: Stash) -> Iterator[Memory]:
    for memory in list(stash.memories.values()):
        with suppress(Refused):
            if memory.kind != "note" and memory.digest and excess(stash, memory.ref, stash.source(memory)):
                yield memory


def add_fitting(plan: Plan, ref: str) -> None:
    """Bring an index under its limit. Shorten long entries if that lets more be loaded, and then move text out."""
    stash, path = plan.stash, plan.host.path_of(ref)

    def has_room(data: bytes) -> bool:
        budget, most = stash.host.index_budget(path, data), stash.settings.index_lines
        return budget is not None and budget.share <= _ROOM and (not most or _lines_in(data) <= max(1, most * _ROOM))

    def lines_cut_off(body: str) -> int:
        budget = stash.host.index_budget(path, body.encode(errors="replace"))
        return len(budget.cut_off) if budget else 0

    index, body = plan.memory(ref), plan.document(path).body
    if index and lines_cut_off(shortened(body, long_lines(stash, index, body))) < lines_cut_off(body):
        add_shortening(plan, ref)
    if excess(stash, ref, plan.read(path) or b""):
        add_moves_to_fit(plan, ref, has_room)


def _lines_in(data: bytes) -> int:
    return len(body_of(data).strip().splitlines())


def _with_summary(body: str, hook: str) -> str:
    """Put the text at the top, below a title. At the end it would seem to belong to the last section."""
    opening = re.match(r"\n*(?:# [^\n]*\n+)?", body)
    place = opening.end() if opening else 0
    rest = f"\n{body[place:]}" if body[place:].strip() else ""
    return f"{body[:place]}From the index: {hook}\n{rest}"


def _beginning(hook: str) -> str:
    """Return a hook up to the end of a clause, or else of a word. It never ends inside brackets, quotes or code."""
    depth, clause_end, word_end = 0, 0, 0
    for found in _SPAN_OR_BREAK.finditer(hook):
        if found.start() > LONGEST_HOOK and (word_end or clause_end):
            break
        depth = max(0, depth + bool(found["opens"]) - bool(found["closes"]))
        if not depth and found.start() >= _SHORTEST_HOOK:
            clause_end = found.start() if found["clause"] else clause_end
            word_end = found.start() if found["word"] else word_end
    end = clause_end or word_end
    return f"{hook[:end]} …" if 0 < end < _PARAGRAPH_HOOK - _SHORTEST_HOOK else ""
