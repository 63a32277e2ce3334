"""Make text reach its agent: mend an import, rename a rule, or move what is cut off behind a pointer."""

import posixpath
from collections.abc import Iterator
from itertools import count
from typing import NamedTuple

from reviewer.findings.case import Case
from reviewer.findings.finding import Anchor, Finding
from reviewer.findings.keys import claims_key
from reviewer.findings.proposal import Kind, Proposal
from reviewer.findings.remedies.in_place import InPlace, Spot
from reviewer.findings.remedies.remedy import Remedy, whole_memory, write_body
from reviewer.findings.state import CurrentState, ResolvedAnchor
from reviewer.loads.imports import imports_in, with_target
from reviewer.markdown.document import Document
from reviewer.markdown.encoding import newline_of, with_newline
from reviewer.memory.model import Memory
from reviewer.stash.notes import claims_of
from reviewer.writes.plan import Plan

_ROOM_FOR_POINTER = 240  # bytes
_LONGEST_TOPICS = 120  # bytes
_CANNOT_MOVE = "No part of it can be moved, so shorten it by hand. Accepting changes no file, and ends the proposal."


class MendImport(InPlace):
    """Point a dead `@path` import at the file that it means."""

    def spots(self, finding: Finding, anchors: list[Anchor], document: Document) -> Iterator[Spot]:
        ((old, new),) = anchors[0].mends
        offset = document.first_body_line - 1
        lines = [imported.line + offset for imported in imports_in(document.body) if imported.target == old]
        for claim in claims_of(document):
            if f"@{old}" in claim.text and any(claim.line <= line <= claim.last_line for line in lines):
                becomes = with_target(claim.text, old, new or old)
                yield Spot(anchors[0]._replace(text=claim.text, becomes=becomes), claim, anchors[0])

    def keys(self, finding: Finding, placed: ResolvedAnchor) -> list[str]:
        return [claims_key(f"import {finding.subject}", placed.memory, [placed.memory.ref])]

    def kind(self, finding: Finding) -> Kind:
        return "repoint"


class RenameRule(Remedy):
    """Give a rule file the ending that its agent loads."""

    def resolve(self, case: Case, state: CurrentState) -> Proposal | None:
        if (memory := whole_memory(case.finding, state)) is None:
            return None
        key = claims_key("ignored rule", memory, [memory.ref])
        return None if key in state.decided else Proposal(case, "repoint", (memory,), keys=(key,))

    def add_to(self, plan: Plan, proposal: Proposal) -> None:
        stash, memory = plan.stash, proposal.memories[0]
        assert stash.project
        path = stash.file_of(memory).with_name(proposal.finding.now).relative_to(stash.project).as_posix()
        plan.move(memory.ref, _ref_for_new_file(plan, path))


class _Cut(NamedTuple):
    """The lines of a body that move to another file, counted from 0."""

    start: int  # 0: nothing can move
    end: int
    heading: str  # the heading line that they stand under. Empty if they start with one
    topics: list[str]  # the text of that heading, and of those among the lines


class MoveCutText(Remedy):
    """Move the text that an agent cuts off into a file of its own, and leave a pointer to it.

    The agent was not given that text anyway, so it loses nothing.
    """

    def resolve(self, case: Case, state: CurrentState) -> Proposal | None:
        if (memory := whole_memory(case.finding, state)) is None:
            return None
        if memory.hot or not _cut_of(state.stash.document(memory), case.finding).start:
            return Proposal(case, "keep", (memory,), cautions=(_CANNOT_MOVE,))
        return Proposal(case, "revise", (memory,), policy="That text moves to a file of its own, behind a pointer.")

    def add_to(self, plan: Plan, proposal: Proposal) -> None:
        if proposal.kind == "keep":
            return
        memory = proposal.memories[0]
        document = plan.stash.document(memory)
        cut, lines = _cut_of(document, proposal.finding), document.body.split("\n")
        folder = "" if memory.is_instructions else plan.host.topic_folder
        path = _path_of_continuation(plan, memory, folder)
        moved = "\n".join([cut.heading, "", *lines[cut.start : cut.end]]).strip("\n") + "\n"
        plan.write(path, with_newline(moved, newline_of(document.text)).encode())
        # As an import, it still reaches the agents that have no such limit and follow imports.
        place = f"`{path}`" if folder else f"@{posixpath.basename(path)}"
        pointer = _pointer(place, cut.topics)
        above, below = "\n".join(lines[: cut.start]).rstrip("\n"), "\n".join(lines[cut.end :])
        write_body(plan, memory.ref, f"{above}\n\n{pointer}\n\n{below}")


def _path_of_continuation(plan: Plan, memory: Memory, folder: str) -> str:
    """Return the first free path of `NAME-continued.md`, `NAME-continued-2.md` and so on."""
    stem = posixpath.join(folder, memory.ref.removesuffix(".md")) + "-continued"
    names = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
    refs = (_ref_for_new_file(plan, f"{name}.md") if memory.is_instructions else name for name in names)
    return next(path for path in map(plan.host.path_of, refs) if plan.read(path) is None)


def _pointer(place: str, topics: list[str]) -> str:
    listed = ", ".join(topics).encode()[:_LONGEST_TOPICS].decode(errors="ignore")
    subject = f"More ({listed})" if listed else "More"
    return f"{subject} is in {place}: read that too."


def _ref_for_new_file(plan: Plan, path: str) -> str:
    """Return the ref that a new file of the project will have, and let the plan write it."""
    if (ref := plan.stash.instructions.ref_for(path)) is None:
        plan.stash.folder.admit(path)
    return ref or path


def _cut_of(document: Document, finding: Finding) -> _Cut:
    """Return the lines that are cut off, widened to whole blocks and to leave room for the pointer."""
    from markdown_it import MarkdownIt

    first, last = (int(line) - document.first_body_line for line in finding.anchors[0].values)
    lines, tokens = document.body.split("\n"), MarkdownIt("commonmark").parse(document.body)
    blocks = (token for token in tokens if not token.level or (token.level, token.type) == (1, "list_item_open"))
    starts = sorted({token.map[0] for token in blocks if token.map})
    headings = {
        token.map[0]: tokens[position + 1].content
        for position, token in enumerate(tokens)
        if token.type == "heading_open" and token.map and not token.level
    }
    room = 0
    while first > 0 and room < _ROOM_FOR_POINTER:
        first -= 1
        room += len(lines[first].encode()) + 1
    earlier = [row for row in starts if row <= first]
    while len(earlier) > 1 and earlier[-2] in headings:  # a heading moves with its text
        earlier.pop()
    start = earlier[-1] if len(earlier) > 1 else 0
    end = next((row for row in starts if row > last), len(lines))
    under = [] if start in headings else [row for row in headings if row < start][-1:]
    topics = [headings[row] for row in (*under, *(row for row in headings if start <= row < end))]
    return _Cut(start, end, "".join(lines[row] for row in under if lines[row].startswith("#")), topics)
