"""Move a section, or the end of a file, into notes of their own, and leave a pointer to each behind."""

import posixpath
import re
from bisect import bisect_left
from collections.abc import Callable, Container
from itertools import count, pairwise
from typing import NamedTuple

from reviewer.disk.changeset import naming
from reviewer.errors import Refused
from reviewer.hosts.index_entries import LONGEST_HOOK, entries_in, lists_notes
from reviewer.ledger.claim_locks import claims_holding
from reviewer.ledger.marks import CLAIM_SEAL, sealed_claims
from reviewer.markdown.claims import Claim, flat, split_claims
from reviewer.markdown.document import parse_document
from reviewer.markdown.encoding import encode_readably
from reviewer.markdown.links import links_in
from reviewer.markdown.splice import with_body, with_fields
from reviewer.markdown.structure import Block, Structure, structure_of
from reviewer.memory.model import Memory
from reviewer.memory.refs import file_of, slug
from reviewer.stash.stash import Stash
from reviewer.text.visible import counted
from reviewer.writes import actions
from reviewer.writes.plan import Plan

_MOST_NOTES = 6  # an end that has more sections goes into one note
_SHORTEST_MOVED = 4  # lines. The pointer to a shorter section would save nothing
_NEAR_HEADING = 0.15  # of the text before a cut: this much more may move, so that a section moves whole
_MOST_BEYOND_NEED = 1.5  # times the text that must move: so much may move in whole sections
_LABEL = re.compile(r"[-*+] +(?:\*\*([^*]{1,60}?):?\*\*|(.{1,200}?)(?: [—–] |: ))")
_LINK_MARKUP = re.compile(r"\]\([^()]*\)|[\[\]*]")


class Part(NamedTuple):
    """A stretch of a body that becomes one note."""

    start: int
    end: int
    title: str
    heading: str = ""  # lines that are written in its place, above the pointer

    @property
    def size(self) -> int:
        return self.end - self.start


class NewNote(NamedTuple):
    ref: str
    description: str
    body: str
    pointer: str  # the line that is left behind
    is_index: bool


def move_section(stash: Stash, memory: Memory, line: int, force: bool = False) -> Plan:
    """Return the plan that moves the section around a line into a new note."""
    plan = actions.start(stash, "split", "Moved a section of", [memory])
    heading = _heading_over(plan, memory.ref, line)
    plan.summary += f" to {add_section_move(plan, memory.ref, heading)}"
    plan.settle()
    actions.confirm_hot([memory] if memory.hot else [], "edit", force)
    return plan


def add_section_move(plan: Plan, ref: str, heading: Claim) -> str:
    """Move all that stands under a heading into a new note, and return its ref. The heading stays."""
    mover = _Mover(plan, ref)
    block = mover.structure.block_at(heading.start)
    if block is None or block.kind != "heading":
        raise Refused("Only a section can be moved. Select one by its heading.")
    part = mover.part(block.end, mover.structure.section_end(block), block)
    if part.start == part.end:
        raise Refused(f"Nothing stands under “{part.title}”, so there is nothing to move.")
    if mover.holds_lock(block.end, part.end):
        raise Refused(f"“{part.title}” holds a locked claim, whose lock is tied to its place. Unlock it first.")
    return mover.write([part])[0]


def add_moves_to_fit(plan: Plan, ref: str, fits: Callable[[bytes], bool]) -> list[str]:
    """Move text into notes until a file fits, and return their refs. Locked claims stay.

    As little of its end moves as will do, unless whole sections elsewhere make no more notes and not much more text.
    """
    mover = _Mover(plan, ref)
    tail = _shortest_tail(mover, ref, fits)
    return mover.write(_whole_sections(mover, tail, fits) or tail)


