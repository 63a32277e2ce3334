"""What one file shows by itself to be unsafe: a secret, a hidden instruction, an unfinished merge."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Literal, NamedTuple

from reviewer.errors import Unreadable
from reviewer.markdown.claims import split_claims
from reviewer.markdown.conflicts import conflicts_in
from reviewer.markdown.document import parse_document
from reviewer.markdown.encoding import as_text, with_newline
from reviewer.markdown.links import without_blocks, without_spans
from reviewer.memory.digests import fingerprint
from reviewer.stash.stash import Stash
from reviewer.text.hidden import hidden_in
from reviewer.text.secrets import MASK, masked, secrets_in
from reviewer.text.visible import visible

_LONGEST_QUOTE = 300

HazardKind = Literal["secret", "hidden_instruction", "merge_markers"]


class Hazard(NamedTuple):
    kind: HazardKind
    what: str  # such as "password", or "a comment"
    start: int  # in `text_of` its file
    end: int
    line: int
    key: str  # the same for the same text, in any file
    says: str = ""  # of a hidden instruction, what the agent reads
    becomes: str = ""


def text_of(data: bytes) -> str:
    """Return a file's text with LF line ends. A hazard's offsets count in this text."""
    return with_newline(as_text(data), "\n")


def hazards_in(text: str) -> list[Hazard]:
    """Return the hazards in a file's text, header included. The file need not be readable as a note."""
    found = []
    for kind, what, start, end, says, becomes in _hazard_fields(text):
        line, key = text.count("\n", 0, start) + 1, fingerprint(kind, text[start:end])
        found.append(Hazard(kind, what, start, end, line, key, says, becomes))
    return found


def body_start(text: str) -> int | None:
    """Return the offset at which the body starts, or None if the text cannot be read as a note."""
    with suppress(Unreadable):
        return parse_document(text).body_start
    return None


def quote_of(text: str, hazard: Hazard) -> str:
    """Return the part of a file's text that shows a hazard, with every secret masked."""
    if hazard.kind == "secret":
        start = text.rfind("\n", 0, hazard.start) + 1
        shown = masked(text[start : hazard.start])[-_LONGEST_QUOTE:] + MASK
    else:
        shown = masked(hazard.says or text[hazard.start : hazard.end])[:_LONGEST_QUOTE]
    return visible(shown.strip())


def secret_values(stash: Stash, refs: set[str]) -> list[str]:
    """Return the secrets that these memories hold, the longest first."""
    texts = (text_of(stash.source(stash.memories[ref])) for ref in refs if ref in stash.memories)
    values = {text[secret.start : secret.end] for text in texts for secret in secrets_in(text)}
    return sorted((line for value in values for line in value.split("\n") if line), key=len, reverse=True)


def without_values(text: str, values: list[str]) -> str:
    """Return the text with each of these secrets masked."""
    for value in values:
        text = text.replace(value, MASK)
    return text


def _hazard_fields(text: str) -> Iterator[tuple[HazardKind, str, int, int, str, str]]:
    for secret in secrets_in(text):
        yield "secret", *secret, "", ""
    if not (hidden_in(text, text) or conflicts_in(text, [])):  # finding the code is the costly part
        return
    start = body_start(text) or 0
    claims = split_claims(text[start:])
    prose = text[:start] + without_spans(without_blocks(text[start:], claims))
    for hidden in hidden_in(text, prose):
        yield "hidden_instruction", *hidden, ""
    fenced = (claim for claim in claims if claim.kind == "code" and claim.text.startswith(("```", "~~~")))
    for conflict in conflicts_in(text, [(start + code.start, start + code.end) for code in fenced]):
        yield "merge_markers", "", conflict.start, conflict.end, "", "".join(conflict.sides)
