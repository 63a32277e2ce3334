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
_NOT_A_FILE = re.compile(r"^[a-zA-Z][\w+.-]*:|^[/~]|^www\.|[{}<>$*…]|\.\.\.|^[^./]*$")


def _blanked(text: str, start: int, end: int) -> str:
    return re.sub(r"[^\n]", " ", text[start:end])


def without_blocks(body: str, claims: list[Claim]) -> str:
    """Of the same length, with spaces for its code blocks."""
    parts, position = [], 0
    for claim in (each for each in claims if each.kind == "code"):
        parts += [body[position : claim.start], _blanked(body, claim.start, claim.end)]
        position = claim.end
    return "".join(parts) + body[position:]


def without_spans(text: str) -> str:
    """Of the same length, with spaces for its inline code."""
    return _CODE.sub(lambda found: _blanked(text, *found.span()), text)


def links_in(claim: Claim) -> list[Link]:
    """Places count from the start of the claim. Not those in code, except `mem:`, which is written there."""
    text = claim.text
    if claim.kind == "code" or not ("[" in text or "mem:" in text):
        return []
    prose = without_spans(text)
    links = [Link("mem", each[1], each.start(1), each.span(), each[1]) for each in _MEM.finditer(text)]
    for each in _WIKI.finditer(prose):
        if re.search(r"[^\W\d_]|\d{4}-\d\d", each[1]) and not re.search(r"[{}<>$\"]|\.\.\.", each[1]):
            links.append(Link("wiki", each[1].rstrip(), each.start(1), each.span(), each[2] or each[1]))
    for each in _MARKDOWN.finditer(prose):
        group = 2 if each[2] else 3
        if not _NOT_A_FILE.search(each[group]):
            links.append(Link("markdown", each[group], each.start(group), each.span(), text[slice(*each.span(1))]))
    links = [each for each in links if not _AS_AN_EXAMPLE.search(text, max(0, each.span[0] - 20), each.span[0])]
    return sorted(links, key=lambda each: each.start)
