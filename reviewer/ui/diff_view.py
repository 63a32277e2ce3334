"""How a diff looks: old and new lines apart, the changed words marked, and readable without colour."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import TYPE_CHECKING

from textual.content import Content

from reviewer.markdown.diff import FileChange, word_diff
from reviewer.memory.dates import age, spoken_day
from reviewer.review import Event, Review
from reviewer.ui.text import (
    BAD,
    BLANK,
    FAINT,
    GOOD,
    HEADING,
    MARKED,
    MUTED,
    WARNING,
    Block,
    Hanging,
    line,
    marked,
    places,
)

if TYPE_CHECKING:
    from reviewer.review import Flag

_LINE_STYLES = {"-": BAD, "+": GOOD, " ": MUTED, "…": MUTED}
_WORD_STYLES = {"-": f"{MARKED} on $error-muted", "+": f"{MARKED} on $success-muted"}
_FOLDED_FROM, _AROUND_CHANGE = 140, 24  # characters
_MANY_FILES = 2
_FLAGGED = f"bold reverse {WARNING}"


def diff_blocks(changes: Iterable[FileChange], flags: Sequence["Flag"] = (), folded: bool = True) -> Iterator[Block]:
    changes = list(changes)
    if len(changes) > _MANY_FILES:
        yield line((f"In {len(changes):,} files:", MUTED))
    for change in changes:
        what = "  new file" if change.before is None else "  deleted" if change.after is None else ""
        yield line((change.path, HEADING), (what, MUTED))
        lines = changed_lines(change, flags, folded, with_context=not folded or len(changes) == 1)
        yield next(lines, line(("  Only its encoding or line ends differ.", MUTED)))
        yield from lines


def changed_lines(
    change: FileChange, flags: Sequence["Flag"], folded: bool, with_context: bool = True
) -> Iterator[Hanging]:
    """Yield the lines of one diff. With `folded`, long stretches that stay the same are left out."""
    flagged = {
        "-": [flag.text for flag in flags if flag.change == "drops"],
        "+": [flag.text for flag in flags if flag.change == "invents"],
    }
    for _, lines in groupby(word_diff(change), lambda diff_line: diff_line.sign in "+-"):
        run = list(lines)
        is_reworded = any(diff_line.changed for diff_line in run)
        for sign, text, changed in run:
            if sign == " " and (not with_context or (folded and not text.strip())):
                continue
            stretches = [(span, _WORD_STYLES[sign]) for span in changed]
            stretches += [(span, _FLAGGED) for span in places(text, flagged.get(sign, ()))]
            shown = marked(text, stretches, _LINE_STYLES[sign])
            if folded and is_reworded and len(shown) > _FOLDED_FROM:
                shown = _fold(shown, _LINE_STYLES[sign])
            yield Hanging(line((f"{sign} ", _LINE_STYLES[sign])), shown, sign != " " or not folded)


def _fold(text: Content, plain_style: str) -> Content:
    """Shorten a line to its changed words, with a few words around each."""
    changed = sorted((span.start, span.end) for span in text.spans if span.style != plain_style)
    if not changed:
        return line(text.truncate(2 * _AROUND_CHANGE), (" ⋯", FAINT))
    pieces, shown_from, changed_to = [], 0, 0
    for start, end in (*changed, (len(text), len(text))):
        first = text.plain.find(" ", changed_to + _AROUND_CHANGE) if changed_to else 0
        last = text.plain.rfind(" ", 0, max(0, start - _AROUND_CHANGE)) + 1 if start < len(text) else start
        if first >= 0 and last - first > _AROUND_CHANGE:
            pieces += [text[shown_from:first], line((" ⋯ " if first else "⋯ ", FAINT))]
            shown_from = last
        changed_to = max(changed_to, end)
    return line(*pieces, text[shown_from:])


def event_row(event: Event, now: float) -> str:
    status = f" ({event.status})" if event.status not in ("", "done") else ""
    return f"{age(event.at, now):>4}  {event.summary}{status}"


def event_detail(review: Review, event: Event) -> Iterator[Block]:
    number = f", operation {event.operation}" if event.operation else ""
    yield line(
        (event.summary, "bold"), (f"  {event.who}{number}, {spoken_day(event.at, review.settings.clock())}", MUTED)
    )
    if event.why:
        yield line(event.why)
    for quote in (evidence for evidence in event.evidence[:6] if evidence.text):
        yield line((f"{quote.ref}: ", MUTED), " ".join(quote.text.split()))
    yield BLANK
    yield from diff_blocks(review.history.diffs_of_event(event))
