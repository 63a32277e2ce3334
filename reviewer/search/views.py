"""Read which time a question asks about: now, the past, or a change. It knows English and Korean."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

View = Literal["current", "historical", "transition", "neutral"]
VIEWS: tuple[View, ...] = ("current", "historical", "transition", "neutral")

_CHANGE = r"""(?:(?:chang|switch|updat|mov|migrat|replac|renam|revis|correct|upgrad|overwrit|supersed|overrid|modifi)\w*
    |(?:rais|lower|increas|decreas|reduc|bump|adjust|amend|edit|flipp|revers)ed|took\ over)"""
_RECORD = r"(?:answer|value|one|version|record|entry|setting|state|belief|information)s?"
_ORIGINAL = r"""\b(?:original(?:ly)?|initial(?:ly)?|earliest|oldest|at\ first|first\ (?:recorded|noted|answer|value)
    |at\ the\ (?:start|beginning|outset))\b|원래|처음|최초|초기"""
_CUES: dict[View, str] = {
    "historical": rf"""
        \b(?:before|prior\ to|until)\s+(?:[\w'-]+\s+){{0,5}}?(?:{_CHANGE}|now|that\b(?!\ \w)|this\b(?!\ \w)|then
            |(?:current|latest|newest|last)\ {_RECORD})(?:\s+(?:my|our|their|his|her)\s+minds?)?\b
        |\bbefore\s*(?=[?.,!:)]|$)|{_ORIGINAL}
        |\b(?:second|next)(?:[-\ ]to)?[-\ ](?:most\ recent|latest|newest|last(?=\ {_RECORD}))\b(?:\s+{_RECORD})?
        |\b(?:predecessor|preceded|penultimate|overwritten|until\ recently|at\ one\ (?:time|point))\b
        |\bex-|\bpre-{_CHANGE}|\b{_CHANGE}\ from\s*(?=[?.]|$)|\bhad\b(?=.*\bbeen\b)
        |\b(?:previous(?:ly)?|former(?:ly)?|earlier|prior(?!\ to)|older|old|outdated|superseded|historical(?:ly)?
            |(?:replaced|stale|obsolete|deprecated)(?=\ {_RECORD})|past)\b(?:\s+{_RECORD})?
        |(?<!\bis\ )(?<!\bare\ )(?<!\bbe\ )\bused\ to\b|\buse\ to(?=\ (?:be|like|have|live|work|use|run|prefer)\b)
        |\b(?:back\ then|back\ when|at\ the\ time|in\ the\ past|last\ (?:time|year|quarter|month|week)
            |no\ longer|\w+\ ago)\b
        |예전|이전|과거|옛날|그때|당시|종전|(?:바뀌|바꾸|변경\w*?|옮기)기?\s*전\w*|^전에는?(?=\s)""",
    "transition": r"""
        \b(?:how|when|why|what)\b(?=.*\b(?:did|has|have|had|was|were)\b.*\b(?:chang|evolv|switch|shift|mov|migrat)\w*)
        |\bwhat(?:'s)?\s+(?:changed|replaced|superseded|happened\ to)\b
        |^(?:did|has|have)\b(?=.*\b(?:chang|switch)(?:e|ed)?\b)|\b(?:history|timeline|evolution)\ of\b|\bover\ time\b
        |\b(?:before\ and\ after|then\ and\ now|old\ and\ new|from\ what\ to\ what)\b
        |바뀌었|바뀐|바꿨|바뀌어|변했|변경\s*(?:이력|내역|과정)|변경(?:됐|되었)|변천|달라졌|변화""",
    "current": rf"""
        \b(?:now(?:adays)?|current(?:ly)?|today|latest|newest|still|presently|these\ days|at\ (?:the\ moment|present)
            |most\ recent(?:ly)?|up[-\ ]to[-\ ]date|anymore)\b(?:\s+{_RECORD})?
        |현재|지금|요즘|최신|최근|오늘|아직|여전히""",
}
_PATTERNS = {view: rf"(?ix)(?:{cues})(?:[은는에의도]+(?!\w))?" for view, cues in _CUES.items()}  # compiled when used
_DENIED_BEFORE = re.compile(
    r"(?:\b(?:not|never|no|ignore|ignoring|forget|skip|without|except|rather than|instead of|regardless of)|n['’]t)"
    r"(?:\s+[\w']+){0,5}\s*$",
    re.I,
)
# "What was the port?", but not "What was the bridge built from?", where the tense belongs to an event.
_PAST_STATE = re.compile(r"\W*what (?:was|were) (?:the|my|our)\b(?!.*(?:ed|born|built|made|written)\b)", re.I)
_PAST_TENSE = re.compile(r"\b(?:was|were|did|had)\b|^\W*who \w+ed\b", re.I)
# These point back only in the past tense: "what do I run before a commit?" is about today.
_LOOKING_BACK = re.compile(r"\b(?:before|prior to|until|once(?! an? | per ))\b", re.I)
_DENIED_AFTER = re.compile(r"\s*(?:\S+\s+){0,2}?\S*?(?:말고|아니라|아닌|빼고|제외)")
_ASKS_ABOUT_A_NEGATIVE = re.compile(r"^\W*(?:what|which|who|why|do|does|did|is|are|was|were)\b", re.I)
_FRAMING = re.compile(
    r"""\b(?:give|tell|show|remind)(?:\ me)?\b(?=\ the|\ what|\ wh|\ how)
    |\bdo\ (?:you|we)\ (?:know|remember|recall)\b
    |\b(?:according\ to|in)\ (?:your|the|my|our)\ (?:memory|notes|records)\b
    |\b(?:answer|recorded|believed?)\b|알려\s*줘|알려\s*주세요|무엇\w*|뭐\w*|어떻게|언제\w*|어디\w*|얼마\w*|누구\w*|몇""",
    re.I | re.X,
)


class Question(NamedTuple):
    view: View
    subject: str  # the question, less the words that only say which time it means
    earliest: bool  # it asks for the first value, not for the one before the latest


def read_question(text: str) -> Question:
    """Return the view that the question's cues ask for, and the question without them."""
    wanted: dict[View, list[re.Match[str]]] = {view: [] for view in _PATTERNS}
    denied: set[View] = set()
    spans: list[tuple[int, int]] = []
    for view, cue in _cues(text):
        if any(start <= cue.start() < end for start, end in spans) or _is_part_of_a_name(text, cue):
            continue
        spans.append(cue.span())
        if _is_denied(text, cue):
            denied.add(view)
        else:
            wanted[view].append(cue)
    chosen = _choose_view(text, wanted, denied)
    subject = text
    for start, end in spans:
        subject = subject[:start] + " " * (end - start) + subject[end:]
    if chosen == "transition":
        subject = re.sub(rf"(?x)\b(?:{_CHANGE}|evolv\w*)", " ", subject)
    earliest = any(re.search(_ORIGINAL, cue[0], re.I | re.X) for cue in wanted["historical"])
    return Question(chosen, " ".join(_FRAMING.sub(" ", subject).split()), earliest)


def _choose_view(text: str, wanted: dict[View, list[re.Match[str]]], denied: set[View]) -> View:
    compares = re.search(r"\b(?:and|versus|vs|compared?)\b|[과와랑]\s", text)
    ends_in_now = any(cue[0].lower() == "now" and cue.end() >= len(text.rstrip("?. ")) for cue in wanted["current"])
    if wanted["historical"] and wanted["current"] and compares:
        return "transition"
    if wanted["historical"] and not ends_in_now:
        return "historical"
    if wanted["transition"]:
        return "transition"
    if wanted["current"] or "historical" in denied:
        return "current"
    return "historical" if "current" in denied or _PAST_STATE.match(text) else "neutral"


def _cues(text: str) -> Iterator[tuple[View, re.Match[str]]]:
    """Yield each phrase that may name a time, with the view that it points to."""
    for view, pattern in _PATTERNS.items():
        yield from ((view, cue) for cue in re.finditer(pattern, text))
    if _PAST_TENSE.search(text):
        yield from (("historical", cue) for cue in _LOOKING_BACK.finditer(text))


def _is_part_of_a_name(text: str, cue: re.Match[str]) -> bool:
    """Return whether a cue says nothing of time, as in "the Old Harbour office" or `--current`."""
    before, after = text[: cue.start()], text[cue.end() :]
    if before.count("`") % 2 or before.endswith(("-", "_", "/")) or after.startswith(("_", "/")):
        return True
    starts_sentence = not before.strip() or before.rstrip()[-1] in ".?!:"
    if cue[0][:1].isupper() and not cue[0].isupper() and not starts_sentence:
        return True
    is_a_kind = re.match(r" \w+[^\Ws]s\b", after) and not re.search(r"\b(?:the|my|our|your|his|her|their) $", before)
    if cue[0].lower() in ("old", "older", "past") and is_a_kind and before and not _PAST_TENSE.search(text):
        return True  # "what happens to old backups?"
    if cue[0].lower() == "old" and before.lower().rstrip().endswith(("how", "years")):
        return True
    return cue[0].lower() in ("original", "initial", "oldest", "earliest") and bool(
        re.search(r"\b(?:is|are) the $", before)
    )


def _is_denied(text: str, cue: re.Match[str]) -> bool:
    """Return whether the question rules a cue out, as in "not the old one"."""
    clause = re.split(r"[,.;:?!—]|\bbut\b", text[: cue.start()])[-1]
    if after := _DENIED_AFTER.match(text, cue.end()):
        return not any(re.search(pattern, after[0]) for pattern in _PATTERNS.values())
    denial = _DENIED_BEFORE.search(clause)
    # In "what didn't I like before?" the denial belongs to the liking.
    return bool(denial) and not (
        _ASKS_ABOUT_A_NEGATIVE.match(clause) and not re.search(r"(?:not|than|of) (?:the )?$", clause)
    )
