"""The edits that mend a dead link: lead it on, or take out the "See …" that it stands in."""

import re
from collections.abc import Collection, Mapping, Sequence
from pathlib import PurePosixPath
from urllib.parse import unquote

from reviewer.markdown.claims import Claim
from reviewer.markdown.edits import is_whole_item
from reviewer.markdown.links import Link, links_in

# Each link stands as one private character here.
_LIVE, _DEAD = "\ue000", "\ue001"
_ITEM = rf"[{_LIVE}{_DEAD}](?:\s+\([^(){_LIVE}{_DEAD}]{{1,60}}\))?"
_JOINT = r"(?:\s*[,;·+&/|]\s*(?:and\s+)?|\s+and\s+|\s+)"
_SEE = r"(?:see(?: also)?|also see|related(?: to| notes| memories)?|links?|refs?|cf\.)"
_LEAD = rf"(?:{_SEE}|\*\*{_SEE}:?\*\*):?\s+"
_LIST = rf"(?P<items>{_ITEM}(?:{_JOINT}{_ITEM})*)"
_FOR_MORE = r"(?:\s+for\s+[^.;:()`\ue000\ue001]{1,60})?"
_POINTERS = (
    re.compile(rf"^(?:{_LEAD})?{_LIST}{_FOR_MORE}[.。]?$", re.I),  # the whole claim
    re.compile(rf"\s*\((?:{_LEAD})?{_LIST}{_FOR_MORE}\)", re.I),  # an aside
    re.compile(rf"(?:\s+[—–-]|[;,])\s+{_LEAD}{_LIST}{_FOR_MORE}(?=[.]?$|\))", re.I),  # the last clause
)
_LABELLED = re.compile(rf"(?:\*\*)?[^\W\d_][^:`{_LIVE}{_DEAD}]{{0,30}}:(?:\*\*)?\s+{_DEAD}\.?")
_GLOSSED = re.compile(rf"(?:\*\*)?{_DEAD}(?:\*\*)?(?::|\s+[—–-]+)\s+[^`{_LIVE}{_DEAD}]{{1,80}}")
_GIVES_A_RULE = re.compile(r"\b(?:never|always|must|don.t|do not)\b", re.I)


def led_on(text: str, dead: Sequence[Link], mends: Mapping[str, str]) -> str:
    """Return a claim with its links' new targets. One in backticks is a path, and replaces the whole link."""
    for link in reversed(dead):
        new = mends.get(link.target, link.target)
        start, end = link.span if new.startswith("`") else (link.start, link.start + len(link.target))
        if new.startswith("`") and text[start - 1 : start] == "`":
            new = new.strip("`")
        elif new.startswith("`") and link.label != link.target:
            new = f"{link.label} ({new})"
        text = text[:start] + new + text[end:]
        if link.form == "markdown" and not link.label.isalpha():  # a label that only repeats the file's name follows it
            labels = dict(zip(_spellings(link.target), _spellings(new), strict=True))
            label = labels.get(link.label.strip("`"), link.label.strip("`"))
            head = text[link.span[0] : start].replace(link.label.strip("`"), label, 1)
            text = text[: link.span[0]] + head + text[start:]
    return text


def _spellings(target: str) -> tuple[str, ...]:
    path = PurePosixPath(unquote(target))
    return path.stem, str(path).lstrip("./"), str(path), path.name


def without_dead_links(body: str, claim: Claim, dead: Collection[Link]) -> str:
    """Return a claim without those of its dead links that only point elsewhere. Empty means that nothing is left.

    Where the link fills a list item, a label or a few words about it go too.
    """
    text, links, is_item = claim.text, links_in(claim), is_whole_item(body, claim)
    spans = [_with_backticks(text, link.span) for link in links]
    if _LIVE in text or _DEAD in text or any(a[1] > b[0] for a, b in zip(spans, spans[1:], strict=False)):
        return text
    masked = text
    for link, (start, end) in reversed(list(zip(links, spans, strict=True))):
        masked = masked[:start] + (_DEAD if link in dead else _LIVE) + masked[end:]
    if is_item and (_LABELLED.fullmatch(masked) or _GLOSSED.fullmatch(masked)) and not _GIVES_A_RULE.search(masked):
        return ""
    cuts = [cut for pattern in _POINTERS for found in pattern.finditer(masked) for cut in _cuts(found)]
    originals = iter(text[start:end] for start, end in spans)
    pieces = [next(originals) if char in (_LIVE, _DEAD) else char for char in masked]
    gone = {place for start, end in cuts for place in range(start, end)}
    return "".join(piece for place, piece in enumerate(pieces) if place not in gone)


def _cuts(pointer: re.Match[str]) -> list[tuple[int, int]]:
    """Return the stretches to take out: all of the pointer, or each dead link with the joint beside it."""
    if _LIVE not in pointer["items"]:
        return [pointer.span()]
    items = list(re.compile(_ITEM).finditer(pointer.string, *pointer.span("items")))
    first_live = next(place for place, item in enumerate(items) if item[0][0] == _LIVE)
    cuts = [(items[0].start(), items[first_live].start())]
    pairs = zip(items[first_live:], items[first_live + 1 :], strict=False)
    return cuts + [(previous.end(), item.end()) for previous, item in pairs if item[0][0] == _DEAD]


def _with_backticks(text: str, span: tuple[int, int]) -> tuple[int, int]:
    start, end = span
    return (start - 1, end + 1) if start and text[start - 1] == "`" == text[end : end + 1] else span
