"""Read a YAML header as its writer meant it, and remember where each key stands.

Every scalar stays the text that was written, so `no`, `0123` and `2026-13-45` survive.
"""

import re
from collections.abc import Callable, Iterator
from typing import Any

import yaml

from reviewer.errors import Unreadable
from reviewer.markdown.header import Entry, Header, Value
from reviewer.markdown.limits import MAX_ALIASED_VALUES, MAX_HEADER_CHARS, MAX_HEADER_DEPTH

_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_PRIVATE = 0xF0000
_SYNTAX = ":#`@*&!%\"'[]{},|>?-"
_MASK_SYNTAX = {ord(char): _PRIVATE + ord(char) for char in _SYNTAX}
_UNPRINTABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")
_MASKED = re.compile("[\U000f0000-\U000fffff]")

_PROSE_KEYS = ("description", "title", "name", "summary")
_LINE_START = r"(?:^|(?<=\r))"
_WRAPPED_LINES = r"(?:(?:\r\n|\n|\r)[ \t]+[^#\s][^\r\n]*)*"
_PROSE = re.compile(rf"{_LINE_START}((?:{'|'.join(_PROSE_KEYS)}):[ \t]+)([^\s\"'|>][^\r\n]*{_WRAPPED_LINES})", re.M)
_LOOKS_LIKE_SYNTAX = re.compile(r"^[`@*&!%\[{,?#-]|\s#|:(?:\s|$)")
_SWALLOWED_KEY = re.compile(r"[\r\n][ \t]+(?:beliefState|captureMode|contradictedBy|supersededBy):")
_ENTRY_START = re.compile(rf"{_LINE_START}(?=[^\s#-])", re.M)
_BARE_GLOB = re.compile(r"([ \t]*- )(\*[*./].*)", re.S)  # as in a rule's `paths:`. YAML takes it for an alias
_INLINE_VALUE = re.compile(r"([ \t]*(?:- )?([\w.-][\w. -]*):[ \t]+)([^\s].*)", re.S)


def parse_header(text: str) -> Header:
    if len(text) > MAX_HEADER_CHARS:
        raise Unreadable(f"Its header is over {MAX_HEADER_CHARS // 1024} KB. Move long text into the body.")
    masked = mask_prose(text)
    try:
        return _Builder(masked, masked != text).header()
    except yaml.YAMLError:
        pass
    try:
        return _Builder(mask_broken_values(masked, _is_valid), True).header()
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        where = f" near line {mark.line + 2}" if mark else ""
        cause = getattr(error, "problem", None) or "invalid YAML"
        raise Unreadable(f"Its header cannot be read{where}: {cause}. Edit the header.") from None


def _is_valid(text: str) -> bool:
    try:
        _Builder(text, False).header()
    except yaml.YAMLError:
        return False
    return True


def _check_depth(depth: int) -> None:
    if depth > MAX_HEADER_DEPTH:
        raise Unreadable(f"Its header is nested over {MAX_HEADER_DEPTH} deep. Flatten it.")


def _depth_of(value: Value) -> int:
    if isinstance(value, str):
        return 0
    return 1 + max(map(_depth_of, value.values() if isinstance(value, dict) else value), default=0)


