"""How a memory looks in the detail pane."""

import re
from collections.abc import Iterator

from textual.content import Content

from reviewer.memory.dates import spoken_day
from reviewer.memory.links import Link
from reviewer.memory.model import Memory
from reviewer.memory.states import State
from reviewer.text.visible import counted
from reviewer.ui.controller import Controller
from reviewer.ui.prose import prose_blocks
from reviewer.ui.remark_view import pressing_first, sign_of, tally
from reviewer.ui.text import BAD, BLANK, FAINT, GOOD, HEADING, MUTED, WARNING, Block, Hanging, line, paragraphs
from reviewer.ui.verdict_view import tally_line

STATE_STYLES = {
    State.UNKNOWN: BAD,
    State.ASSERTED: GOOD,
    State.ACTIVE: "$text-primary",
    State.DEPRECATED: WARNING,
    State.SUPERSEDED: "$text-secondary",
    State.CONTRADICTED: BAD,
    State.ARCHIVED: MUTED,
}
LEGEND = """■           locked by you
□           locked in its header
▪           has a locked claim
!           its lock is broken, or it cannot be read
●2          has two proposals
unread      nobody has checked its claims against the code
9/12 read   a reader has given a verdict on 9 of its 12 claims
3 wrong     found wrong, and you have yet to decide
2 due       the code has changed since they were read
spent       a finished log or plan, says a reader"""

_CHAIN_SHOWN = 9
_NEAR_THE_TOP = 200  # characters
_LONGEST_PLAIN_TEXT = 8000
_TABLE_WIDTH = 50
_DATED_BY = {"git": "committed", "first seen": "first seen"}


def mark(memory: Memory) -> tuple[str, str]:
    """Return the sign for a memory's lock or fault, and its style."""
    if memory.seal == "broken" or memory.state == State.UNKNOWN:
        return "!", f"bold {BAD}"
    if memory.seal or memory.hot:
        return "■" if memory.seal else "□", GOOD
    return "▪" if memory.sealed_claims else " ", GOOD


def status_line(memory: Memory, now: float) -> Content:
    """Return a memory's state, lock and date in words, so that none is told by colour or a sign alone."""
    claims = f"{counted(len(memory.sealed_claims), 'claim')} locked" if memory.sealed_claims else ""
    lock = {"intact": ("locked by you", GOOD), "broken": ("LOCK BROKEN", f"bold {BAD}")}.get(memory.seal)
    is_implied = memory.state == State.ACTIVE or (memory.state == State.ASSERTED and memory.hot)
    parts = [("" if is_implied else memory.state.value, STATE_STYLES[memory.state])]
    parts.append(lock or ("locked" if memory.hot else claims, GOOD))
    if memory.since is not None and memory.dated_by != "baseline":
        parts.append((f"{_DATED_BY.get(memory.dated_by, 'written')} {spoken_day(memory.since, now)}", MUTED))
    if memory.expires:
        parts.append((f"{'expired' if memory.expired(now) else 'expires'} {spoken_day(memory.expires, now)}", MUTED))
    parts.append((memory.shared_scope, MUTED))
    return line((" · ", MUTED)).join(line(part) for part in parts if part[0])


def lock_explained(memory: Memory) -> str:
    """Return a sentence on what a memory's lock does, if it has one."""
    if memory.seal == "broken":
        return "You locked it, and it has been changed since. Changes can restore it."
    if memory.seal:
        return "Any change to it will show."
    return "Only its header is marked. Lock it yourself, and any change will show." if memory.hot else ""


def memory_detail(
    controller: Controller,
    memory: Memory,
    chain: list[Link] | None = None,
    pattern: re.Pattern[str] | None = None,
    quote: str = "",
    width: int = _TABLE_WIDTH,
) -> Iterator[Block]:
    """Yield a memory's detail. Its text starts at the first match or at `quote`, where there is one."""
    yield line((memory.ref, "bold"), "  ", status_line(memory, controller.now))
    if explained := lock_explained(memory):
        yield line((explained, FAINT))
    for problem in (*memory.problems, *memory.misread):
        yield Hanging(line(("! ", BAD)), line((problem, BAD)))
    if chain:
        yield from _chain(chain, controller)
    if controller.loaded:
        yield from _text(controller, memory, pattern, quote, width)
    elif memory.digest:  # as plain text, so that the first paint does not wait for the parser
        yield from (BLANK, *paragraphs(controller.review.reading.bodies.of(memory)[:_LONGEST_PLAIN_TEXT].strip("\n")))


def _chain(chain: list[Link], controller: Controller) -> Iterator[Block]:
    keys = controller.keys
    yield line(("Chain", HEADING), (f"  old to new; {keys.key('open')} follows it, {keys.key('read')} reads", MUTED))
    here = next(position for position, link in enumerate(chain) if not link.distance)
    start = max(0, min(here - _CHAIN_SHOWN // 2, len(chain) - _CHAIN_SHOWN))
    yield from map(link_row, chain[start : start + _CHAIN_SHOWN])
    if len(chain) > _CHAIN_SHOWN:
        yield line((f"  and {len(chain) - _CHAIN_SHOWN} more", MUTED))


def _text(
    controller: Controller, memory: Memory, pattern: re.Pattern[str] | None, quote: str, width: int
) -> Iterator[Block]:
    """Yield a note's figures, its body and then its header."""
    # The body comes first, since on a small screen the header would push it out of sight.
    page, freshness = controller.page_of(memory), controller.freshness.get(memory.ref)
    is_latest = controller.review.by_ref.get(memory.ref) == memory  # and not a version from the past
    remarks = controller.review.reading.remarks(memory, page, freshness) if is_latest else []
    if is_latest and (verdicts := (controller.tallies or {}).get(memory.ref)):
        yield tally_line(verdicts)
    if figures := line(tally(remarks), (str(freshness), FAINT) if freshness and freshness.cited else ""):
        yield figures
    yield BLANK
    start = len(page.text) - len(page.text[page.body_start :].lstrip("\n"))
    match = pattern.search(page.text, start) if pattern else None
    place = match.start() if match else page.place_of(quote) or start
    signs = {
        page.at(remark.claim.start).start: sign_of(remark.kind)
        for remark in pressing_first(remarks)[::-1]
        if remark.claim
    }
    if place - start > _NEAR_THE_TOP:
        start = min(place, (page.claim_near(place) or page.at(place)).start)
        yield line((f"⋯ line {page.line_at(start).line}", FAINT))
    if page.body_start < len(page.text):
        yield from prose_blocks(page, start, width, pattern, signs)
    if header := page.text[: page.body_start].strip("\n"):
        yield from (BLANK, *paragraphs(header, MUTED))


def link_row(link: Link) -> Content:
    state = link.memory.state if link.memory else None
    arrow = "↑" if link.distance < 0 else "↓" if link.distance else "•"
    return line(
        (f"{arrow} ", MUTED),
        (link.ref, "" if link.distance else "bold"),
        "  ",
        (state or "missing", STATE_STYLES[state or State.UNKNOWN]),
    )
