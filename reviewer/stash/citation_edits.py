"""The edits that mend a stale citation: a swap, a short mark beside the name, or the cut of a whole item."""

import posixpath
import re
from collections.abc import Iterable, Mapping, Sequence

from reviewer.markdown.edits import is_whole_item
from reviewer.project.citations import code_spans
from reviewer.project.removal_phrases import MARK
from reviewer.stash.cited import Cited

TextEdit = tuple[int, int, str]  # start and end in the claim, and what goes there

_TREE_DRAWING = re.compile(r"[├└│]|[|`+]--")
_REFERENCE = re.compile(r"\s*\[[^\]]+\]:\s+$")
_LINE_NUMBER = re.compile(r":\d")
_AFTER_A_NAME = re.compile(r"(?::[\d,–-]*\d|::\w+|\(\)|/)?")
_GOES_ON = re.compile(r"['’/|<-]\S|\w|:\d|\s\(|\slines? \d|\s--?\w")  # a mark here would split what belongs together
_NAMES = r"§(?:\s*(?:[,/+&]|and)\s*§)*"
_LABEL = r"(?:\*\*[^*]{1,40}\*\*:?|[^\W\d_][\w ]{0,30}:)"
# What an item may say beside its names, which stand as §: what they are, or a few words that lead up to them.
_ONLY_ABOUT_NAMES = re.compile(
    rf"(?:{_LABEL}\s+)?\**{_NAMES}\**(?:(?::|\s+[—–-]+)\s+(?:[^\s§]++\s*+){{1,10}})?\.?"
    rf"|(?:[^\s§:]+\s+){{1,4}}{_NAMES}\.?"
    rf"|\|\s*{_NAMES}\s*\|[^|§]{{0,80}}\|"
)
_SAYS_MORE = re.compile(
    r"`|\]\(|\[\[|[;→]|\b(?:never|always|must|should|only if|not|no|don.t|because|but|use|see|run|call)\b|\w[./]\w",
    re.I,
)


def swapped(in_claim: Sequence[Cited], new: Mapping[str, str]) -> str:
    """Return the text of the claim in which these names stand, with the new ones in their places."""
    edits = (swap(cited, new[cited.citation.name]) for cited in in_claim if cited.citation.name in new)
    return _applied(in_claim[0].claim.text, filter(None, edits))


def marked(in_claim: Sequence[Cited], remarks: Mapping[str, str]) -> str:
    """Return the text of the claim in which these names stand, with its remark after each, once."""
    edits = []
    for name, remark in remarks.items():
        marks = (mark(cited, remark) for cited in in_claim if cited.citation.name == name)
        edits += list(filter(None, marks))[:1]
    return _applied(in_claim[0].claim.text, edits)


def _applied(text: str, edits: Iterable[TextEdit]) -> str:
    """Return a claim's text with these edits. Of two that overlap, the later one counts."""
    limit = len(text)
    for start, end, new in sorted(edits, reverse=True):
        if end <= limit:
            text, limit = text[:start] + new + text[end:], start
    return text


def swap(cited: Cited, replacement: str, was_split: bool = False) -> TextEdit | None:
    """Return the edit that writes a new name or value, or None where that would leave something wrong beside it."""
    text, (start, end) = cited.claim.text, _place(cited)
    if cited.citation.kind != "path":
        return start, end, replacement
    line_start = text.rfind("\n", 0, start) + 1
    span = _span_around(cited)
    is_command = cited.claim.kind == "code" or bool(span and " " in span[2].replace(cited.citation.name, ""))
    if cited.claim.kind == "code" and _TREE_DRAWING.search(text, line_start, start):
        return None
    if was_split and (_LINE_NUMBER.match(text, end) or (is_command and replacement.endswith("/"))):
        return None
    if is_command and posixpath.splitext(replacement)[1] != posixpath.splitext(cited.citation.name)[1]:
        return None  # a program in another language is started in another way
    if " " not in replacement or " " in cited.citation.name:
        return start, end, replacement
    if _REFERENCE.match(text, line_start, start):
        return start, end, f"<{replacement}>"
    if is_command:
        before = text[span.start(2) if span else line_start : start]
        is_quoted = before.count('"') % 2 or before.count("'") % 2
        return start, end, replacement if is_quoted else f'"{replacement}"'
    return start, end, replacement if span else f"`{replacement}`"


def mark(cited: Cited, remark: str) -> TextEdit | None:
    """Return the edit that puts a remark right after a name, or None where the name does not stand free."""
    text, (start, end) = cited.claim.text, _place(cited)
    if cited.header_line or cited.claim.kind not in ("sentence", "row"):
        return None
    if (whole := _whole_name(cited)) is None:
        return None
    start, end = whole
    if text[:start].endswith("**") and text.startswith("**", end):
        end += 2
    is_in_quotes = text.count('"', 0, start) % 2 or text.count("[", 0, start) > text.count("]", 0, start)
    if is_in_quotes or _GOES_ON.match(text, end):
        return None
    return end, end, remark


def is_inside_code(cited: Cited) -> bool:
    """Tell whether a name is only a part of a longer piece of code."""
    return _whole_name(cited) is None


def says_nothing_else(gone: Sequence[Cited]) -> bool:
    """Tell whether the claim of these names is a whole item or row that only names them, or says what they are."""
    claim, places = gone[0].claim, {_whole_name(cited) for cited in gone}
    if None in places or gone[0].header_line or not is_whole_item(gone[0].source, claim):
        return False
    rest = _applied(claim.text, [(*place, "§") for place in places if place])
    return bool(_ONLY_ABOUT_NAMES.fullmatch(rest)) and not _SAYS_MORE.search(rest) and not re.search(MARK, rest)


def _whole_name(cited: Cited) -> tuple[int, int] | None:
    """Return where a name stands with its backticks and line number. None if it is a part of longer code."""
    text, (start, end) = cited.claim.text, _place(cited)
    suffix = _AFTER_A_NAME.match(text, end)
    assert suffix
    if (span := _span_around(cited)) is None:
        return start, suffix.end()
    is_call = cited.citation.kind == "symbol" and re.fullmatch(r"\([^()]*\)", text[end : span.end(2)])
    starts_with_it = start == span.start(2) or cited.citation.kind == "script"
    return span.span() if starts_with_it and (suffix.end() == span.end(2) or is_call) else None


def _span_around(cited: Cited) -> re.Match[str] | None:
    start, _ = _place(cited)
    spans = code_spans(cited.claim.text) if cited.claim.kind != "code" else ()
    return next((span for span in spans if span.start() <= start < span.end()), None)


def _place(cited: Cited) -> tuple[int, int]:
    return cited.citation.start - cited.claim.start, cited.citation.end - cited.claim.start
