"""How a diff looks: old and new lines apart, the changed words marked, and readable without colour."""

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from reviewer.markdown.diff import FileChange, word_diff
from reviewer.memory.dates import timestamp
from reviewer.review import Event, Review
from reviewer.ui.text import BAD, BLANK, GOOD, HEADING, MARKED, MUTED, WARNING, Block, Hanging, line, marked, places

if TYPE_CHECKING:
    from reviewer.review import Flag

_LINE_STYLES = {"-": BAD, "+": GOOD, " ": MUTED, "…": MUTED}
_WORD_STYLES = {"-": f"{MARKED} on $error-muted", "+": f"{MARKED} on $success-muted"}
_FLAGGED = f"bold reverse {WARNING}"


def diff_blocks(changes: Iterable[FileChange], flags: Sequence["Flag"] = ()) -> Iterator[Block]:
    flagged = {
        "-": [f.text for f in flags if f.change == "drops"],
        "+": [f.text for f in flags if f.change == "invents"],
    }
    for change in changes:
        what = "  new file" if change.before is None else "  deleted" if change.after is None else ""
        yield line((change.path, HEADING), (what, MUTED))
        lines = 0
        for lines, (sign, text, changed) in enumerate(word_diff(change), 1):  # noqa: B007
            stretches = [(span, _WORD_STYLES[sign]) for span in changed]
            stretches += [(span, _FLAGGED) for span in places(text, flagged.get(sign, ()))]
            yield Hanging(line((f"{sign} ", _LINE_STYLES[sign])), marked(text, stretches, _LINE_STYLES[sign]))
        if not lines:
            yield line(("  Only its encoding or line ends differ.", MUTED))


def event_row(event: Event) -> str:
    status = f" ({event.status})" if event.status not in ("", "done") else ""
    return f"{timestamp(event.at)[:16].replace('T', ' ')}  {event.summary}{status}"


def event_detail(review: Review, event: Event) -> Iterator[Block]:
    number = f", operation {event.operation}" if event.operation else ""
    yield line((event.summary, "bold"), (f"  {event.who}{number}, {timestamp(event.at)}", MUTED))
    if event.why:
        yield line(event.why)
    for quote in (each for each in event.evidence[:6] if each.text):
        yield line((f"{quote.ref}: ", MUTED), " ".join(quote.text.split()))
    yield BLANK
    yield from diff_blocks(review.diffs_of_event(event))