def _whole_sections(mover: "_Mover", tail: list[Part], fits: Callable[[bytes], bool]) -> list[Part]:
    """Return the few sections whose move makes the file fit: the largest, and then the smallest that is enough."""
    allowance = _MOST_BEYOND_NEED * sum(part.size for part in tail)
    sections = sorted(mover.sections(), key=lambda part: part.size)
    chosen: list[Part] = []
    while len(chosen) < len(tail) and (sections := [part for part in sections if part.size <= allowance]):
        position = bisect_left(sections, True, key=lambda part: fits(mover.encoded(sorted([*chosen, part]))))
        if position < len(sections):
            return sorted([*chosen, sections[position]])
        chosen.append(sections.pop())
        allowance -= chosen[-1].size
    return []


def _shortest_tail(mover: "_Mover", ref: str, fits: Callable[[bytes], bool]) -> list[Part]:
    """Return the parts of the shortest end whose move makes the file fit. A cut near a heading moves up to it."""

    def fits_from(cut: int) -> bool:
        return fits(mover.encoded(mover.tail(cut)))

    cuts = mover.cuts()
    position = bisect_left(cuts, True, key=lambda cut: not fits_from(cut))
    if position == 0:
        raise Refused(f"{ref} does not fit, however much of it is moved. Shorten it by hand.")
    cut = cuts[position - 1]
    near = (block.start for block in reversed(mover.headings) if cut * (1 - _NEAR_HEADING) <= block.start <= cut)
    whole = min(near, key=lambda start: (mover.levels[start], -start), default=cut)
    return mover.tail(whole if whole in cuts and fits_from(whole) else cut)


