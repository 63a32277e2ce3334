"""Check that an edit leaves whole the fences, tables, emphasis, brackets and HTML that were whole before it."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

_FENCE, _TABLE, _CODE = "a code fence open", "a table broken", "a backtick without its partner"
_EMPHASIS, _BRACKET, _HTML = "a bold or italic mark without its partner", "a bracket without its partner", "HTML open"

# What the parser left as text, though it stands at the edge of a word as a mark would. `src/*` and `a * b` do not.
_LOOSE_MARK = re.compile(
    r"(?<![^\s(])(?:\*{1,3}|~~)(?=[^\W_]|[\0(\[\"])|(?:(?<=[^\s/*])\*\*|(?<=[^\s~])~~|(?<=[.!?)\0])\*)(?![\w/*.])"
)
_LIST_LABEL = re.compile(r"(?<![^\s])(?:\d{1,2}|[a-z])$|[:;]-?$")  # "1)", "a)" and ":)" close nothing
_PARTNERS = {")": "(", "]": "[", "）": "（"}
_TAG = re.compile(
    r"<(/?)(details|summary|div|table|thead|tbody|tr|td|th|ul|ol|pre|code|kbd|sub|sup|b|i|em|strong|a|span|blockquote)"
    r"(?:\s[^<>]*)?(?<!/)>",
    re.I,
)
_CELL_BORDER = re.compile(r"(?<!\\)\|")


def what_breaks(after: str, before: Iterable[str]) -> str | None:
    """Name what is broken in a new body and was not in the texts that it was made from, or return None.

    The phrase completes "It would leave …". Faults that were there already are tolerated, by their number.
    """
    faults = Counter(_faults(after))
    if faults:
        for text in before:
            faults -= Counter(_faults(text))
    return next(iter(faults), None)


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt  # slow to load

    # Tags stay text, as an agent reads them. The text of each block is parsed apart, so that it can be cached.
    return MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])


@cache
def _block_parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark", {"html": False}).enable("table").disable(["inline", "text_join"])


@lru_cache(maxsize=16)
def _faults(body: str) -> tuple[str, ...]:
    lines, faults, prose = body.split("\n"), [], []
    tokens = _block_parser().parse(body)
    for position, token in enumerate(tokens):
        if token.type == "fence" and not _is_closed(token, lines):
            faults.append(_FENCE)
        elif token.type == "table_open" and token.map:
            faults += _uneven_rows(lines[token.map[0] : token.map[1]])
        elif token.type == "inline":
            text = _text_of(token.content)
            prose.append(text)
            faults += _inline_faults(text)
            if tokens[position - 1].type == "paragraph_open":  # rows that no table holds
                faults += [_TABLE for line in token.content.split("\n") if re.fullmatch(r"\s*\|.*\|\s*", line)]
    return (*faults, *_open_tags("\n".join(prose)))


def _is_closed(fence: "Token", lines: list[str]) -> bool:
    assert fence.map
    first, end = fence.map
    last = lines[end - 1].strip(" \t>")
    return end - 1 > first and last.startswith(fence.markup) and not last.strip(fence.markup[0])


def _uneven_rows(rows: list[str]) -> list[str]:
    widths = [len(_CELL_BORDER.split(row.strip(" \t>").removeprefix("|").removesuffix("|"))) for row in rows]
    return [_TABLE for width in widths if width != widths[0]]


@lru_cache(maxsize=4096)
def _text_of(inline: str) -> str:
    """Return what is left as plain text, with a NUL for each code span, link or mark that is whole."""
    if not re.search(r"[`*~\[\\]", inline):
        return inline
    children = _parser().parseInline(re.sub(r"\\[`*~\[\]()]", "x", inline))[0].children or []
    return "".join({"text": child.content, "softbreak": "\n"}.get(child.type, "\0") for child in children)


def _inline_faults(text: str) -> Iterator[str]:
    yield from (_CODE for _ in re.finditer(r"`+", text))
    yield from (_EMPHASIS for _ in _LOOSE_MARK.finditer(text))
    depth: Counter[str] = Counter()
    for found in re.finditer(r"[()\[\]（）]", text):
        opening = _PARTNERS.get(found[0])
        if opening is None:
            depth[found[0]] += 1
        elif depth[opening]:
            depth[opening] -= 1
        elif not _LIST_LABEL.search(text, max(0, found.start() - 3), found.start()):
            yield _BRACKET
    yield from [_BRACKET] * depth.total()


def _open_tags(text: str) -> list[str]:
    depth: Counter[str] = Counter({"comment": text.count("<!--") - len(re.findall(r"(?<![-=])-->", text))})
    depth["comment"] *= "<!--" in text or "\n-->" in text  # otherwise `-->` is an arrow
    for closes, name in _TAG.findall(text):
        depth[name.lower()] += -1 if closes else 1
    return [_HTML] * sum(map(abs, depth.values()))
