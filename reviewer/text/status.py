"""The words with which notes call a matter open, settled, corrected or past."""

import re

_FINISHED = (
    "done|fixed|resolved|closed|implemented|shipped|landed|merged|built|verified|decided|completed?|finished|added"
    "|wired|approved|ruled|solved|released|deployed|tested|supported|started|written|confirmed"
)
_CLOSING = "done|fixed|resolved|closed|implemented|shipped|landed|merged|decided|completed|solved|ruled"
_OPEN = re.compile(
    rf"""\b(?:not|n't)\ (?:yet\ |been\ |yet\ been\ )?(?:{_FINISHED})\b(?!\ (?:by|as|to|with|in\ a)\b)
    |\bnot\ yet\b|\b(?:no|not|nothing)\b[^.;:]{{1,60}}\byet\b|\byet\ to\ be\b
    |\b(?:still|left|remains?|stays?)\ (?:open|missing|pending|broken|failing|unfixed|outstanding|to\ (?:do|be))\b
    |\b(?:is|are|status:?)\ (?:open|pending|outstanding|planned|in\ progress)\b|\b(?:half|partly|partially)\ fixed\b
    |\b(?:open|known|outstanding)\ (?:bug|issue|item|question|gap|defect|problem)s?\b
    |\b(?:awaiting|unverified|unimplemented|unresolved|unfixed|undecided|to-?do|tbd|wip)\b
    |(?:^|[(\[—–,:;]\ ?)(?:pending|in\ progress|planned|open)\b(?=\ ?(?:[)\].,:;—–]|$))
    |\b(?:comes?\ later|separate\ later|needs\ (?:a\ )?fix)\b
    |尚未|待办|待定|未完成|未实现|未対応|미완료|미구현""",
    re.I | re.X,
)
_OPEN_HEADING = re.compile(
    r"\b(?:open|pending|to-?dos?|outstanding|remaining|unresolved|in progress|next steps?|gaps"
    r"|known (?:bug|issue|gap|problem)s?)\b",
    re.I,
)
_SETTLED = re.compile(
    rf"""\b(?:now|since|already|finally)\ (?:been\ |fully\ )?(?:{_FINISHED})\b
    |\b(?:been|was|were|is|are|all|both|status:?)\ (?:now\ |fully\ |all\ )?(?:{_CLOSING})\b
        (?!\ (?:as|to|against|at)\b)
    |(?:^|[(\[—–:;.]\ ?|~~\ )(?:{_CLOSING})\b(?!-)(?=\ ?(?:[)\].,:;—–(]|$|\d|(?:in|by|on|at|via|with|round)\b))
    |\b(?:{_CLOSING})\ (?:(?:in|on|at)\ )?(?:20\d\d-|\#\d|PR\b|commit\b|round\b|v\d)|\bmerged\ (?:in)?to\ \w
    |^(?:fixed|resolved|closed|implemented|shipped)\ |(?-i:\b(?:{_CLOSING.upper()})\b)|✅
    |已完成|已修复|已解决|対応済み|완료됨""",
    re.I | re.X,
)
_SETTLED_HEADING = re.compile(rf"(?<!not )(?<!fail )(?<!fail-)\b(?:{_CLOSING})\b", re.I)
_ENDS = re.compile(
    r"""\bno\ longer\b|\b(?:is|are)\ gone\b|\bused\ to\ (?:be|say|have)\b
    |\b(?:was|were|been)\ (?:removed|reverted|reversed|retired|deleted)\b""",
    re.I | re.X,
)
_REFUTES = re.compile(
    r"\b(?:is|was|are|were|proved|turned out) (?:\w+ )?(?:false|wrong|incorrect|mistaken)\b|~~\S", re.I
)
_REVISES = re.compile(
    r"""(?:^|[(\[—–.]\ ?)(?:correct(?:ed|ion)|reversed|updated?|revised|retracted|decision)\b(?=\ ?(?:[:(,]|\d|on\b))
    |\b(?:previously|originally|formerly|retired|removed|deleted|reverted|replaced|(?:is|are|has|have)\ now)\b
    |\ban?\ earlier\ (?:version|note)\b""",
    re.I | re.X,
)
_QUOTED = re.compile(r'"([^"]{12,400})"|“([^”]{12,400})”|~~(.{12,600}?)~~', re.S)
_NARRATES = re.compile(
    r"(?<!\bis )(?<!\bbe )(?<!\bare )(?<!\bthe )(?<!\ba )(?<=\w )[a-z]{3,}[^e]ed (?:an?|the|X|\d+)\b"
)
_SHORTEST_QUOTE = 4  # words
_LONGEST_STATUS_HEADING = 4  # words before any aside. A longer heading is a sentence about something else
_PAST = re.compile(
    r"""\b(?:was|were|had|old|former(?:ly)?|previous(?:ly)?|originally|legacy|historical|outdated|obsolete|stale|gone
    |remov\w+|delet\w+|dropped|retired|renam\w+|replac\w+|supersed\w+|deprecat\w+|moved
    |no\ longer|used\ to|pre-\w+)\b|~~""",
    re.I | re.X,
)
_CODE = re.compile(r"`[^`]*`|\[\[[^\]]*\]\]|\]\([^)]*\)")
_CLOSING_MARKS = re.compile(r"(?<![.!?。！？])[.!?。！？]+[\"'”’)*_~」』）]*$")
_MARK = re.compile(r"\((?:(?:Outdated|Settled)[;:]|(?:removed in [0-9a-f]{7}|since removed)\))")