class _Mover:
    """Cuts one file's body into parts, and writes each part as a new note."""

    def __init__(self, plan: Plan, ref: str) -> None:
        memory = plan.memory(ref)
        if memory is None or not memory.in_stash:
            raise Refused(f"{ref} is outside the memory folder, and no new file is written beside it.")
        if plan.host.is_generated:
            raise Refused(f"{plan.host.agent} generates {ref} anew, so moving its text would not last.")
        if not memory.current:
            raise Refused(f"{ref} is {memory.state}, and a new note would bring its text back. Restore it first.")
        self._plan, self._memory = plan, memory
        self._document = plan.document(plan.host.path_of(ref))
        self._body = self._document.body
        self.structure: Structure = structure_of(self._body)
        self.headings = [block for block in self.structure.blocks if block.kind == "heading"]
        self.levels = {block.start: block.level for block in self.headings}
        outermost = [block for block in self.headings if block.parent is None]
        has_title = len(outermost) == 1 and outermost[0] is self.structure.blocks[0]
        self._sections = [block for block in self.headings if block.parent is outermost[0]] if has_title else outermost
        locks = sealed_claims(plan.mark(CLAIM_SEAL, ref))
        self._locked = [claim.start for lock in locks for claim in claims_holding(lock, self._body)]
        self._folder = posixpath.dirname(ref) or (plan.host.topic_folder if memory.kind != "note" else "")

    def holds_lock(self, start: int, end: int) -> bool:
        return any(start <= place < end for place in self._locked)

    def cuts(self) -> list[int]:
        """Return the places where the body can be parted without breaking a list item, a table or a section's start."""
        return [
            block.start
            for above, block in pairwise(self.structure.blocks)
            if (block.parent is None or block.parent.kind == "heading")
            and not (above.kind == "heading" and block.parent is above)
            and block.kind != "row"
            and not self.structure.hidden_around(block.start)
        ]

    def part(self, start: int, end: int, heading: Block | None, is_rest: bool = False) -> Part:
        """Return a stretch without the blank lines around it. `is_rest` says that some of its section stays."""
        text = self._body[start:end]
        start += len(text) - len(text.lstrip("\n"))
        title = self._title_of(heading) + (", continued" if is_rest else "") if heading else "More notes"
        part = Part(start, max(start, len(self._body[:end].rstrip())), title)
        level = self.levels.get(start) if is_rest else None
        return self._headed(part, level) if level else part

    def sections(self) -> list[Part]:
        """Return what stands under each main heading, unless it holds a locked claim."""
        ends = [*(block.start for block in self._sections[1:]), len(self._body)]
        spans = ((heading, end) for heading, end in zip(self._sections, ends, strict=False))
        return [self.part(heading.end, end, heading) for heading, end in spans if not self.holds_lock(heading.end, end)]

    def tail(self, cut: int) -> list[Part]:
        """Return the parts in which the body moves from `cut` on: by section, or as one if there are many."""
        later = [block for block in self._sections if block.start >= cut]
        if len(later) > _MOST_NOTES and not self.holds_lock(cut, len(self._body)):
            return [self._headed(self.part(cut, len(self._body), None), later[0].level)]
        bounds = [*(block.start for block in later), len(self._body)]
        above = next((block for block in reversed(self._sections) if block.start < cut), None)
        parts = self._around_locks(cut, bounds[0], above, is_rest=True)
        for heading, end in zip(later, bounds[1:], strict=True):
            parts += self._around_locks(heading.end, end, heading, is_rest=False)
        return [part for part in parts if self._is_worth_moving(part)]

    def _headed(self, part: Part, level: int) -> Part:
        """Give a part's pointer a heading, where it would else seem to belong to the section above."""
        gap = "" if self._body.endswith("\n\n", 0, part.start) else "\n"
        return part._replace(heading=f"{gap}{'#' * level} More\n\n")

    def _around_locks(self, start: int, end: int, heading: Block | None, is_rest: bool) -> list[Part]:
        """Return a section's stretches that hold no locked claim. One that does keeps its item, or its subsection."""
        if not self.holds_lock(start, end):
            return [self.part(start, end, heading, is_rest)]
        inside = (block for block in self.structure.blocks if start < block.start < end)
        children = [block.start for block in inside if block.parent is None or block.parent.start < start]
        parts, run_start = [], start
        for first, last in pairwise([start, *children, end]):
            if self.holds_lock(first, last):
                parts.append(self.part(run_start, first, heading, is_rest=True))
                run_start = last
        return [*parts, self.part(run_start, end, heading, is_rest=True)]

    def _is_worth_moving(self, part: Part) -> bool:
        text = self._body[part.start : part.end]
        return text.count("\n") + 1 >= _SHORTEST_MOVED or len(text) > 2 * LONGEST_HOOK

    def encoded(self, parts: list[Part]) -> bytes:
        """Return the file as it would be with these parts moved."""
        document = with_body(self._document, self._with_pointers(parts, self._notes(parts)))
        with naming(self._memory.ref):
            return encode_readably(document.text, document.encoding)

    def write(self, parts: list[Part]) -> list[str]:
        plan, notes = self._plan, self._notes(parts)
        plan.set_body(self._memory.ref, self._with_pointers(parts, notes))
        for note in notes:
            self._write_note(note)
        return [note.ref for note in notes]

    def _write_note(self, note: NewNote) -> None:
        """Add a new note to the plan. The host is not asked to list it, since the pointer leads to it."""
        host, document = self._plan.host, parse_document(note.body)
        if host.ref_of(host.path_of(note.ref)) is None:
            raise Refused(f"{host.name} would not read a new file, so nothing can be moved into one.")
        takes_header = self._plan.takes_header(host.summarise(note.ref, note.body.encode()))
        if (takes_header and not note.is_index) or host.needs_description:
            fields = dict(host.header_for_new(note.ref, note.description))
            fields |= actions.scope_and_tags(self._plan, self._memory) if takes_header else {}
            document = with_fields(document, fields)
        text = document.text.replace("\n", "\r\n") if "\r\n" in self._document.text else document.text
        self._plan.write(host.path_of(note.ref), text.encode())
        if host.is_loaded_at_start(host.summarise(note.ref, text.encode())):
            self._plan.notes.append(f"{note.ref} is loaded at every start too, so this saves nothing there.")

    def _with_pointers(self, parts: list[Part], notes: list[NewNote]) -> str:
        body = self._body
        for part, note in reversed(list(zip(parts, notes, strict=True))):
            body = body[: part.start] + part.heading + note.pointer + body[part.end :]
        return body

    def _notes(self, parts: list[Part]) -> list[NewNote]:
        notes: list[NewNote] = []
        for part in parts:
            notes.append(self._note(part, {note.ref for note in notes}))
        return notes

    def _note(self, part: Part, taken: Container[str]) -> NewNote:
        text = self._body[part.start : part.end]
        is_index = self._memory.kind != "note" and bool(lists_notes(text))
        ref = self._free_ref(f"index-{slug(part.title)}" if is_index else slug(part.title), taken)
        home = posixpath.dirname(self._memory.ref)
        hook = self._hook(part, is_index)
        body = f"# {part.title}\n\n{relinked(text, home, self._folder)}\n"
        target = posixpath.relpath(f"/{file_of(ref)}", f"/{home}")
        pointer = f"- [{part.title}]({target}) — {hook}" if hook else f"- [{part.title}]({target})"
        return NewNote(ref, f"{part.title}: {hook}" if hook else part.title, body, pointer, is_index)

    def _free_ref(self, name: str, taken: Container[str]) -> str:
        """Return an unused ref for a new note. A name that the host reserves, such as `memory`, gets a number."""
        host, stem = self._plan.host, posixpath.join(self._folder, name)
        is_reserved = host.summarise(posixpath.join(self._folder, name.upper()), b"text").kind != "note"
        refs = (stem if number == 1 else f"{stem}-{number}" for number in count(2 if is_reserved else 1))
        known = {ref.casefold() for ref in self._plan.stash.memories}
        free = (ref for ref in refs if ref not in taken and ref.casefold() not in known)
        return next(ref for ref in free if self._plan.read(host.path_of(ref)) is None)

    def _hook(self, part: Part, is_index: bool) -> str:
        """Return what the pointer says of a part: its headings, or else its entries or its items' labels."""
        lines = self._body[part.start : part.end].split("\n")
        inside = [block for block in self.headings if part.start <= block.start < part.end]
        names = [self._title_of(block) for block in inside if not block.parent or block.parent.start < part.start]
        if not is_index:
            labels = (_plain(label[1] or label[2]) for label in map(_LABEL.match, lines) if label)
            return _listed(names or [label for label in labels if not label.count("`") % 2 and "(" not in label])
        links = [line[entry.link.start : entry.link.end] for line in lines for entry in entries_in(line)]
        return f"{counted(len(links), 'note')}: {_listed(names or [_plain(link) for link in links])}"

    def _title_of(self, heading: Block) -> str:
        return _plain(self._body[slice(*self.structure.step_span(heading))]) or "Notes"


