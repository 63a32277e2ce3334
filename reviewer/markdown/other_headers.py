"""TOML and JSON headers, as site generators write them: reading one, and setting a key in its own form."""

import json
import re
import tomllib
from typing import Any

from reviewer.errors import Refused
from reviewer.markdown.encoding import with_newline
from reviewer.markdown.header import Header, Value
from reviewer.markdown.limits import MAX_HEADER_CHARS, MAX_HEADER_DEPTH

_TOML = re.compile(r"\s*+\+{3,}[ \t]*\r?\n(.*?)(?<=\n)\+{3,}[ \t]*(?:\r?\n|\Z)", re.S)
_LONE_CR = re.compile(r"\r(?!\n)")
_END_OF_LINE = re.compile(r"[ \t]*(?:\r\n|\n|\r|\Z)")
_JSON_KEY = re.compile(r'\s*+,?\s*+("(?:[^"\\]|\\.)*+")\s*+:\s*+')
_JSON = json.JSONDecoder(parse_int=str, parse_float=str)


def find(text: str) -> tuple[Header, tuple[int, int], int] | None:
    """Return the header, its span and the start of the body, or None if the file starts with no valid one."""
    from reviewer.markdown import standard_reader

    head = _LONE_CR.sub("\n", text[:MAX_HEADER_CHARS])  # TOML knows no such line end
    try:
        if standard_reader.form_of(head) == "TOML" and (found := _TOML.match(head)):
            return Header(_table(tomllib.loads(found[1]), 0), form="TOML"), found.span(1), found.end()
        start = len(head) - len(head.lstrip())
        values, end = _JSON.raw_decode(head, start)
        if values and isinstance(values, dict) and (rest := _END_OF_LINE.match(text, end)):
            return Header(_table(values, 0), form="JSON"), (start, end), rest.end()
    except (ValueError, RecursionError):
        pass
    return None


def with_toml_key(source: str, key: str, value: str | list[str] | None, newline: str) -> str:
    import tomlkit

    if newline == "\r":
        return with_newline(with_toml_key(with_newline(source, "\n"), key, value, "\n"), newline)
    try:
        table = tomlkit.parse(source)
        if value is None:
            table.pop(key, None)
        elif key in table:
            table[key] = value
        else:  # at the top, since a key below a `[table]` line would belong to that table
            return with_newline(tomlkit.dumps({key: value}), newline) + source
    except tomlkit.exceptions.TOMLKitError as error:
        raise Refused(f"Its TOML header cannot be changed: {error}. Edit it by hand.") from None
    return table.as_string()


def with_json_key(source: str, key: str, value: str | list[str] | None) -> str:
    return with_json_text(source, key, None if value is None else json.dumps(value, ensure_ascii=False))


def with_json_text(source: str, key: str, spelled: str | None) -> str:
    """Set one key of a JSON object to a value that is already spelled as JSON. None removes it."""
    position, lead = 1, ""
    while entry := _JSON_KEY.match(source, position):
        lead, end = source[position : entry.start(1)].rpartition(",")[2], _JSON.raw_decode(source, entry.end())[1]
        if json.loads(entry[1]) == key:
            if spelled is not None:
                return source[: entry.end()] + spelled + source[end:]
            rest = source[end:] if position > 1 else re.sub(r"^\s*,", "", source[end:])
            return source[:position] + rest
        position = end
    if spelled is None:
        return source
    return f"{source[:position]}{',' if position > 1 else ''}{lead}{json.dumps(key)}: {spelled}{source[position:]}"


def _table(values: dict[str, Any], depth: int) -> dict[str, Value]:
    return {key: _as_text(value, depth + 1) for key, value in values.items()}


def _as_text(value: Any, depth: int) -> Value:
    """Return a value with its scalars as text, which is how those of a YAML header are kept."""
    if depth > MAX_HEADER_DEPTH:
        raise ValueError("nested too deep")
    if isinstance(value, dict):
        return _table(value, depth)
    if isinstance(value, list):
        return [_as_text(item, depth + 1) for item in value]
    text = json.dumps(value) if value is None or isinstance(value, bool) else str(value)
    return text.encode("utf-8", "backslashreplace").decode()  # JSON can spell half a character
