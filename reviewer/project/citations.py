"""The names that a claim cites: paths, symbols, flags, variables and scripts. By their shape, in any language."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from reviewer.markdown.claims import Claim
from reviewer.project.proof import CitationKind
from reviewer.project.scripts import COMMAND, runner_of


class Citation(NamedTuple):
    kind: CitationKind
    name: str  # exactly as written, without a `:line`
    start: int  # in the body
    owner: str = ""  # a script's runner, or the command that a flag is given to

    @property
    def end(self) -> int:
        return self.start + len(self.name)


_CODE = re.compile(r"(?<!`)(`{1,3})(?!`)(.{1,600}?)(?<!`)\1(?!`)", re.S)
# The target of a link is left to the check for dead links.
_ELSEWHERE = re.compile(
    r"\b[a-z][a-z+]{1,12}://[^\s`]+|\bwww\.[^\s`]+|\]\([^()\n]{1,400}\)|\[\[[^\[\]\n]{1,200}\]\]|\bmem:[\w./-]+"
)
_NOT_IN_PATH = r"\s`'\"“”‘’,;:=|#!?&\u2013\u2014\u2192\u3000-\u303f\uff00-\uffef"
_PIECE = re.compile(rf"[^{_NOT_IN_PATH}]+")
_PIECE_IN_PROSE = re.compile(rf"[^{_NOT_IN_PATH}\u3040-\u9fff\uac00-\ud7a3]+")  # no space need stand before a word
_PART = r"(?:[\w@+.-]+|\[[\w.]+\]|\([\w.-]+\))"  # web routers name folders `[id]` and `(group)`
_PATH = re.compile(rf"(?:{_PART}[/\\])*+{_PART}?")
_FILE_NAME = re.compile(r"[\w@+.-]*[^\W_]\.[a-z][a-z0-9]{0,7}|\.[a-z][\w.-]+|[A-Z][a-z]+file")
_HOST = re.compile(r"@[\w.-]+:$")
_PATTERN_MARKS = ("*", "/", "\\", "…", "...")
_LONGEST_CLAIM = 8000  # characters. Beyond that it is pasted data
_MEMBER = re.compile(r"\w+\.[a-z]{6,}")  # `countRef.current` is hardly a file
_LONGEST_PATH = 300
_WORD = re.compile(r"(?<![\w-])(?:--[a-z][\w-]*\w|[A-Z][a-z]+-[A-Z][A-Za-z0-9]+(?![\w-])|[A-Za-z_]\w*+(?!-\w))", re.A)
_COINED = re.compile(r"[a-z0-9][A-Z]|[A-Z]{2}[a-z]{2}|[^_]_+[^_]|^_[a-z]|^--|^[A-Z][a-z]+-")
_SHORTEST_SYMBOL = 4
_SIGN = re.compile(r"[`/\\]|\.[a-z]|file\b|~~~|^    ", re.M)


def may_cite(text: str) -> bool:
    return bool(_SIGN.search(text))


def citations_in(claim: Claim) -> list[Citation]:
    """In a code block only paths and scripts count: its other names are mostly examples."""
    if len(claim.text) > _LONGEST_CLAIM or (claim.kind != "code" and not may_cite(claim.text)):
        return []
    text = _ELSEWHERE.sub(_blank, claim.text)
    if claim.kind == "code":
        found = [*_paths(text, 0, _PIECE), *_scripts(text, 0)]
    else:
        found = list(_paths(_CODE.sub(_blank, text), 0, _PIECE_IN_PROSE))
        for code in _CODE.finditer(text):
            found += _in_code(code[2], code.start(2))
    return sorted((each._replace(start=claim.start + each.start) for each in found), key=lambda each: each.start)


def _blank(found: re.Match[str]) -> str:
    return " " * len(found[0])


def _in_code(code: str, offset: int) -> list[Citation]:
    found = [*_paths(code, offset, _PIECE), *_scripts(code, offset)]
    if " " in code and "/" in code and _PATH.fullmatch(code.replace(" ", "_")) and not code.startswith(" "):
        found.append(Citation("path", code, offset))  # it may be one name with spaces
    surely = (each for each in found if " " not in each.name and not _MEMBER.fullmatch(each.name))
    taken = {place for each in surely for place in range(each.start, each.end)}
    return found + [each for each in _symbols(code, offset) if each.start not in taken]


def _paths(text: str, offset: int, pieces: re.Pattern[str]) -> Iterator[Citation]:
    for piece in pieces.finditer(text):
        if len(piece[0]) > _LONGEST_PATH or not ("." in piece[0] or "/" in piece[0] or piece[0].endswith("file")):
            continue
        name = _trimmed(piece[0])
        on_another_machine = _HOST.search(text, max(0, piece.start() - 60), piece.start())
        is_call = piece[0].startswith(f"{name}(")
        if _is_path(name) and not on_another_machine and not is_call:
            yield Citation("path", name, offset + piece.start() + piece[0].index(name))


def _trimmed(piece: str) -> str:
    """Without the brackets, bold marks and full stop of the sentence around it."""
    if piece.startswith("**") or piece.rstrip(".)").endswith("**") and "/**" not in piece:
        piece = piece.replace("**", " ").strip().partition(" ")[0]
    return piece.lstrip("([@").rstrip(".)]")


def _is_path(name: str) -> bool:
    if not _PATH.fullmatch(name) or ".." in name.replace("../", ""):
        return False
    return "/" in name.removeprefix("./") or bool(_FILE_NAME.fullmatch(re.split(r"[/\\]", name)[-1]))


def _scripts(text: str, offset: int) -> Iterator[Citation]:
    for found in COMMAND.finditer(text):
        yield Citation("script", found["name"], offset + found.start("name"), runner_of(found["program"]))


def _symbols(code: str, offset: int) -> Iterator[Citation]:
    for word in _WORD.finditer(code):
        name, before, after = word[0], code[: word.start()], code[word.end() :]
        in_pattern = before.endswith(_PATTERN_MARKS) or after.startswith(_PATTERN_MARKS[:2]) or name.endswith("_")
        stands_out = _COINED.search(name) or (not before and after == "()") or (name == code and name.istitle())
        if stands_out and len(name) >= _SHORTEST_SYMBOL and not in_pattern:
            command = before.strip() if name.startswith("--") and re.match(r"[\w./-]+\s", before) else ""
            yield Citation("symbol", name, offset + word.start(), "" if command.startswith("-") else command)
