"""Find the paths, symbols, flags, scripts and packages that a claim cites, by their shape alone."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from reviewer.markdown.claims import Claim
from reviewer.project.proof import CitationKind
from reviewer.project.scripts import COMMAND, runner_of


class Citation(NamedTuple):
    kind: CitationKind
    name: str  # exactly as written, without a `:line`
    start: int  # in the body
    owner: str = ""  # a script's runner, the command that a flag is given to, or how a path or value is written
    beside: tuple[str, ...] = ()  # for a path, the symbols of its claim; for a value, the words next to it
    files: tuple[str, ...] = ()  # for a value, the paths of its claim

    @property
    def end(self) -> int:
        return self.start + len(self.name)


# The owners of a path.
PLAIN_WORDS = "plain words"  # such as "audio/video" in prose, which may be no path at all
PATTERN = "pattern"  # the folder that a pattern such as `src/net/*.py` starts with

CODE_SPAN = re.compile(r"(?<!`)(`{1,3})(?!`)(.{1,600}?)(?<!`)\1(?!`)", re.S)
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
_FOLDER_OF_PATTERN = re.compile(r"(?:[\w.-]+/)+(?=[\w.-]*[*<{])")
_PLAIN_WORDS = re.compile(r"[^\W\d_]+(?:/[^\W\d_]+)+")
_PACKAGE = re.compile(r"(?<![\w/@.-])@[a-z][\w-]*/(?:[a-z][\w-]*+(?!\.[a-z])|(?=[*<{]))")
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
    """Return the names in order. In a code block symbols do not count: they are mostly examples."""
    if len(claim.text) > _LONGEST_CLAIM or (claim.kind != "code" and not may_cite(claim.text)):
        return []
    text = _ELSEWHERE.sub(_blank, claim.text)
    if claim.kind == "code":
        found = [*_paths(text, 0, _PIECE), *_scripts(text, 0)]
    else:
        found = list(_paths(CODE_SPAN.sub(_blank, text), 0, _PIECE_IN_PROSE))
        for code in CODE_SPAN.finditer(text):
            found += _in_code(code[2], code.start(2))
    found += [Citation("package", package[0], package.start()) for package in _PACKAGE.finditer(text)]
    symbols = tuple(dict.fromkeys(citation.name for citation in found if citation.kind == "symbol"))
    return [
        citation._replace(start=claim.start + citation.start, beside=symbols if citation.kind == "path" else ())
        for citation in sorted(found, key=lambda citation: citation.start)
    ]


@lru_cache(maxsize=16)
def code_spans(text: str) -> tuple[re.Match[str], ...]:
    """Return a text's code spans, whose second group is the code. Each name in a claim asks for them."""
    return tuple(CODE_SPAN.finditer(text))


def _blank(found: re.Match[str]) -> str:
    return " " * len(found[0])


def _in_code(code: str, offset: int) -> list[Citation]:
    found = [*_paths(code, offset, _PIECE), *_scripts(code, offset)]
    if " " in code and "/" in code and _PATH.fullmatch(code.replace(" ", "_")) and not code.startswith(" "):
        found.append(Citation("path", code, offset))  # it may be one name with spaces
    certain = (citation for citation in found if " " not in citation.name and not _MEMBER.fullmatch(citation.name))
    taken = {place for citation in certain for place in range(citation.start, citation.end)}
    return found + [symbol for symbol in _symbols(code, offset) if symbol.start not in taken]


def _paths(text: str, offset: int, pieces: re.Pattern[str]) -> Iterator[Citation]:
    for piece in pieces.finditer(text):
        if len(piece[0]) > _LONGEST_PATH or not ("." in piece[0] or "/" in piece[0] or piece[0].endswith("file")):
            continue
        name = _trimmed(piece[0])
        on_another_machine = _HOST.search(text, max(0, piece.start() - 60), piece.start())
        is_call = piece[0].startswith(f"{name}(")
        start = piece.start() + piece[0].index(name)
        if on_another_machine or is_call or (start and _PACKAGE.match(text, start - 1)):
            continue
        if _is_path(name):
            is_words = pieces is _PIECE_IN_PROSE and _PLAIN_WORDS.fullmatch(name)
            yield Citation("path", name, offset + start, PLAIN_WORDS if is_words else "")
        elif folder := _FOLDER_OF_PATTERN.match(name):
            yield Citation("path", folder[0], offset + start, PATTERN)


def _trimmed(piece: str) -> str:
    """Strip the brackets, bold marks and full stop of the sentence around it."""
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
