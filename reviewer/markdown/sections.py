"""A heading with all that stands under it, as one stretch of a body."""

from reviewer.markdown.claims import Claim
from reviewer.markdown.structure import Span, structure_of


def section_span(body: str, heading: Claim) -> Span:
    """Return where the section starts and ends, from its heading's line to its last character."""
    structure = structure_of(body)
    block = structure.block_at(heading.start)
    if block is None or block.kind != "heading":  # one inside a comment or a list item heads nothing
        return heading.start, heading.end
    return block.start, len(body[: structure.section_end(block)].rstrip())


def with_section(body: str, heading: Claim, text: str) -> str:
    """Return the body with `text` in place of the whole section. An empty text cuts it."""
    start, end = section_span(body, heading)
    return body[:start] + text.strip("\n") + body[end:] if text.strip() else _without_lines(body, start, end)


def without_heading(body: str, heading: Claim) -> str:
    """Return the body without this heading's line. What stood under it stays."""
    block = structure_of(body).block_at(heading.start)
    start, end = (block.start, block.end) if block and block.kind == "heading" else (heading.start, heading.end)
    return _without_lines(body, start, end)


def _without_lines(body: str, start: int, end: int) -> str:
    before, after = body[:start], body[end:].lstrip(" \t")
    if not after.strip():
        return before.rstrip("\n") + "\n" if before.strip() else ""
    return before + (after.lstrip("\n") if not before.strip() or before.endswith("\n\n") else after.removeprefix("\n"))
