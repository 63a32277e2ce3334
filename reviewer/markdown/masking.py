"""Hide from the YAML parser the characters that a writer meant as plain text.

Each is swapped for one private-use character, so offsets still point into the real file.
"""

import re
from collections.abc import Callable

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
_INLINE_VALUE = re.compile(r"([ \t]*(?:- )?([\w.-][\w. -]*):[ \t]+)([^\s].*)", re.S)


def mask_prose(text: str) -> str:
    """Control characters anywhere, and `: `, ` #` and the like in an unquoted description."""
    text = _UNPRINTABLE.sub(lambda found: chr(_PRIVATE + ord(found[0])), text)
    return _PROSE.sub(_mask_if_needed, text)


def _mask_if_needed(found: re.Match[str]) -> str:
    if not _LOOKS_LIKE_SYNTAX.search(found[2]) or _SWALLOWED_KEY.search(found[2]):
        return found[0]
    return found[1] + found[2].translate(_MASK_SYNTAX)


def mask_broken_values(text: str, is_valid: Callable[[str], bool]) -> str:
    """Each `key: text` line that YAML rejects. A broken list or map stays an error."""

    def mend(line: str) -> str:
        found = _INLINE_VALUE.fullmatch(line)
        if not found or is_valid(line.lstrip(" -")):
            return line
        if found[3][0] in "[{" and found[2] not in _PROSE_KEYS:
            return line
        return found[1] + found[3].translate(_MASK_SYNTAX)

    return "".join(
        entry if is_valid(entry) else "".join(map(mend, entry.splitlines(keepends=True)))
        for entry in _ENTRY_START.split(text)
    )


def unmask(text: str) -> str:
    return _MASKED.sub(lambda found: chr(ord(found[0]) - _PRIVATE), text)
