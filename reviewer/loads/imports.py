"""The `@path` imports of an instruction file, read as Claude Code reads them."""

import os
import re
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from reviewer.markdown.encoding import with_newline

_IMPORT = re.compile(r"(?<!\S)@((?:[A-Za-z0-9._/-]|~/)(?:\\ |[^\s\\])*)")
_AFTER_MARKDOWN = re.compile(r"(?<=\.md)[.,;:!?)]+$")
# Claude Code imports only the endings that it knows as text. These are the others that people try.
_NOT_TEXT = (".mdc", ".png", ".jpg", ".jpeg", ".gif", ".webp", ".pdf", ".zip", ".docx", ".xlsx")


class Import(NamedTuple):
    target: str  # as it is written, without the `@`
    line: int

    def file(self, importer: Path, home: Path) -> Path:
        """Return the file that is imported. A relative path starts at the importing file's folder."""
        start = Path(os.path.realpath(importer)).parent
        return Path(os.path.normpath(home / self.path[2:] if self.path.startswith("~/") else start / self.path))

    @property
    def path(self) -> str:
        return self.target.replace("\\ ", " ")

    @property
    def is_text(self) -> bool:
        return not self.target.lower().endswith(_NOT_TEXT)


@lru_cache(maxsize=256)
def imports_in(text: str) -> tuple[Import, ...]:
    """Return the imports that stand in prose. One in code or in a comment is inert."""
    return tuple(_parse_imports(text))


def _parse_imports(text: str) -> Iterator[Import]:
    if not re.search(r"(?<!\w)@", text):
        return
    from markdown_it import MarkdownIt

    text = with_newline(text, "\n")
    lines = text.split("\n")
    for block in MarkdownIt("commonmark").parse(text):
        prose = (token.content for token in block.children or () if token.type == "text")
        for written in (target for piece in prose for target in _IMPORT.findall(piece)):
            first, end = block.map or (0, 0)
            row = next((row for row in range(first, end) if f"@{written}" in lines[row]), first)
            yield Import(_AFTER_MARKDOWN.sub("", written.partition("#")[0]), row + 1)


def with_target(text: str, old: str, new: str) -> str:
    """Return a text in which each import of `old` leads to `new`."""
    return re.sub(rf"(?<![\w`])@{re.escape(old)}(?![\w/-]|\.\w)", lambda _: f"@{new}", text)
