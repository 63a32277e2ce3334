"""The links of a body that lead to other files: `[[name]]`, `[text](path)` and Serena's `mem:name`."""

import re
from typing import Literal, NamedTuple

from reviewer.markdown.claims import Claim


class Link(NamedTuple):
    form: Literal["wiki", "markdown", "mem"]
    target: str  # as written, without its `#section`
    start: int  # of the target
    span: tuple[int, int]  # of the whole link
    label: str  # what is left to read without it


_CODE = re.compile(r"(?<!`)(`{1,3})(?!`)(?:(?!\n\n).){1,600}?(?<!`)\1(?!`)", re.S)
_OPENS = r"(?<![\\A-Za-z0-9_\]])!?\["  # not an index, as in `rows[0]`
_WIKI = re.compile(rf"{_OPENS}\[(?![\s:])([^\[\]|#^\n\\]{{1,200}})(?:[#^][^\[\]|\n]*)?(?:\\?\|([^\[\]\n]*))?\]\](?!\()")
_MARKDOWN = re.compile(
    rf"{_OPENS}([^\[\]]{{0,300}})\]"
    r"\((?:<([^<>#\n]{1,400})[^<>\n]*>|((?:[^\s()#?]|\([^\s()]*\)){1,400}+)[^\s()]{0,400})(?: +\"[^\"\n]*\")?\)"
)
_MEM = re.compile(r"(?<![\w:/-])mem:([\w/.-]*\w)(?![\w/.-]*[*<{/])")
_AS_AN_EXAMPLE = re.compile(r"(?:\be\.g\.,?|\bsuch as|\blike|\bfor example,?)\s+`?$")
_SAID_TO_BE_MISSING = re.compile(
    r"\W{0,3}(?:not (?:yet )?written|(?:yet )?to be written|to write|if (?:present|(?:it|that \w+) exists)|planned)\b"
)
_NOT_A_FILE = re.compile(r"^[a-zA-Z][\w+.-]*:|^[/~]|^www\.|[{}<>$*…]|\.\.\.|^[^./]*$")


def _blanked(text: str, start: int, end: int) -> str:
    return re.sub(r"[^\n]", " ", text[start:end])


def without_blocks(body: str, claims: list[Claim]) -> str:
    """Return the body with spaces in place of its code blocks."""
    parts, position = [], 0
    for claim in (claim for claim in claims if claim.kind == "code"):
        parts += [body[position : claim.start], _blanked(body, claim.start, claim.end)]
        position = claim.end
    return "".join(parts) + body[position:]


def without_spans(text: str) -> str:
    """Return the text with spaces in place of its inline code."""
    return _CODE.sub(lambda found: _blanked(text, *found.span()), text)


def links_in(claim: Claim) -> list[Link]:
    """Return a claim's links, with places that count from its start. In code only `mem:` counts as one."""
    text = claim.text
    if claim.kind == "code" or not ("[" in text or "mem:" in text):
        return []
    prose = without_spans(text)
    links = [Link("mem", found[1], found.start(1), found.span(), found[1]) for found in _MEM.finditer(text)]
    for found in _WIKI.finditer(prose):
        if re.search(r"[^\W\d_]|\d{4}-\d\d", found[1]) and not re.search(r"[{}<>$\"]|\.\.\.", found[1]):
            links.append(Link("wiki", found[1].rstrip(), found.start(1), found.span(), found[2] or found[1]))
    for found in _MARKDOWN.finditer(prose):
        group = 2 if found[2] else 3
        if not _NOT_A_FILE.search(found[group]):
            links.append(Link("markdown", found[group], found.start(group), found.span(), text[slice(*found.span(1))]))
    links = [link for link in links if not _AS_AN_EXAMPLE.search(text, max(0, link.span[0] - 20), link.span[0])]
    return sorted(links, key=lambda link: link.start)


def is_said_to_be_missing(claim: Claim, link: Link) -> bool:
    """Tell whether a link is only quoted, or is followed by words such as "(not yet written)"."""
    is_quoted = claim.text.count('"', 0, link.span[0]) % 2
    return bool(is_quoted or _SAID_TO_BE_MISSING.match(claim.text, link.span[1]))
