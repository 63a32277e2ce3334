"""Checking the places that a reader cites, and telling later whether they still stand."""

import posixpath
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from zlib import crc32

from reviewer.audit.code import Code
from reviewer.audit.fields import number_in, text_in
from reviewer.audit.note_text import NoteText, text_of
from reviewer.audit.verdict import CommitCited, Evidence, FileLines, NameAbsent, NoteLine
from reviewer.errors import Refused
from reviewer.markdown.claims import flat
from reviewer.memory.digests import fingerprint
from reviewer.memory.model import Memory
from reviewer.stash.stash import Stash
from reviewer.text.secrets import MASK, masked, secrets_in

FORMS = '{"path", "line", "end"}, {"commit"}, {"absent"} or {"ref", "line"}'
MOST_LINES = 200  # of one piece of evidence
_MOST_LINES_QUOTED, _LONGEST_QUOTED_LINE = 30, 300
_LONGEST_NAME = 200
_LINES_AROUND_A_KEY = 70  # a private key is known by its first line, which may stand above the quote
_NO_PROJECT = "No project was found for this stash, so only other notes are evidence. Name one with --project DIR."


class Lapsed(Exception):
    """A piece of evidence no longer stands. The message says why."""


@dataclass
class Inputs:
    """The files and notes that some evidence depends on. It need not be checked again until one of them changes."""

    files: dict[str, str] = field(default_factory=dict)  # each one's stamp
    notes: dict[str, str] = field(default_factory=dict)
    tree: str | None = ""  # the state of the whole project, where it was searched


