"""The words with which a note says that something is missing, or that it is there."""

import re

from reviewer.text import status
from reviewer.text.roles import plain

_LACK = re.compile(
    r"""(?:(?:^|[:;—–(,|]\ ?|-\ |\b(?:has|have|is|are|with|but|and|still|currently)\ )(?:no|zero)(?!\ longer)
        |\b(?:missing|lacks?|lacking):?
        |(?<=[\w`]\ )(?:does\ not|doesn't|do\ not|don't)\ (?:yet\ )?(?:have|support|use)
        |\bnot(?:\ yet)?(?=\ \w+ed\ (?:by|to|in|into)\ ))
    \ (?P<thing>[^|]{2,120}?)
    (?=[;,()|—–:]|\.(?:\ |$)|\ --?\ |$
        |\ (?:in|on|for|at|to|when|if|so|but|and|or|exists?|yet|is|are|anywhere|that|which|because)\b)""",
    re.I | re.X,
)
_AS_A_FAULT = re.compile(
    r"""\b(?:gaps?|missing|lacks?|bugs?|issues?|limitations?|debt|critical|major|warning|open|remaining|current(?:ly)?
    |state|status|still|yet|today|so\ far|but\ no)\b""",
    re.I | re.X,
)
_SENTENCE = re.compile(r" (?:it|them|itself|themselves)\b")  # "no job runs it" names no thing
_RULE = re.compile(r"\b(?:if|when|unless|must|never|always|verify|check|ensure|e\.g)\b", re.I)
_EXAMPLE = re.compile(
    r"\b(?:examples?|anti-?patterns?|checklists?|criteria|symptoms?|signs?|causes?|common|evidence)\b", re.I
)
_WISHES = re.compile(
    r"\b(?:recommend\w*|propos\w+|to-?dos?|ideas?|improvements?|plans?|gaps?|missing|next|options?|not)\b", re.I
)
_WANTING_HEADING = re.compile(rf"{_WISHES.pattern}|\b(?:no(?! longer)|zero|priorit\w+|backlog|roadmap|future)\b", re.I)
_ASKS_FOR = re.compile(r"(?:^|[|:—] |-- )(?:add|create|implement) ", re.I)


def may_lack(text: str) -> bool:
    return bool(_LACK.search(plain(text)))


def denied(text: str) -> list[str]:
    """What it says that there is none of, as a fault or not."""
    return [found["thing"] for found in _LACK.finditer(plain(text))]


def is_wished_for(text: str, heading: str) -> bool:
    """It asks for something, or stands in a list of plans or of gaps."""
    return bool(_WANTING_HEADING.search(status.heading_label(heading)) or _ASKS_FOR.search(plain(text)))


def lacked(text: str, context: str) -> list[str]:
    """What it reports as missing. "No lock-in" is praise, and "no braces" in a list of mistakes is no report."""
    said = plain(text)
    if _RULE.search(said) or _EXAMPLE.search(context) or status.looks_back(said):
        return []
    if not _AS_A_FAULT.search(f"{context} {said}"):
        return []
    return [thing for thing in denied(said) if not _SENTENCE.search(thing)]
