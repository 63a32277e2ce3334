"""Find many names in source text at once, and tell from a line's shape whether it defines one."""

import re
from collections.abc import Iterable, Iterator

from reviewer.project.scripts import scripts_in

_WORD_BYTES = frozenset(b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_")
_MOST_FOR_A_TABLE = 10_000  # names. The table is twice as fast, and takes some 5 KB for each
_LONGEST_LINE = 400
_DASH = ord("-")
_KEYWORDS = """class const def define defmodule defn defp enum fn fun func function interface let macro module
    namespace object proc protocol record struct sub table trait type typealias union val var"""
_MODIFIERS = r"(?:(?:export|readonly|static|public|private|protected|final)\s+)*"
_PLAIN_TYPES = r"(?:str|string|int|float|number|bool|boolean|list|dict)\b"
_NO_STATEMENT = r"(?!(?:return|await|if|else|new|throw|yield|case)\b)"
_COMMENT = re.compile(r"\s*(?://|/\*|\*|#(?!define)|--\s|;|<!--)")
_BORROWED = re.compile(r"^\s*(?:import|from|use|using|#include)\b|\brequire\(|\bimport\(")
# The name in question stands as NAME.
_DEFINITIONS = (
    # def NAME, func (r *T) NAME
    rf"\b(?i:{'|'.join(_KEYWORDS.split())})\*?\s+(?:(?:mut|\([^()]*\)|<[^<>]*>|[\w<>]+\.)\s*)?NAME",
    # NAME = 1, but not an argument on a line of its own
    rf"^\s*{_MODIFIERS}(?:self\.|this\.|[$@])?NAME\s*(?::[^=]+)?:?=(?![=>])(?!.*,$)",
    # const [NAME, other] = …
    r"\b(?:const|let|var)\s*\[[\w\s,]*NAME",
    # int NAME(int a) {
    rf"^\s*{_NO_STATEMENT}(?:[\w<>\[\]*&?,:]+\s+)*[*&]?NAME\s*\([^()]*\)[\w\s:<>\[\]|,]*(?:\{{$|(?<=\(\) )\{{)",
    # public int NAME;
    r"^\s*(?:public|private|protected|internal|static)\s[^=(]*NAME\s*[({;=]",
    # NAME: string
    rf"^\s*(?:pub\s+|readonly\s+)?NAME\??:\s*(?:[A-Z&(]|{_PLAIN_TYPES})[^=]*(?<![,{{(])$",
    # a field of Go, and a parameter of PowerShell
    r"^\t+NAME\s+[\w.*\[\]]+\s*(?:`.*`\s*)?(?://.*)?$",
    r"^\s*(?:\[[\w\[\]]+\]\s*)+\$NAME",
)
_FLAG_DEFINITIONS = (
    r"(?i:argument|option|flag|arg\b|==).*NAME",
    r"^\s*(?:case\b.*|(?:-\w\s*\|\s*)?)[\"']?NAME[\"']?\s*[:)|=]",  # a branch of a shell's `case`, or CSS
    r"^\s*[\"']NAME[\"'],$",
)
# What a platform sets, or every program takes.
_STANDARD = re.compile(r"(?:GITHUB|GH|RUNNER|GITLAB|CI|GIT|AWS|XDG|LC|LD|NODE|NPM|DOCKER|HTTPS?)_|--(?:help|version)$")


class Finder:
    """Finds symbols as whole words, and scripts by their keys."""

    def __init__(self, keys: Iterable[str]) -> None:
        from ahocorasick_rs import BytesAhoCorasick, Implementation

        self._keys = set(keys)
        self._words = [key for key in self._keys if " " not in key]
        fastest = Implementation.DFA if len(self._words) <= _MOST_FOR_A_TABLE else None
        self._matcher = BytesAhoCorasick([word.encode() for word in self._words], implementation=fastest)

    def in_file(self, path: str, data: bytes) -> set[str]:
        if data.startswith((b"\xff\xfe", b"\xfe\xff")):
            data = data.decode("utf-16", "replace").encode()
        return (scripts_in(path, data) & self._keys) | self.in_text(data)

    def in_text(self, data: bytes) -> set[str]:
        """Return the symbols that stand in a text."""
        found = set()
        for which, start, end in self._matcher.find_matches_as_indexes(data, overlapping=True):
            if (word := self._words[which]) not in found and _stands_apart(data, start, end):
                found.add(word)
        return found


def decoded(data: bytes) -> str:
    """Return a source file's text, whether it is saved as UTF-8 or as UTF-16."""
    return data.decode("utf-16" if data.startswith((b"\xff\xfe", b"\xfe\xff")) else "utf-8-sig", "replace")


def name_parts(name: str) -> list[str]:
    """Return the words of a name in lower case: `maxRows` and `MAX_ROWS` both give "max" and "rows"."""
    return [part.lower() for part in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name)]


def _stands_apart(data: bytes, start: int, end: int) -> bool:
    if end < len(data) and (data[end] in _WORD_BYTES or (data[end] == _DASH and _DASH in data[start:end])):
        return False
    follows_escape = data[start - 2 : start - 1] == b"\\"  # as in "\nname"
    return start == 0 or data[start - 1] not in _WORD_BYTES or follows_escape


def is_comment(line: str) -> bool:
    return bool(_COMMENT.match(line))


def whole(name: str) -> str:
    """Return a pattern that matches a name as a whole word."""
    return rf"(?<![\w-]){re.escape(name)}(?![\w-])" if "-" in name else rf"(?<!\w){re.escape(name)}(?!\w)"


def lines_with(name: str, text: str) -> Iterator[str]:
    pattern = re.compile(whole(name))
    return (line for line in text.splitlines() if name in line and len(line) <= _LONGEST_LINE and pattern.search(line))


def defines(text: str, name: str) -> bool:
    """Tell whether a text defines a name, and does not only use it.

    A project that only calls a name may have stopped, and what a note says of that library still holds.
    """
    if _STANDARD.match(name):
        return False
    lines = [line for line in lines_with(name, text) if not is_comment(line) and not _BORROWED.search(line)]
    if name.isupper() and "_" in name:  # a constant, or an environment variable, which reading it defines
        return any(not re.search(rf"(?<!env)(?<!ENV)\.{name}", line) for line in lines)
    marked = (re.sub(whole(name), "\0", line.rstrip()).replace("NAME", "name").replace("\0", "NAME") for line in lines)
    shapes = _FLAG_DEFINITIONS if name.startswith("--") else _DEFINITIONS
    return any(re.search(shape, line) for line in marked for shape in shapes)


def other_spellings(name: str) -> set[str]:
    """Return what else code may call a flag: parsers make `--dry-run` from `"dry-run"`, `dry_run` or `dryRun`."""
    if not name.startswith("--"):
        return set()
    quoted = {f'"{name[2:]}"', f"'{name[2:]}'"}
    first, *rest = name[2:].removeprefix("no-").split("-")
    tail = "".join(part.title() for part in rest)
    return quoted | {"_".join([first, *rest]), first + tail, first.title() + tail} if rest else quoted
