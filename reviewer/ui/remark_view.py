"""The signs in a note's margin."""

from collections import Counter
from collections.abc import Iterable
from typing import TYPE_CHECKING

from textual.content import Content

from reviewer.ui.text import ACCENT, BAD, CODE, GOOD, MUTED, WARNING, line

if TYPE_CHECKING:
    from reviewer.review import Remark

# By kind of remark, the most pressing first: its sign and its style.
_LOOKS = {
    "unsafe": ("!", BAD),
    "wrong": ("✗", BAD),
    "disputed": ("≠", BAD),
    "stale": ("×", WARNING),
    "repeated": ("=", CODE),
    "proposed": ("~", ACCENT),
    "open": ("?", MUTED),
    "locked": ("■", GOOD),
    "new": ("+", GOOD),
}
SIGNS = {kind: sign for kind, (sign, _) in _LOOKS.items()}
STYLES = {kind: style for kind, (_, style) in _LOOKS.items()}
MARGIN_LEGEND = "   ".join(f"{sign} {kind}" for kind, sign in SIGNS.items())


def sign_of(kind: str) -> Content:
    return line((SIGNS[kind], f"bold {STYLES[kind]}"))


def pressing_first(remarks: "Iterable[Remark]") -> "list[Remark]":
    return sorted(remarks, key=lambda remark: list(SIGNS).index(remark.kind))


def tally(remarks: "list[Remark]") -> Content:
    """Return a line that counts the claims of each kind. Wrong ones are left to the tally of verdicts."""
    marks = dict.fromkeys((remark.kind, remark.claim) for remark in pressing_first(remarks))
    counts = Counter(kind for kind, _ in marks if kind != "wrong")
    return line(*(line((f"{SIGNS[kind]} {count} {kind}", STYLES[kind]), "  ") for kind, count in counts.items()))
