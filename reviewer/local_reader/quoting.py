"""How code and commits are shown to a model: numbered, short, and with secrets masked."""

import re
import textwrap
from collections.abc import Iterable, Sequence

from reviewer.llm.prompt import clipped
from reviewer.local_reader.index import LogEntry
from reviewer.text.secrets import MASK, masked, secrets_in

_LONGEST_LINE = 200
_BASE64 = re.compile(r"\W*[A-Za-z0-9+/=]+(?:\\n)?\W*")
_KEY_LINES = 120  # a private key that starts this far above a line may still cover it


def format_lines(path: str, lines: Sequence[str], numbers: Iterable[int]) -> str:
    """Return the path, then each of those lines that is not blank, with its number."""
    wanted = [number for number in numbers if 1 <= number <= len(lines) and lines[number - 1].strip()]
    texts = textwrap.dedent("\n".join(_shortened(_masked_line(lines, number)) for number in wanted)).split("\n")
    return "\n".join((f"== {path}", *(f"{number} {text}" for number, text in zip(wanted, texts, strict=False))))


def format_commit(commit: LogEntry, body_bytes: int = 0) -> str:
    head = f"commit {commit.id[:10]} {commit.date} {clipped(masked(commit.subject), _LONGEST_LINE)}"
    body = clipped(masked(commit.body), body_bytes) if body_bytes else ""
    return f"{head}\n  {body}" if body else head


def _shortened(line: str) -> str:
    return line.rstrip() if len(line) <= _LONGEST_LINE else f"{line[:_LONGEST_LINE]}…"


def _masked_line(lines: Sequence[str], number: int) -> str:
    """Mask one line. The inside of a private key is known only by its first line, which may not be shown."""
    for start in range(number - 1, max(-1, number - 1 - _KEY_LINES), -1):
        if "-----BEGIN " in lines[start] and "PRIVATE KEY" in lines[start]:
            above = "\n".join(lines[start:number])
            block = "\n".join(lines[start : start + _KEY_LINES])
            line_start = len(above) - len(lines[number - 1])
            is_key = any(key.start < len(above) and key.end > line_start for key in secrets_in(block))
            is_open = not any("-----END " in line for line in lines[start : number - 1]) and start < number - 1
            if is_key or (is_open and _BASE64.fullmatch(lines[number - 1])):
                return MASK
            break
    return masked(lines[number - 1])
