"""Words such as "tomorrow", which mean another day each time that they are read."""

import re
from datetime import date, timedelta
from typing import NamedTuple

_DAYS = "monday tuesday wednesday thursday friday saturday sunday".split()
_COUNTS = {word: count for count, word in enumerate("a two three four five six seven eight nine ten".split(), 1)}
_OFFSETS = {"tomorrow": 1, "yesterday": -1, "tonight": 0, "last night": -1, "the day after tomorrow": 2}
_OFFSETS |= {"the day before yesterday": -2, "earlier today": 0, "later today": 0, "this morning": 0}
_IN_OTHER_LANGUAGES = {"demain": 1, "gestern": -1, "ayer": -1, "amanhã": 1, "ontem": -1, "завтра": 1, "вчера": -1}
_WITHOUT_SPACES = {"明天": 1, "昨天": -1, "明日": 1, "昨日": -1, "내일": 1, "어제": -1}
_RELATIVE = re.compile(
    rf"""(?<![\w/-])(?:(?P<day>{"|".join(word.replace(" ", "[ ]") for word in _OFFSETS | _IN_OTHER_LANGUAGES)})
    |(?<!the[ ])(?<!its[ ])(?P<which>last|next|this)
        [ ](?P<unit>{"|".join(_DAYS)}|week|month|(?<!this[ ])year)(?![ ]of\b)
    |(?P<count>\d{{1,3}}|{"|".join(_COUNTS)})[ ](?P<span>day|week)s?[ ]ago)(?![\w/-]|\.\w)
    |(?P<sign>{"|".join(_WITHOUT_SPACES)})""",
    re.I | re.X,
)
# One of these is in every match, and they are much quicker to look for.
_TELLING = (*_OFFSETS, *_IN_OTHER_LANGUAGES, *_WITHOUT_SPACES, *_DAYS, " week", " month", " year", " ago")
_QUOTED = re.compile(r"`[^`]*`|\"[^\"\n]*\"|“[^“”\n]*”|(?<!\w)'[^'\n]*'(?!\w)|://\S+")
_HAS_DATE = re.compile(r"\W{0,3}(?:\w+\W{1,2}){0,2}\d{4}-\d\d")
_NOT_A_DAY = re.compile(r"\d{4}-\d\d-\d\d \($|\b(?:as|like)\s+$")
_ANY_DAY = re.compile(r"\b(?:a|an|any)\s(?:(?!(?:is|be|gets)\b)[\w-]+\s+){1,3}\w+ed\s+$", re.I)  # "any hook added"
_NEAR = 50
_LEADS_IN = re.compile(r"\b(?:until|till|by|before|after|since|from|for|of|on|in|to|than|through|during)\s+$", re.I)


class RelativeDate(NamedTuple):
    start: int
    end: int
    absolute: str  # to stand in its place


def has_relative_date(text: str) -> bool:
    lowered = text.lower()
    return any(word in lowered for word in _TELLING) and bool(_RELATIVE.search(text))


def relative_dates(text: str, written: date) -> list[RelativeDate]:
    """Return the relative dates of a text, but for those in quotes or code, or with their date beside them."""
    plain = _QUOTED.sub(lambda found: "\0" * len(found[0]), text)
    found = []
    for match in _RELATIVE.finditer(plain):
        before = plain[max(0, match.start() - _NEAR) : match.start()]
        is_possessive = plain.startswith(("'s", "’s"), match.end())
        if is_possessive or _HAS_DATE.match(plain, match.end()) or _NOT_A_DAY.search(before):
            continue
        if match[0] == "tomorrow" and _ANY_DAY.search(before):
            continue
        preposition, when = _absolute(match, written)
        absolute = when if _LEADS_IN.search(before) else f"{preposition} {when}".strip()
        if match[0][0].isupper():
            absolute = absolute[0].upper() + absolute[1:]
        found.append(RelativeDate(*match.span(), absolute))
    return found


def _absolute(found: re.Match[str], written: date) -> tuple[str, str]:
    """Return the preposition and the date that can stand in place of a match."""
    if word := (found["day"] or found["sign"] or "").lower():
        offset = (_OFFSETS | _IN_OTHER_LANGUAGES | _WITHOUT_SPACES)[word]
        return "on" if word in _OFFSETS else "", str(written + timedelta(offset))
    if found["count"]:
        count = _COUNTS.get(found["count"].lower()) or int(found["count"])
        in_days = found["span"].lower() == "day"
        return ("on" if in_days else "around"), str(written - timedelta(count if in_days else 7 * count))
    step, unit = {"last": -1, "this": 0, "next": 1}[found["which"].lower()], found["unit"].lower()
    if unit == "week":
        return "in", f"the week of {written + timedelta(7 * step - written.weekday())}"
    if unit == "month":
        year, month = divmod(written.year * 12 + written.month - 1 + step, 12)
        return "in", f"{year}-{month + 1:02}"
    if unit == "year":
        return "in", str(written.year + step)
    ahead = (_DAYS.index(unit) - written.weekday()) % 7
    return "on", f"{unit.title()} {written + timedelta(ahead - 7 if step < 0 else ahead or 7 * step)}"