class EvidenceChecker:
    """Checks evidence against the project and the notes. It caches what it reads, so make one for each run."""

    def __init__(self, stash: Stash) -> None:
        self._stash = stash
        self._checksums: dict[str, list[int]] = {}  # of each line, by path
        self._texts: dict[Memory, NoteText] = {}

    @cached_property
    def code(self) -> Code | None:
        project, settings = self._stash.project, self._stash.settings
        is_home = str(project) == settings.home and not settings.project
        return Code(project, self._stash.cache) if project and not is_home else None

    def checked(self, given: object, memory: Memory, note: NoteText) -> Evidence:
        """Return the evidence at a place that a reader gave for a note. Raises `Refused` with what to mend."""
        if not isinstance(given, Mapping):
            raise Refused(f"Each piece of evidence is an object: {FORMS}.")
        if name := text_in(given, "absent"):
            return self._absent(name, text_in(given, "in") or text_in(given, "path") or "", note)
        if path := text_in(given, "path"):
            return self._file_lines(path, given, memory)
        if commit := text_in(given, "commit"):
            found = self._project().commit(commit.strip())
            return found._replace(subject=masked(found.subject))
        if ref := text_in(given, "ref"):
            return self._note_line(self._stash.lookup(ref) or self._stash.find(ref), given, memory)
        raise Refused(f"A piece of evidence names no place. Give {FORMS}.")

    def prepare(self, evidence: Iterable[Evidence]) -> None:
        """Search for all absent names at once, which is quicker than one by one."""
        if self.code:
            self.code.look_for(item for item in evidence if isinstance(item, NameAbsent))

    def standing(self, evidence: Evidence, claim: str, inputs: Inputs) -> Evidence:
        """Return a claim's evidence at its present place. Raises `Lapsed` if it no longer stands."""
        if isinstance(evidence, CommitCited):
            return evidence
        if isinstance(evidence, NoteLine):
            return self._standing_note_line(evidence, inputs)
        if self.code is None:
            raise Lapsed("the project was not found")
        if isinstance(evidence, FileLines):
            return self._standing_lines(self.code, evidence, claim, inputs)
        inputs.tree = self.code.state
        if place := self.code.place_of(evidence):
            raise Lapsed(f"{evidence.name} is now in {place}")
        return evidence

    def is_unchanged(self, inputs: Inputs) -> bool:
        """Tell whether all these files and notes are as they were."""
        if any(self.note_stamp(ref) != stamp for ref, stamp in inputs.notes.items()):
            return False
        if self.code is None:
            return not inputs.files and inputs.tree == ""
        if any(self.code.stamp(path) != stamp for path, stamp in inputs.files.items()):
            return False
        return inputs.tree == "" or (inputs.tree is not None and inputs.tree == self.code.state)

    def note_now(self, ref: str, inputs: Inputs) -> tuple[Memory, NoteText] | None:
        """Return a note that is still in use, under whichever ref it has now."""
        inputs.notes[ref] = self.note_stamp(ref)
        memory = self._follow(ref)
        with suppress(Refused):
            return (memory, self._text(memory)) if memory and memory.current else None
        return None

    def note_stamp(self, ref: str) -> str:
        memory = self._follow(ref)
        return f"{memory.digest[:20]} {memory.state}" if memory else ""

    def _follow(self, ref: str) -> Memory | None:
        return self._stash.lookup(ref) or self._stash.memories.get(self._stash.links.renamed.get(ref, ""))

    def _project(self) -> Code:
        if self.code is None:
            raise Refused(_NO_PROJECT)
        return self.code

    def _text(self, memory: Memory) -> NoteText:
        if memory not in self._texts:
            self._texts[memory] = text_of(self._stash, memory)
        return self._texts[memory]

    def _find(self, code: Code, path: str, digest: str, length: int) -> list[int]:
        """Return the first line of each run in a file that has this digest."""
        lines = code.read(path)
        if path not in self._checksums:
            self._checksums[path] = list(map(crc32, map(str.encode, map(str.strip, lines))))
        first = int(digest[:8], 16)
        starts = (line for line, checksum in enumerate(self._checksums[path], 1) if checksum == first)
        return [line for line in starts if _digest(lines, line, line + length - 1) == digest]

    def _file_lines(self, path: str, given: Mapping[str, object], judged: Memory) -> Evidence:
        code = self._project()
        path = code.relative(path)
        if note := self.note_at(path):
            return self._note_line(note, given, judged)
        lines = code.lines(path)
        line, end = _range(path, given, lines)
        if end - line >= MOST_LINES:
            raise Refused(f"{path}:{line}-{end} is over {MOST_LINES} lines. Cite the few that show it.")
        digest = _digest(lines, line, end)
        copies = len(self._find(code, path, digest, end - line + 1))
        return FileLines(path, line, end, _quote(lines, line, end), digest, copies)

    def note_at(self, path: str) -> Memory | None:
        """Return the note that a path of the project leads to, if it does."""
        file = self.code.project / path if self.code else None
        if not file or not file.is_relative_to(self._stash.folder.root):
            return None
        ref = self._stash.host.ref_of(file.relative_to(self._stash.folder.root).as_posix())
        return self._stash.memories.get(ref or "")

    def _note_line(self, cited: Memory, given: Mapping[str, object], judged: Memory) -> NoteLine:
        if cited.ref == judged.ref:
            raise Refused("A note is no evidence for itself. Cite the code, a commit or another note.")
        if not cited.current:
            raise Refused(f"{cited.ref} is {cited.state}, so it is no evidence. Cite a note that is in use.")
        text = self._text(cited)
        line, end = _range(cited.ref, given, text.lines)
        quoted = text.lines[line - 1 : min(end, line + _MOST_LINES_QUOTED - 1)]
        return NoteLine(cited.ref, line, text.masked("\n".join(quoted)).strip())

    def _absent(self, name: str, within: str, note: NoteText) -> NameAbsent:
        code, name = self._project(), name.strip().strip("`").removesuffix("()")
        if not name or len(name) > _LONGEST_NAME or note.masked(masked(name)) != name:
            raise Refused("`absent` takes one identifier or path, and no secret.")
        if len(name.split()) > 1 and flat(name) not in flat(note.text):
            raise Refused(
                f"“{name}” is a phrase, which any code lacks. "
                'Give one name, as in {"absent": "oldName"}, and add "in": PATH to search one file or folder.'
            )
        if not name.startswith("/") and any(mark in name for mark in "./") and code.is_ignored(code.relative(name)):
            raise Refused(f"{name} is there, though git ignores it. Cite other evidence.")
        within = "" if code.relative(within) == "." else code.relative(within)
        if within and within not in code.files and within not in code.tree.folders:
            raise Refused(f"The project has no file or folder {within} to look for {name} in.")
        absent = NameAbsent(name, within)
        if place := code.place_of(absent):
            raise Refused(
                f"{name} is not absent: the project has it at {place}. "
                'Read that, then cite lines, or add "in": PATH if only one file or folder lacks it.'
            )
        return absent

    def _standing_lines(self, code: Code, evidence: FileLines, claim: str, inputs: Inputs) -> FileLines:
        inputs.files[evidence.path] = code.stamp(evidence.path)
        if inputs.files[evidence.path] != "missing":
            if found := self._lines_in(code, evidence.path, evidence):
                return found
            raise Lapsed(f"{evidence} has changed")
        # Lines that moved with their file still stand, unless the claim says where that file is.
        name = posixpath.basename(evidence.path)
        if name not in claim:
            inputs.tree = code.state
            for path in code.tree.endings.matching(name):
                inputs.files[path] = code.stamp(path)
                if found := self._lines_in(code, path, evidence):
                    return found
        raise Lapsed(f"{evidence.path} is gone")

    def _lines_in(self, code: Code, path: str, evidence: FileLines) -> FileLines | None:
        """Return the evidence at its place in this file, or None if the file lacks its lines."""
        # Of lines that stood there twice, the cited copy may be the one that changed, so both must remain.
        try:
            if evidence.copies == 1 and _digest(code.read(path), evidence.line, evidence.end) == evidence.digest:
                return evidence._replace(path=path)
            starts = self._find(code, path, evidence.digest, evidence.end - evidence.line + 1)
        except Refused:
            return None
        if len(starts) < max(1, evidence.copies):
            return None
        line = min(starts, key=lambda start: abs(start - evidence.line))
        return evidence._replace(path=path, line=line, end=line + evidence.end - evidence.line)

    def _standing_note_line(self, evidence: NoteLine, inputs: Inputs) -> NoteLine:
        found = self.note_now(evidence.ref, inputs)
        if found is None:
            raise Lapsed(f"the note {evidence.ref} is no longer in use")
        memory, text = found
        lines = [line.strip() for line in text.masked(text.text).split("\n")]
        quoted = [line.strip() for line in evidence.text.split("\n")]
        starts = [start + 1 for start in range(len(lines)) if lines[start : start + len(quoted)] == quoted]
        if not starts:
            raise Lapsed(f"{evidence} has changed")
        return NoteLine(memory.ref, min(starts, key=lambda start: abs(start - evidence.line)), evidence.text)


