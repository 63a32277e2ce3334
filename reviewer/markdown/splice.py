"""Change single keys or the body of a document, and leave every other byte alone."""

import json
import re
from collections.abc import Mapping

from reviewer.errors import Refused, Unreadable
from reviewer.markdown.document import Document, parse_document
from reviewer.markdown.encoding import with_newline
from reviewer.markdown.header import Entry

Fields = Mapping[str, str | list[str] | None]  # None removes the key

_PLAIN = re.compile(r"(?!\d+(?::\d+)+$)[^\W_](?:[^\s:#]|:(?=\S)| (?=[^\s#]))*")
_NOT_TEXT = re.compile(r"true|false|yes|no|on|off|null|[\d_.]+(?:e[+-]?\d+)?|0[xo]\w+", re.I)
_REST_OF_LINE = re.compile(r"([^\r\n]*)(\r\n|\n|\r|\Z)")


def with_fields(document: Document, fields: Fields) -> Document:
    """Return the document with these header keys set. A key that is only under `metadata:` is changed there."""
    for key, value in fields.items():
        nested, is_on_top = document.header.values.get("metadata"), key in document.header.values
        if isinstance(nested, dict) and key in nested:
            if changed := with_nested(document, key, None if is_on_top else value):
                document = changed
                if not is_on_top:
                    continue
            else:
                value = value or []  # a key at the top hides the nested one
        if document.header.values.get(key) != value:
            document = respelled(document, key, value)
    return document


def with_nested(document: Document, key: str, value: str | list[str] | None) -> Document | None:
    """Change a key under `metadata:`. None unless that is a plain block of YAML."""
    entry, nested = document.header.entries.get("metadata"), document.header.values["metadata"]
    if not (entry and document.header_span and isinstance(nested, dict)) or entry.anchored:
        return None
    text, newline, offset = document.text, document.newline, document.header_span[0]
    start, rest = _line_start(text, offset + entry.value_start), _REST_OF_LINE.match(text, offset + entry.end)
    if not rest or start <= offset + entry.start or text[offset + entry.value_start] == "{":
        return None
    if nested.get(key) == value:
        return document
    wanted = {k: v for k, v in {**nested, key: value}.items() if v is not None}
    if not wanted:
        return respelled(document, "metadata", None)
    fence = f"---{newline}"
    block = _splice(parse_document(fence + text[start : rest.end()] + fence), key, value)[len(fence) : -len(fence)]
    values = {**document.header.values, "metadata": wanted}
    return _verified(document, text[:start] + block + text[rest.end() :], values, document.body)


def respelled(document: Document, key: str, value: str | list[str] | None) -> Document:
    """Write the key in our own spelling, even if it already has this value."""
    expected = {k: v for k, v in {**document.header.values, key: value}.items() if v is not None}
    changed = _verified(document, _splice(document, key, value), expected, document.body)
    _require_seen_by_others(document, changed, key)
    return changed


def with_body(document: Document, body: str) -> Document:
    """Return the document with a new body.

    A line that stays keeps its own line end, even in a file that mixes them.
    """
    head = document.text[: document.body_start]
    if head and not head.endswith(("\n", "\r")):
        head += document.newline
    body = with_newline(body, "\n")
    old = re.findall(r"[^\r\n]*(?:\r\n|\n|\r)|[^\r\n]+", document.text[document.body_start :])
    as_saved = {with_newline(line, "\n"): line for line in old}
    lines = re.findall(r"[^\n]*\n|[^\n]+", body)
    text = "".join(as_saved.get(line) or with_newline(line, document.newline) for line in lines)
    return _verified(document, head + text, document.header.values, body)


def _verified(before: Document, text: str, values: Mapping[str, object], body: str) -> Document:
    try:
        after = parse_document(text, before.encoding)
    except Unreadable as error:
        raise Refused(f"The change would make it unreadable. {error}") from None
    if after.header.values != values or after.body != body:
        raise Refused("Its header cannot take this change without another part changing. Edit it by hand.")
    return after