def relinked(text: str, old_folder: str, new_folder: str) -> str:
    """Return a text whose relative links lead from another folder to the same files."""
    if old_folder == new_folder:
        return text
    for claim in reversed(split_claims(text)):
        for link in reversed([link for link in links_in(claim) if link.form == "markdown"]):
            start = claim.start + link.start
            back = posixpath.relpath(f"/{old_folder}", f"/{new_folder}")
            target = posixpath.normpath(f"{back}/{link.target}")
            text = text[:start] + target + text[start + len(link.target) :]
    return text


def _heading_over(plan: Plan, ref: str, line: int) -> Claim:
    document = plan.document(plan.host.path_of(ref))
    claims = split_claims(document.body, document.first_body_line)
    headings = [claim for claim in claims if claim.kind == "heading" and claim.line <= line]
    if not headings or line > len(document.text.splitlines()):
        raise Refused(f"{ref}: line {line} is in no section. Name a line at or below a heading.")
    return headings[-1]


def _plain(text: str) -> str:
    return flat(_LINK_MARKUP.sub("", text))


def _listed(names: list[str]) -> str:
    """Join as many of the names as fit in a hook."""
    shown: list[str] = []
    for name in names:
        if len(", ".join([*shown, name])) > LONGEST_HOOK:
            return ", ".join([*shown, "…"]) if shown else ""
        shown.append(name)
    return ", ".join(shown)
