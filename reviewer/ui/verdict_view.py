"""How verdicts look: a note's tally, one claim's verdict, and the evidence for it. Each is told in words."""

import re
from collections.abc import Iterator, Sequence
from textwrap import dedent
from typing import TYPE_CHECKING

from textual.content import Content

from reviewer.memory.dates import spoken_day
from reviewer.text.visible import counted
from reviewer.ui.prose import quoted
from reviewer.ui.text import BAD, BLANK, CODE, FAINT, GOOD, MUTED, WARNING, Block, Hanging, line, marked

if TYPE_CHECKING:
    from reviewer.review.audit import ClaimStatus, Evidence, Tally

# By verdict: its sign in the margin, its name, its style, and what it means where the reader gave no reason.
_LOOKS = {
    "wrong": ("✗", "Wrong", BAD, ""),
    "due": ("↻", "Due", WARNING, ""),
    "holds": ("✓", "Holds", GOOD, ""),
    "kept": ("·", "Kept by you", MUTED, ""),
    "record": ("·", "On record", MUTED, "It tells what happened once."),
    "uncheckable": ("·", "Uncheckable", MUTED, "The code cannot settle it."),
    "unread": (" ", "Unread", MUTED, "Nobody has checked it against the code."),
}
VERDICT_LEGEND = "↻ due   ✓ holds   · on record, uncheckable or kept   no sign: unread"
_SEPARATOR = line((" · ", FAINT))
_NAME = re.compile(r"\w{3,}|\d+")
_LONGEST_CODE_LINE = 400


def tally_line(tally: "Tally") -> Content:
    """Return all of a note's counts, such as "30 claims: 3 wrong · 8 hold · 19 unread"."""
    counts = (
        (tally.wrong, "wrong", f"bold {BAD}"),
        (tally.due, "due", WARNING),
        (tally.unread, "unread", ""),
        (tally.holds, _hold(tally), GOOD),
        (tally.kept, "kept by you", MUTED),
        (tally.record, "on record", MUTED),
        (tally.uncheckable, "uncheckable", MUTED),
    )
    parts = [line((f"{count:,} {word}", style)) for count, word, style in counts if count]
    spent = ("Spent. " if tally.spent else "", f"bold {WARNING}")
    return line(spent, (counted(tally.claims, "claim") + ": " * bool(parts), MUTED), _SEPARATOR.join(parts))


def found_cell(tally: "Tally") -> Content:
    """Return what readers found in a note, for its row. What holds is named only if nothing is amiss."""
    if tally.spent:
        return line(("spent", WARNING))
    troubles = ((tally.wrong, "wrong", f"bold {BAD}"), (tally.due, "due", WARNING))
    parts = [line((f"{count:,} {word}", style)) for count, word, style in troubles if count]
    return line(" ").join(parts) or line((f"{tally.holds:,} {_hold(tally)}" if tally.holds else "", GOOD))


def read_cell(tally: "Tally | None") -> Content:
    """Return how much of a note has been read, for its row. One without a tally is unread."""
    if tally and (tally.read or tally.due):
        return line((f"{tally.read:,}/{tally.claims:,} read", MUTED))
    return line(("unread" if tally is None or tally.claims else "", FAINT))


def _hold(tally: "Tally") -> str:
    return "holds" if tally.holds == 1 else "hold"


def needs_attention(status: "ClaimStatus") -> bool:
    return _word(status) in ("wrong", "due")


def verdict_sign(status: "ClaimStatus") -> Content:
    sign, _, style, _ = _LOOKS[_word(status)]
    return line((sign, f"bold {style}"))


def verdict_line(status: "ClaimStatus") -> Content:
    """Return a claim's verdict, who gave it and why."""
    _, name, style, meaning = _LOOKS[_word(status)]
    reading = status.reading
    if status.due_because or reading is None:
        because = status.due_because
        reason = f"{because[0].upper()}{because[1:].rstrip('.')}." if because else meaning
        return line((f"{name}. ", f"bold {style}"), quoted(reason))
    who = f", though {reading.by} found it wrong" if status.kept else f", says {reading.by}"
    return line(
        (name, f"bold {style}"), f"{who}{'' if reading.sure else ' (unsure)'}. ", quoted(reading.why or meaning)
    )


def verdict_heading(status: "ClaimStatus") -> Block:
    return Hanging(verdict_sign(status) + " ", verdict_line(status))


def verdict_grounds(status: "ClaimStatus", now: float) -> Iterator[Block]:
    """Yield the evidence for a claim's verdict, and when it was given."""
    if reading := status.reading:
        if status.due_because:
            yield line((f"Before that, {reading.by} said: {reading.verdict}. The evidence as it was then:", MUTED))
        for evidence in status.evidence:
            yield from evidence_blocks(evidence)
        commit = f", at commit {reading.commit[:7]}" if reading.commit else ""
        yield line((f"Read {spoken_day(reading.at, now)}{commit}.", FAINT))
    yield BLANK


def _word(status: "ClaimStatus") -> str:
    return "kept" if status.kept else status.verdict


def evidence_blocks(evidence: "Evidence", most_lines: int | None = None, about: str = "") -> list[Hanging]:
    """Return the place of some evidence, and its quote. A quote is cut to the lines that have most words of `about`."""
    from reviewer.review.audit import CommitCited, FileLines, NoteLine

    place = f"commit {evidence}" if isinstance(evidence, CommitCited) else str(evidence)
    blocks = [Hanging(line(("> ", FAINT)), line((place, f"bold {CODE}")))]
    if isinstance(evidence, FileLines | NoteLine):
        lines = list(enumerate(evidence.text.expandtabs(4).split("\n"), evidence.line))
        if most_lines is not None:
            lines = _most_telling([(number, text) for number, text in lines if text.strip()], most_lines, about)
        texts = dedent("\n".join(text[:_LONGEST_CODE_LINE] for _, text in lines)).split("\n")
        for (number, _), text in zip(lines, texts, strict=False):
            wraps = most_lines is None or len(lines) == 1
            blocks.append(Hanging(line((f"{number:>5} ", FAINT)), marked(text, (), CODE), wraps))
    return blocks


def _most_telling(lines: Sequence[tuple[int, str]], count: int, about: str) -> list[tuple[int, str]]:
    """Return the run of so many lines that shares the most words with `about`, and of several the first."""
    wanted = set(_NAME.findall(about.casefold()))
    shared = [wanted.intersection(_NAME.findall(text.casefold())) for _, text in lines]
    starts = range(max(1, len(lines) - count + 1))
    start = max(starts, key=lambda first: len(set().union(*shared[first : first + count])))
    return list(lines[start : start + count])
