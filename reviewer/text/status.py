"""The words with which notes call a matter open, settled, corrected or past."""

import re

_FINISHED = (
    "done|fixed|resolved|closed|implemented|shipped|landed|merged|built|verified|decided|completed?|finished|added"
    "|wired|approved|ruled|solved|released|deployed|tested|supported|started|written|confirmed"
)
_CLOSING = "done|fixed|resolved|closed|implemented|shipped|landed|merged|decided|completed|solved|ruled"
_OPEN = re.compile(
    rf"""\b(?:not|never|n't)\ (?:yet\ |been\ |yet\ been\ )?(?:{_FINISHED})\b(?!\ (?:by|as|to|with|in\ a)\b)
    |\bnot\ yet\b|\b(?:no|not|nothing)\b[^.;:]{{1,60}}\byet\b|\byet\ to\ be\b
    |\b(?:still|left|remains?|stays?)\ (?:open|missing|pending|broken|failing|unfixed|outstanding|to\ (?:do|be))\b
    |\b(?:is|are|status:?)\ (?:open|pending|outstanding|planned|in\ progress)\b|\b(?:half|partly|partially)\ fixed\b
    |\b(?:open|known|outstanding)\ (?:bug|issue|item|question|gap|defect|problem)s?\b
    |\b(?:awaiting|unverified|unimplemented|unresolved|unfixed|undecided|to-?do|tbd|wip)\b
    |(?:^|[(\[—–,:;]\ ?)(?:pending|in\ progress|planned|open)\b(?=\ ?(?:[)\].,:;—–]|$))
    |\b(?:comes?\ later|(?:a|separate)\ later\ \w+|needs\ (?:a\ )?fix)\b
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
_CORRECTS = re.compile(
    r"""(?:^|[(\[—–.]\ ?|~~\ )(?:correct(?:ed|ion)|reversed|updated?|revised|retracted|superseded|decision)\b
        (?=\ ?(?:[:(,]|\d|on\b))
    |\b(?:is|was|are|were|proved|turned\ out)\ (?:false|wrong|incorrect|mistaken)\b(?!\ (?:for|when|if|by)\b)
    |\bno\ longer\b|\b(?:previously|originally|formerly)\b|\bused\ to\ (?:be|say|have)\b|\b(?:is|are)\ (?:now|gone)\b
    |\ban?\ earlier\ (?:version|note)\b|\b(?:was|were|been)\ (?:removed|reverted|reversed|retired|dropped|deleted)\b
    |~~\S""",
    re.I | re.X,
)
_PAST = re.compile(
    r"""\b(?:was|were|had|old|former(?:ly)?|previous(?:ly)?|originally|legacy|historical|outdated|obsolete|stale|gone
    |remov\w+|delet\w+|dropped|retired|renam\w+|replac\w+|supersed\w+|deprecat\w+|moved
    |no\ longer|used\ to|pre-\w+)\b|~~""",
    re.I | re.X,
)
_CODE = re.compile(r"`[^`]*`|\[\[[^\]]*\]\]|\]\([^)]*\)")
_MARK = re.compile(r"\((?:Outdated|Settled)[;:]")


def is_open(text: str, heading: str = "") -> bool:
    prose = _prose(text)
    said = _OPEN.search(prose) or (_OPEN_HEADING.search(_prose(heading)) and not _SETTLED_HEADING.search(heading))
    return bool(said) and not _SETTLED.search(_OPEN.sub("", prose)) and "~~" not in text and not is_marked(text)


def is_settled(text: str, heading: str = "") -> bool:
    prose = _prose(text)
    return bool(_SETTLED.search(prose) or _SETTLED_HEADING.search(_prose(heading))) and not _OPEN.search(prose)


def corrects(text: str) -> bool:
    return bool(_CORRECTS.search(_prose(text)))


def looks_back(text: str) -> bool:
    """It speaks of how things were, so an old name in it is no mistake."""
    return bool(_PAST.search(_prose(text)))


def is_marked(text: str) -> bool:
    return bool(_MARK.search(text))


def marked(text: str, remark: str) -> str:
    """The claim with the remark before its closing marks, so that it stays one sentence or row."""
    stem = text.rstrip(".。!| ") if not text.endswith(("`", "*", ")")) else text
    return f"{stem} (Outdated: {remark}){text[len(stem) :]}"


def _prose(text: str) -> str:
    return " ".join(_CODE.sub("X", text).replace("*", "").replace("__", "").split())
