"""Give a model's draft the Markdown of the text that it replaces, whatever the model did with it."""

import re
import textwrap
from typing import NamedTuple

from reviewer.text.words import words_of

_PREFIX = re.compile(r"[ \t>]*(?P<marker>(?:[-*+]|\d{1,9}[.)]) +(?:\[.\] +)?)?")
_LABEL = re.compile(r"\*\*(?P<words>[^*\n]{1,60}?)(?::\*\*|\*\*:) *")
_LINK = re.compile(r"\[(?P<text>[^\[\]\n]*)\]\((?P<target>(?:[^()\s]|\([^()\s]*\))*)[^()\n]*\)")
_WIKI_LINK = re.compile(r"\[\[(?P<target>[^\[\]|\n]+)[^\[\]\n]*\]\]")
_LINE_BREAK = re.compile("\r\n?|[\x0b\x0c\x1c-\x1e\x85\u2028\u2029]")
_CONTROL = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x9f\ufeff]")


class LostLink(ValueError):
    """The draft keeps an item, but not this link of it, and there is no telling where it belongs."""


class _Item(NamedTuple):
    """A paragraph or list item."""

    prefix: str  # its indent, quote marks, bullet or number, and box
    is_listed: bool
    lines: list[str]  # the first is without the prefix
    after_blank: bool

    @property
    def text(self) -> str:
        return "\n".join(self.lines)


def plain_lines(text: str) -> str:
    """Return the text with line feeds as its only line breaks, and without control characters."""
    return _CONTROL.sub("", _LINE_BREAK.sub("\n", text))


def shaped_like(old: str, draft: str) -> str:
    """Return the draft, with each item's indent, bullet, number, box, label and link targets taken from `old`.

    Raises `LostLink`.
    """
    originals = _items(old)
    if not draft.strip() or not originals:
        return draft
    indent = old[: len(old) - len(old.lstrip(" \t"))]
    is_list = sum(item.is_listed for item in originals) > 1
    items = _items(textwrap.indent(draft, indent), line_by_line=is_list and not any(i.is_listed for i in _items(draft)))
    targets, shaped = {link["target"] for link in _LINK.finditer(old)}, []
    unused = dict(enumerate(originals))
    for item in items:
        number = _likest(item, unused) if unused else None
        if number is None or not (len(items) <= len(originals) or _shared(item, unused[number])):
            shaped.append(item)  # the model split an item
            continue
        original = unused.pop(number)
        text = _with_links(original.text, _with_label(original.text, item.text), targets, draft)
        made_a_list = item.is_listed and not original.is_listed and len(items) > len(originals)
        shaped.append(item._replace(prefix=item.prefix if made_a_list else original.prefix, lines=[text]))
    return "\n".join("\n" * item.after_blank + item.prefix + item.text for item in shaped)


def _items(text: str, line_by_line: bool = False) -> list[_Item]:
    items: list[_Item] = []
    after_blank = False
    for line in text.split("\n"):
        prefix = _PREFIX.match(line)
        if not line.strip() or prefix is None:
            after_blank = bool(items)
            continue
        if not items or after_blank or line_by_line or prefix["marker"] or line.lstrip().startswith("|"):
            items.append(_Item(prefix[0], bool(prefix["marker"]), [line[prefix.end() :]], after_blank))
        else:
            items[-1].lines.append(line)
        after_blank = False
    return items


def _likest(item: _Item, originals: dict[int, _Item]) -> int:
    """Return the number of the original that shares most words with the item: the first, if several do."""
    return max(originals, key=lambda number: (_shared(item, originals[number]), -number))


def _shared(item: _Item, original: _Item) -> float:
    own, others = words_of(item.text), words_of(original.text)
    return len(own & others) / (len(own | others) or 1)


def _with_label(old: str, new: str) -> str:
    """Put back a bold label that the draft dropped, or left without its stars."""
    label = _LABEL.match(old)
    if label is None or _LABEL.match(new):
        return new
    return label[0] + re.sub(rf"\A\W*{re.escape(label['words'])}\W*?:\s*", "", new, flags=re.I)


def _with_links(old: str, new: str, targets: set[str], whole_draft: str) -> str:
    """Put back each link of `old`: in place of one with a changed target, or else around its text."""
    for link in (*_LINK.finditer(old), *_WIKI_LINK.finditer(old)):
        target, is_wiki = link["target"], link.re is _WIKI_LINK
        if any(kept["target"] == target for kept in link.re.finditer(f"{new}\n{whole_draft}")):
            continue
        changed = next((found for found in _LINK.finditer(new) if found["target"] not in targets), None)
        words = re.escape(target if is_wiki else link["text"])
        bare = re.search(rf"(?<![\w\[(/-])\[?{words}\]?(?![\w\])(-])", new) if words else None
        if changed and not is_wiki:
            new = new[: changed.start("target")] + target + new[changed.end("target") :]
        elif bare:
            new = new[: bare.start()] + link[0] + new[bare.end() :]
        else:
            raise LostLink(target)
    return new