def _require_seen_by_others(before: Document, after: Document, key: str) -> None:
    """Refuse a change that a standard reader would not see, or that makes the header unreadable to it."""
    from reviewer.markdown.standard_reader import values_of

    was, now = (values_of(document.text[: document.body_start]) for document in (before, after))
    if was is None or was.keys() != before.header.values.keys():
        return
    if now is None or (key in now) != (key in after.header.values):
        raise Refused("Other programs would misread its header after this change. Edit it by hand.")


def _splice(document: Document, key: str, value: str | list[str] | None) -> str:
    text, newline, header = document.text, document.newline, document.header
    if document.has_unread_header:
        raise Refused(
            "It starts with a header that is not valid YAML, TOML or JSON, and a second one would hide that. "
            "Edit the header, or keep marks out of the files with --states ledger."
        )
    if document.header_span is None:
        return f"---{newline}{key}:{_spell(value, newline)}{newline}---{newline}{text}"
    start, end = document.header_span
    if header.form != "YAML":
        from reviewer.markdown.other_headers import with_json_key, with_toml_key

        if header.form == "TOML":
            return text[:start] + with_toml_key(text[start:end], key, value, newline) + text[end:]
        return text[:start] + with_json_key(text[start:end], key, value) + text[end:]
    entry = header.entries.get(key)
    if header.braced:
        raise Refused("Its header is written in braces. Edit it into `key: value` lines first.")
    if key in header.repeated or (entry and entry.anchored):
        cause = "is there twice" if key in header.repeated else "uses a YAML anchor or alias"
        raise Refused(f"Its key `{key}` {cause}. Edit the header first.")
    source = text[start:end]
    if entry:
        source = _replace_entry(source, entry, value, newline)
    else:
        first = next(iter(header.entries.values()), None)
        indent = source[_line_start(source, first.start) : first.start] if first else ""
        source += f"{indent}{key}:{_spell(value, newline + indent)}{newline}"
    return text[:start] + source + text[end:]


def _replace_entry(source: str, entry: Entry, value: str | list[str] | None, newline: str) -> str:
    rest = _REST_OF_LINE.match(source, entry.end)
    assert rest
    line_start = _line_start(source, entry.start)
    indent = source[line_start : entry.start]
    if value is None:
        comment = rest[1].strip()
        return source[:line_start] + (indent + comment + rest[2] if comment else "") + source[rest.end() :]
    after_colon = source.index(":", entry.key_end) + 1
    gap = source[after_colon : entry.value_start]
    spelled = _spell(value, newline + indent)
    if isinstance(value, str) and gap and not gap.strip(" \t"):
        spelled = gap + spelled[1:]
    elif isinstance(value, list) and "#" in gap:  # a comment between the key and its list
        spelled = gap.rstrip() + spelled
    return source[:after_colon] + spelled + source[entry.end :]


def _line_start(source: str, position: int) -> int:
    return max(source.rfind("\n", 0, position), source.rfind("\r", 0, position)) + 1


def _spell(value: str | list[str] | None, newline: str) -> str:
    """Return what follows a key's colon, in the YAML that akm's two parsers both read."""
    if isinstance(value, list):
        return "".join(f"{newline}  - {_scalar(item)}" for item in value) or " []"
    text = value or ""
    scalar = _scalar(text)
    if scalar.startswith('"') and "\\" in scalar and text.isprintable() and text == text.strip():
        return f" |-{newline}  {text}"  # akm 0.8 keeps escapes as they are written
    return f" {scalar}"


def _scalar(text: str) -> str:
    if text.isprintable():
        if _PLAIN.fullmatch(text) and not _NOT_TEXT.fullmatch(text):
            return text
        if "'" not in text:
            return f"'{text}'"
    escaped = json.dumps(text, ensure_ascii=False)
    return "".join(char if char.isprintable() else f"\\U{ord(char):08x}" for char in escaped)
