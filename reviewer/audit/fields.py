"""The form of a submitted verdict: its schema, and reading what a reader sent."""

import json
import re
from collections.abc import Mapping
from typing import Any

from reviewer.audit.verdict import WORDS
from reviewer.errors import Refused

MOST_VERDICTS = 20_000  # in one submission
_LONGEST_TEXT = 20_000
_LINE_NUMBER = re.compile(r"([1-9][0-9]{0,8})(?:\.0)?")


def _described(kind: str, description: str) -> dict[str, Any]:
    return {"type": kind, "description": description}


_EVIDENCE_SCHEMA = {
    "type": "object",
    "properties": {
        "path": _described("string", "A file, from the project's root. Give `line` too."),
        "line": _described("integer", "The first line, in that file or note."),
        "end": _described("integer", "The last line."),
        "commit": _described("string", "A commit's id."),
        "absent": _described("string", "One name or path that the code lacks."),
        "in": _described("string", "With `absent`: the only file or folder to search."),
        "ref": _described("string", "Another note. Give `line` too."),
    },
}
VERDICT_SCHEMA: dict[str, Any] = {
    "type": "object",
    "properties": {
        "verdict": {"type": "string", "enum": list(WORDS)},
        "id": _described("string", "One claim, in place of `ref` and `line`."),
        "ids": _described("array", "Several claims of one note.") | {"items": {"type": "string"}},
        "ref": _described("string", "The note."),
        "version": _described("string", "The note's version, as it was handed out."),
        "line": _described("integer", "The first line, counted from the top of the note's file."),
        "end": _described("integer", "The last line."),
        "why": _described("string", "One sentence: what is true now."),
        "evidence": _described("array", "Needed for holds and wrong.") | {"items": _EVIDENCE_SCHEMA},
        "new": _described("string", "For wrong: what replaces the lines, or the claim. Empty cuts them."),
        "sure": _described("boolean", "False where the verdict or the wording is a close call."),
    },
    "required": ["verdict"],
}


class Unparsed(str):
    """Stands for a line of JSON Lines that is not JSON, and says what is wrong with it."""


def parse_verdicts(text: str) -> list[object]:
    """Read a JSON array, JSON Lines, one object, or an object with `verdicts`. Raises `Refused` for other text."""
    text = text.removeprefix("\ufeff")
    try:
        value = json.loads(text)
    except (ValueError, RecursionError) as error:
        items = [_parse_line(line) for line in text.split("\n") if line.strip()]
        if text.lstrip().startswith("[") or (items and not any(isinstance(item, dict) for item in items)):
            raise Refused(f"This is neither a JSON array nor JSON Lines: {error}. Nothing was taken.") from None
        return items
    if isinstance(value, dict) and isinstance(value.get("verdicts"), list):
        value = value["verdicts"]
    return value if isinstance(value, list) else [value]


def _parse_line(line: str) -> object:
    try:
        return json.loads(line)
    except (ValueError, RecursionError) as error:
        return Unparsed(f"This line is not JSON: {getattr(error, 'msg', 'it is too large or too deeply nested')}.")


def text_in(given: Mapping[str, object], key: str) -> str | None:
    """Return a text field, or None where it is left out. Raises `Refused` for any other value."""
    value = given.get(key)
    if value is None:
        return None
    if not isinstance(value, str):
        raise Refused(f"`{key}` must be a string.")
    if len(value) > _LONGEST_TEXT:
        raise Refused(f"`{key}` is over {_LONGEST_TEXT:,} characters. Shorten it.")
    if not value.isascii() and any("\ud800" <= char <= "\udfff" for char in value):
        raise Refused(f"`{key}` is not valid Unicode.")
    return value


def number_in(given: Mapping[str, object], key: str) -> int | None:
    """Return a line number, or None where it is left out. Models often put numbers in quotes."""
    value = given.get(key)
    if value is None:
        return None
    digits = _LINE_NUMBER.fullmatch(str(value)) if isinstance(value, str | int | float) else None
    if digits is None:
        raise Refused(f"`{key}` must be a line number. Lines count from 1, from the top of the file.")
    return int(digits[1])