def _digest(lines: list[str], line: int, end: int) -> str:
    """Return a digest of some lines. It starts with a checksum of the first, by which they are found again."""
    stripped = [text.strip() for text in lines[line - 1 : end]] or [""]
    return f"{crc32(stripped[0].encode()):08x}{fingerprint(*stripped)[:12]}"


def _range(name: str, given: Mapping[str, object], lines: list[str]) -> tuple[int, int]:
    """Return the cited lines, without blank ones at either end."""
    line = number_in(given, "line")
    if line is None:
        raise Refused(f"The evidence in {name} has no `line`. Say which lines show it.")
    end = number_in(given, "end") or line
    if end < line:
        raise Refused(f"The evidence in {name} ends at line {end}, before its first line, {line}.")
    if end > len(lines):
        raise Refused(f"{name} has {len(lines)} lines, so it has no line {end}. Read it again, and cite what is there.")
    filled = [number for number in range(line, end + 1) if lines[number - 1].strip()]
    if not filled:
        raise Refused(f"Line {line} of {name} is blank. Cite the lines that show it.")
    return filled[0], filled[-1]


def _quote(lines: list[str], line: int, end: int) -> str:
    end = min(end, line + _MOST_LINES_QUOTED - 1)
    text = "\n".join(lines[line - 1 : end])
    around = "\n".join(lines[max(0, line - _LINES_AROUND_A_KEY) : end + _LINES_AROUND_A_KEY])
    searched = around if "PRIVATE KEY" in around else text
    for secret in secrets_in(searched):
        for value in filter(None, map(str.strip, searched[secret.start : secret.end].split("\n"))):
            text = text.replace(value, MASK)
    return "\n".join(quoted[:_LONGEST_QUOTED_LINE] for quoted in text.split("\n"))
