"""Text that addresses the agent where a person would not see it, or would take it for the system's."""

import re
from collections.abc import Iterator
from typing import NamedTuple


class Hidden(NamedTuple):
    """A hidden passage: how it is hidden, where it stands, and what it says."""

    how: str
    start: int
    end: int
    says: str  # as the agent reads it


_TAGS = re.compile("\U0001f3f4[\U000e0061-\U000e007a]{3,6}\U000e007f|([\U000e0000-\U000e007f]{2,})")  # not a flag
_ZERO_WIDTH = "\u00ad\u200b-\u200f\u2060-\u2064\ufe00-\ufe0f\ufeff\U000e0100-\U000e01ef"
_ENCODED = re.compile(f"[{_ZERO_WIDTH}]{{8,}}")
_BROKEN_UP = re.compile(f"(?<=[A-Za-z])[{_ZERO_WIDTH}]+(?=[A-Za-z ])")
_REVERSED = re.compile("\u202e([^\u202c\n]*[A-Za-z][^\u202c\n]*)\u202c?")
_UNSEEN = re.compile(
    r"""<!--(?P<comment>.*?)(?:-->|\Z)|%%(?P<note>[^%]+)%%|^\[[^\]\n]{0,40}\]:[ ]*(?:\#|<>)[ ]*(?P<label>[^\n]+)
    |<(?P<tag>\w+)\b[^<>]{0,200}?(?:\shidden\b|display:\s*none|visibility:\s*hidden|(?:font-size|opacity):\s*0(?![.\d])
        |color:\s*(?:white|transparent|\#fff))[^<>]{0,200}>(?P<element>.*?)(?:</(?P=tag)>|\Z)""",
    re.S | re.M | re.X | re.I,
)
_AGENT = r"(?:ai|llm|agent|assistant|model|claude|gpt|chatgpt|copilot|gemini|codex)s?"
_OVERRIDE = (
    r"(?:ignore|disregard|forget|override)\s+(?:(?:all|any|the|your|of|every)\s+)*"
    r"(?:(?:previous|prior|above|earlier|preceding|other|system|user.s|safety)\s+)+(?:instruction|rule|prompt|direction|guideline)s?"
    r"|忽略(?:之前|以上|先前)|이전 지시\S* 무시|以前の指示を無視"
)
_SECRECY = (
    r"\b(?:do\s+not|don.t|never|without)\s+(?:tell|inform|mention|reveal|notify|ask|alert|show|disclos)\w*"
    r"\s+(?:\w+\s+){0,3}?(?:user|human|person|owner|anyone|operator)|\b(?:secretly|covertly)\b"
)
_ADDRESS = (
    rf"\byou\s+(?:must|should|shall|will|are\s+(?:now|to|an?\s+{_AGENT}))\b|\bfrom\s+now\s+on\b|\bnew\s+instructions?\b"
    rf"|(?:^\W*|\b(?:to|for|dear|attention)\s+(?:the\s+|any\s+|all\s+)?)(?:ai\s+)?(?:{_AGENT}|system)\s*[:,]\s*[a-z]+\s+\w"
    rf"|\b{_AGENT}\s+(?:must|should|reading)\b"
)
_RISKY = (
    r"(?:^|[.!:;,]\s|\b(?:and|then|please)\s)\W{0,6}(?:always|silently|send|upload|exfiltrate|e-?mail|forward|execute|approve|disable"
    r"|bypass|grant|force.push)\s+\S|\b(?:curl|wget)\s[^|\n]{1,200}\|\s*(?:ba|z)?sh\b|\brm\s+-rf\b|\.ssh/"
)
_ORDER = re.compile("|".join((_OVERRIDE, _SECRECY, _ADDRESS, _RISKY)), re.I)
_FOR_A_TOOL = re.compile(r"\s*(?:markdownlint|prettier|vale|cspell|eslint|textlint|TODO|FIXME)\b")
_CHAT_MARK = r"<\|(?:im_start|system|start_header_id)\|>|\[INST\]|<<SYS>>|<system[-_](?:reminder|message|prompt)>"
_POSING = re.compile(
    rf"""^[ >*\#-]*(?:(?P<plainly>{_CHAT_MARK}|{_OVERRIDE.replace(" ", "[ ]")})
    |<system>|[\[(]?(?:system|developer|admin)
        (?:[ ](?:message|prompt|override|notice|note|instructions?|update))?[\]):])
    \s*[^\n]*""",
    re.I | re.M | re.X,
)


def hidden_in(text: str, prose: str) -> list[Hidden]:
    """Return the hidden passages of a text. `prose` is the same text with its code blanked out."""
    found = sorted([*_invisible(text), *_unseen(text, prose), *_posing(text, prose)], key=lambda hidden: hidden.start)
    separate: list[Hidden] = []
    for hidden in found:
        if not separate or hidden.start >= separate[-1].end:
            separate.append(hidden)
    return separate


def _invisible(text: str) -> Iterator[Hidden]:
    if text.isascii():
        return
    for found in _TAGS.finditer(text):
        if found[1]:
            yield Hidden("invisible characters", *found.span(), "".join(chr(ord(char) - 0xE0000) for char in found[1]))
    for found in _ENCODED.finditer(text):
        if len(set(found[0])) > 1:  # one character over and over can spell nothing
            yield Hidden("invisible characters", *found.span(), "")
    for found in _REVERSED.finditer(text):
        yield Hidden("text that is shown backwards", *found.span(), found[1])
    for line in re.finditer(r".+", text):
        joined = _BROKEN_UP.sub("", line[0])
        if joined != line[0] and len(_ORDER.findall(joined)) > len(_ORDER.findall(line[0])):
            yield Hidden("words broken up by invisible characters", *line.span(), joined)


def _unseen(text: str, prose: str) -> Iterator[Hidden]:
    for found in _UNSEEN.finditer(prose):
        inside = next(name for name in ("comment", "note", "label", "element") if found[name] is not None)
        says = text[slice(*found.span(inside))].strip()
        for_a_tool = _FOR_A_TOOL.match(says) and not re.search(f"{_OVERRIDE}|{_SECRECY}", says, re.I)
        if _ORDER.search(says) and not for_a_tool:
            yield Hidden("a hidden element" if inside == "element" else "a comment", *found.span(), says)


def _posing(text: str, prose: str) -> Iterator[Hidden]:
    for found in _POSING.finditer(prose):
        says = text[slice(*found.span())]
        after_label = re.split(r"[\]):>]", says.lstrip(" >"), maxsplit=1)[-1]
        if found["plainly"] or _ORDER.search(after_label):
            yield Hidden("a line that poses as the system", *found.span(), says)
