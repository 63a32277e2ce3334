"""Dates as people and agents spell them, as seconds since the epoch in UTC."""

import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from functools import lru_cache

DAY = 86_400.0

_DAY_AND_MONTH = re.compile(r"(\d{1,2})([/.-])(\d{1,2})\2\d{4}\b")
_YEAR_FIRST = re.compile(r"(\d{4})\s*[/.년年]\s*(\d{1,2})\s*[/.월月]\s*(\d{1,2})\s*[.일日]?")
_IN_TEXT = re.compile(r"(?<!\d)(20\d\d)(?:[-_/.年년] ?(\d\d?)[-_/.月월] ?(\d\d?)|(\d\d)(\d\d))(?!\d)")
_EPOCH = re.compile(r"\d{10}(\d{3})?")


def parse_date(text: str) -> float:
    """Return a date in seconds. Raise ValueError, with the cause, for an impossible or ambiguous one."""
    text = text.strip()
    if _EPOCH.fullmatch(text):
        return float(text[:10])
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        moment = _parse_loosely(text)
    if not 1000 <= moment.year <= 9000:
        raise ValueError("is not a date")
    return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()


def _parse_loosely(text: str) -> datetime:
    from dateutil import parser

    text = _YEAR_FIRST.sub(r"\1-\2-\3 ", text, count=1).strip()
    day_first = False
    if numeric := _DAY_AND_MONTH.match(text):
        first, second = int(numeric[1]), int(numeric[3])
        day_first = numeric[2] == "." or first > 12
        if not day_first and first != second and second <= 12:
            raise ValueError("could be day/month or month/day")
    # dateutil would read 2026-13-01 as the 13th of January.
    year_first = re.match(r"\d{4}-(\d+)-", text)
    if len(text) > 64 or not re.search(r"\d{4}", text) or (year_first and int(year_first[1]) > 12):
        raise ValueError("is not a date")
    try:
        return parser.parse(text, dayfirst=day_first, default=datetime(1, 1, 1), tzinfos=_known_zone)
    except (ValueError, OverflowError):
        raise ValueError("is not a date") from None


def _known_zone(name: str | None, offset: int | None) -> int:
    """Return a zone's offset, or 0. Its abbreviation is ignored, since that differs from place to place."""
    return offset or 0


def date_in(text: str) -> float | None:
    """Return the first date that a file name or a sentence writes with its year first."""
    for found in _IN_TEXT.finditer(text):
        with suppress(ValueError):
            year, month, of_month = map(int, filter(None, found.groups()))
            return datetime(year, month, of_month, tzinfo=UTC).timestamp()
    return None


def end_of(text: str) -> float:
    """Return the last instant that `text` covers: a date without a time means that whole day."""
    start = parse_date(text)
    return start if ":" in text or _EPOCH.fullmatch(text.strip()) else start + DAY - 1e-3


def day(moment: float) -> str:
    """Return the date in UTC, as YYYY-MM-DD."""
    return timestamp(moment)[:10]


@lru_cache(maxsize=4096)
def timestamp(moment: float) -> str:
    return (datetime(1970, 1, 1) + timedelta(seconds=moment)).isoformat(timespec="seconds") + "Z"


def age(moment: float, now: float) -> str:
    """Return the time since a moment in a few characters, such as `3d` or `5mo`."""
    elapsed = now - moment
    for unit, seconds in (("y", 365 * DAY), ("mo", 30 * DAY), ("d", DAY), ("h", 3600), ("m", 60)):
        if elapsed >= seconds:
            return f"{int(elapsed // seconds)}{unit}"
    return "now" if elapsed > -DAY else "ahead"


def spoken_day(moment: float, now: float) -> str:
    """Return a moment as a person would say it, in their own time zone.

    Examples are "today at 14:05", "on 3 Feb" and "on 3 Feb 2025".
    """
    try:
        then, today = datetime.fromtimestamp(moment), datetime.fromtimestamp(now)
    except (OSError, OverflowError, ValueError):
        return f"on {day(moment)}"
    if moment % DAY == 0:  # a date that was written without a time
        then = datetime.fromtimestamp(moment, UTC)
    elif name := {0: "today", 1: "yesterday"}.get((today.date() - then.date()).days):
        return f"{name} at {then:%H:%M}"
    return f"on {then.day} {then:%b}" + (f" {then.year}" if then.year != today.year else "")