def is_open(text: str, heading: str = "") -> bool:
    """Tell whether a claim, or its heading, calls something unfinished."""
    prose, label = _prose(text), heading_label(heading)
    listed = _OPEN_HEADING.search(label) and not _SETTLED_HEADING.search(heading) and not looks_back(text)
    said = _OPEN.search(prose) or listed
    return bool(said) and not _SETTLED.search(_OPEN.sub("", prose)) and "~~" not in text and not is_marked(text)


def is_settled(text: str, heading: str = "") -> bool:
    prose = _prose(text)
    return bool(_SETTLED.search(prose) or _SETTLED_HEADING.search(heading_label(heading))) and not _OPEN.search(prose)


def announces_change(text: str) -> bool:
    prose = _prose(text)
    return any(pattern.search(prose) for pattern in (_ENDS, _REFUTES, _REVISES))


def refuted(text: str) -> list[str]:
    """Return the passages that a claim quotes and calls false, or strikes out."""
    quotes = [next(filter(None, found)) for found in _QUOTED.findall(text)]
    quotes = [quote for quote in quotes if len(quote.split()) >= _SHORTEST_QUOTE]
    if not quotes or is_marked(text):
        return []
    return quotes if "~~" in text or _REFUTES.search(_prose(_QUOTED.sub("X", text))) else []


def looks_back(text: str) -> bool:
    """Tell whether a claim speaks of how things were, so that an old name in it is no mistake."""
    return bool(_PAST.search(_prose(text)))


def narrates(text: str) -> bool:
    """Tell whether a claim reports what something did: "the build printed a warning"."""
    return bool(_NARRATES.search(_prose(text)))


def is_marked(text: str) -> bool:
    """Tell whether an accepted proposal has already marked the claim as outdated."""
    return bool(_MARK.search(text))


def marked(text: str, remark: str) -> str:
    """Return the claim with the remark before its closing marks, so that it stays one sentence or row."""
    stem = _CLOSING_MARKS.sub("", text.rstrip("| "))
    return f"{stem} (Outdated: {remark}){text[len(stem) :]}"


def heading_label(heading: str) -> str:
    """Return the part of a heading that may give the status of what stands under it."""
    label = re.split(r"[(:—]", _prose(heading))[0]
    return label if len(label.split()) <= _LONGEST_STATUS_HEADING else ""


def _prose(text: str) -> str:
    return " ".join(_CODE.sub("X", text).replace("*", "").replace("__", "").split())
