"""How a memory looks: as a row, and in the detail pane."""

import re
from collections.abc import Iterator

from textual.content import Content

from reviewer.markdown.encoding import as_text
from reviewer.memory.dates import age, day
from reviewer.memory.links import Link
from reviewer.memory.model import Memory
from reviewer.memory.states import State
from reviewer.review import Review
from reviewer.ui.text import ACCENT, BAD, BLANK, GOOD, HEADING, MUTED, WARNING, Block, Hanging, line, marked, paragraphs

STATE_STYLES = {
    State.UNKNOWN: BAD,
    State.ASSERTED: GOOD,
    State.ACTIVE: "$text-primary",
    State.DEPRECATED: WARNING,
    State.SUPERSEDED: "$text-secondary",
    State.CONTRADICTED: BAD,
    State.ARCHIVED: MUTED,
}
LEGEND = "▲ hot   ■ hot, and sealed by you   ! broken seal or unreadable   ✓ selected"

_CHAIN_SHOWN = 9
_HEADER = re.compile(r"\n*--- *\n.*?^--- *$", re.S | re.M)
_CODE_OR_LINK = re.compile(r"`[^`]+`|\[\[[^\[\]]+\]\]")


def mark(memory: Memory) -> tuple[str, str]:
    if memory.seal == "broken" or memory.state == State.UNKNOWN:
        return "!", f"bold {BAD}"
    return ("■", GOOD) if memory.seal else ("▲", WARNING) if memory.hot else (" ", "")


def memory_row(memory: Memory, now: float, width: int, selected: bool = False) -> Content:
    dated = memory.since is not None and memory.dated_by != "baseline"
    when = age(memory.since or 0, now) if dated else "–"
    name_width = max(14, min(36, (width - 9) * 2 // 5))
    name = f"└ {memory.ref.rpartition('/')[2]}" if memory.parent else memory.ref
    name_cell = line(name if len(name) <= name_width else f"…{name[1 - name_width :]}")
    text = memory.problems[0] if memory.state == State.UNKNOWN else memory.description
    return line(
        ("✓" if selected else " ", f"bold {ACCENT}"),
        mark(memory),
        (f"{when:>5} ", MUTED),
        name_cell.truncate(name_width, ellipsis=True, pad=True),
        " ",
        (text[:width], MUTED),
    )


def status_line(memory: Memory) -> Content:
    """State, lock and date in words, so that none is told by colour or a sign alone."""
    lock = {"intact": ("hot, sealed by you", GOOD), "broken": ("SEAL BROKEN", f"bold {BAD}")}.get(memory.seal)
    parts = [(memory.state.value, STATE_STYLES[memory.state]), lock or ("hot" if memory.hot else "", WARNING)]
    if memory.since is not None:
        source = {"header": "", "git": " (git)", "first seen": " (first seen)"}.get(memory.dated_by)
        parts.append(("undated" if source is None else f"{day(memory.since)}{source}", MUTED))
    parts += [(f"expires {day(memory.expires)}" if memory.expires else "", MUTED), (memory.scope, MUTED)]
    return line((" · ", MUTED)).join(line(part) for part in parts if part[0])


def memory_detail(review: Review, memory: Memory, chain: list[Link], follow_key: str) -> Iterator[Block]:
    yield line((memory.ref, "bold"), "  ", status_line(memory))
    for problem in (*memory.problems, *memory.misread):
        yield Hanging(line(("! ", BAD)), line((problem, BAD)))
    if chain:
        yield line(("Chain", HEADING), (f"  old to new; {follow_key} follows it", MUTED))
        here = next(position for position, link in enumerate(chain) if not link.distance)
        start = max(0, min(here - _CHAIN_SHOWN // 2, len(chain) - _CHAIN_SHOWN))
        yield from map(link_row, chain[start : start + _CHAIN_SHOWN])
        if len(chain) > _CHAIN_SHOWN:
            yield line((f"  and {len(chain) - _CHAIN_SHOWN} more", MUTED))
    yield BLANK
    if memory.digest:
        yield from source(as_text(review.source(memory)))


def link_row(link: Link) -> Content:
    state = link.memory.state if link.memory else None
    arrow = "↑" if link.distance < 0 else "↓" if link.distance else "•"
    return line(
        (f"{arrow} ", MUTED),
        (link.ref, "" if link.distance else "bold"),
        "  ",
        (state or "missing", STATE_STYLES[state or State.UNKNOWN]),
    )


def source(text: str) -> Iterator[Content]:
    """All that the agent reads, lightly highlighted: a renderer would hide comments and link targets.

    The body comes first, since on a small screen the header would push it out of sight.
    """
    found = _HEADER.match(text)
    header, body = (found[0], text[found.end() :]) if found else ("", text)
    fenced = False
    for raw in body.strip("\n").split("\n"):
        if raw.lstrip().startswith("```") or fenced:
            fenced ^= raw.lstrip().startswith("```")
            yield marked(raw, (), ACCENT)
        else:
            code = [(each.span(), ACCENT) for each in _CODE_OR_LINK.finditer(raw[:8000])]
            yield marked(raw, code, HEADING if raw.startswith("#") else "")
    if header:
        yield BLANK
        yield from paragraphs(header.strip("\n"), MUTED)
