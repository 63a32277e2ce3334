"""What Claude Code leaves out of a Markdown file: its header, and comments that are blocks of their own."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

_LINE = re.compile(r"[^\r\n]*(?:\r\n|\n|\r)|[^\r\n]+")
_COMMENT = re.compile(r" {0,3}<!--")
_LIST_ITEM = re.compile(r" {0,3}(?:[-*+]|\d+[.)])\s")


class SentLine(NamedTuple):
    row: int  # from 0
    text: str  # with its line break
    is_code: bool = False


def split_lines(text: str) -> list[str]:
    """Return the lines of a text, each with its line break."""
    return _LINE.findall(text)


def sent_text(text: str) -> str:
    return "".join(line.text for line in sent_lines(split_lines(text))).strip()


def sent_lines(lines: Sequence[str]) -> Iterator[SentLine]:
    """Yield the lines that reach the model. A comment takes the blank lines after it along."""
    fence, in_list, row = "", False, end_of_header(lines)
    last_closer = max((number for number, line in enumerate(lines) if "-->" in line), default=-1)
    while row < len(lines):
        line = lines[row]
        if line.strip() and not line[0].isspace():
            in_list = bool(_LIST_ITEM.match(line))
        if not fence and not in_list and row <= last_closer and _COMMENT.match(line):
            row = next(number for number in range(row, len(lines)) if "-->" in lines[number])
            if (rest := lines[row].rpartition("-->")[2]).strip():
                yield SentLine(row, rest)
            else:
                while row + 1 < len(lines) and not lines[row + 1].strip():
                    row += 1
        else:
            text = line.lstrip()
            is_fence = text.startswith(fence or ("```", "~~~"))
            yield SentLine(row, line, bool(fence or is_fence))
            if is_fence:
                fence = "" if fence else text[:3]
        row += 1


def end_of_header(lines: Sequence[str]) -> int:
    """Return how many lines the header takes."""
    has_header = bool(lines) and lines[0].rstrip() == "---"
    closers = (row + 1 for row, line in enumerate(lines) if row and line.rstrip() == "---")
    return next(closers, 0) if has_header else 0


def header_values(text: str, key: str) -> list[str]:
    """Return the items of a header's field. Agents take headers that are no valid YAML, such as `paths: *.ts`."""
    lines = split_lines(text)
    header = "".join(lines[1 : max(end_of_header(lines) - 1, 0)])
    field = re.search(rf"(?m)^{key}:(.*(?:\n(?:[ \t]|- ).*)*)", header)
    items = re.split(r"\n|,(?![^{}\n]{0,200}\})", re.sub(r"\s#.*", "", field[1])) if field else []
    return list(filter(None, (item.strip().removeprefix("- ").strip("[]\"' ") for item in items)))