class _Builder:
    """Builds a header from YAML events, since the C composer recurses without a bound and can crash the process."""

    def __init__(self, text: str, masked: bool) -> None:
        self._text = text
        self._masked = masked
        self._events: Iterator[Any] = iter(_LOADER(text).get_event, None)
        self._anchors: dict[str, tuple[Value, int]] = {}
        self._size = 0
        self._aliased = 0
        self._anchor_uses = 0
        self._end = 0

    def header(self) -> Header:
        next(self._events)
        if isinstance(next(self._events), yaml.StreamEndEvent):
            return Header()
        root = next(self._events)
        if not isinstance(root, yaml.MappingStartEvent):
            raise yaml.MarkedYAMLError(problem="expected `key: value` lines")
        header = Header(braced=bool(root.flow_style), lenient=self._masked)
        while not isinstance(key_event := next(self._events), yaml.MappingEndEvent):
            uses_before = self._anchor_uses
            key = str(self._value(key_event, 1))
            event = next(self._events)
            value = self._value(event, 1)
            if key in header.values:
                header.repeated[key] = header.repeated.get(key, False) or header.values[key] != value
            header.values[key] = value
            end = self._end
            while self._text[end - 1] in " \t\r\n":
                end -= 1
            header.entries[key] = Entry(
                key_event.start_mark.index,
                key_event.end_mark.index,
                event.start_mark.index,
                end,
                self._anchor_uses > uses_before,
            )
        next(self._events)
        if not isinstance(next(self._events), yaml.StreamEndEvent):
            raise yaml.MarkedYAMLError(problem="it holds a second YAML document")
        return header

    def _value(self, event: Any, depth: int) -> Value:
        size_before = self._size
        self._size += 1
        value: Value
        if isinstance(event, yaml.ScalarEvent):
            assert event.end_mark
            self._end = event.end_mark.index
            value = unmask(event.value) if self._masked else event.value
        elif isinstance(event, yaml.AliasEvent):
            return self._alias(event, depth)
        else:
            value = self._collection(event, depth)
        if event.anchor:
            self._anchor_uses += 1
            self._anchors[event.anchor] = (value, self._size - size_before)
        return value

    def _collection(self, opening: Any, depth: int) -> Value:
        _check_depth(depth)
        items = []
        event: Any
        while not isinstance(event := next(self._events), yaml.CollectionEndEvent):
            items.append(self._value(event, depth + 1))
        if opening.flow_style:
            assert event.end_mark
            self._end = event.end_mark.index
        if isinstance(opening, yaml.SequenceStartEvent):
            return items
        return {str(key): value for key, value in zip(items[::2], items[1::2], strict=True)}

    def _alias(self, event: Any, depth: int) -> Value:
        if event.anchor not in self._anchors:
            raise yaml.MarkedYAMLError(problem="undefined alias", problem_mark=event.start_mark)
        value, size = self._anchors[event.anchor]
        _check_depth(depth + _depth_of(value))
        self._end = event.end_mark.index
        self._anchor_uses += 1
        # A long text counts by its length, and nested aliases by all that they stand for.
        self._aliased += size + len(repr(value)) // 100
        self._size += size
        if self._aliased > MAX_ALIASED_VALUES:
            raise Unreadable(f"Its YAML aliases stand for over {MAX_ALIASED_VALUES:,} values. Write the values out.")
        return value


def mask_prose(text: str) -> str:
    """Hide from YAML all control characters, and `: `, ` #` and the like in an unquoted description."""
    text = _UNPRINTABLE.sub(lambda found: chr(_PRIVATE + ord(found[0])), text)
    return _PROSE.sub(_mask_if_needed, text)


def _mask_if_needed(found: re.Match[str]) -> str:
    if not _LOOKS_LIKE_SYNTAX.search(found[2]) or _SWALLOWED_KEY.search(found[2]):
        return found[0]
    return found[1] + found[2].translate(_MASK_SYNTAX)


def mask_broken_values(text: str, is_valid: Callable[[str], bool]) -> str:
    """Hide the syntax in each `key: text` line that YAML rejects. A broken list or map stays an error."""

    def mend(line: str) -> str:
        if glob := _BARE_GLOB.fullmatch(line):
            return glob[1] + glob[2].translate(_MASK_SYNTAX)
        found = _INLINE_VALUE.fullmatch(line)
        if not found or is_valid(line.lstrip(" -")):
            return line
        if found[3][0] in "[{" and found[2] not in (*_PROSE_KEYS, "globs"):
            return line
        return found[1] + found[3].translate(_MASK_SYNTAX)

    return "".join(
        entry if is_valid(entry) else "".join(map(mend, entry.splitlines(keepends=True)))
        for entry in _ENTRY_START.split(text)
    )


def unmask(text: str) -> str:
    return _MASKED.sub(lambda found: chr(ord(found[0]) - _PRIVATE), text)
