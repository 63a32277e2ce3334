"""Follow links in the text of notes: where a link leads, and which notes link to a given one."""

import posixpath
import re
from typing import NamedTuple
from urllib.parse import unquote

from reviewer.markdown.inline import inlines_in
from reviewer.memory.model import Memory
from reviewer.memory.refs import is_markdown, ref_of_link
from reviewer.search.filter import Bodies
from reviewer.stash.stash import Stash

_MOST_NOTES_READ = 300
_SERENA_LINK = re.compile(r"mem:([\w/.-]*\w)")


class Mention(NamedTuple):
    """A line of another note that links to a memory."""

    memory: Memory  # in which the link stands
    line_from_end: int  # counted from the end, so that the header's length does not matter
    text: str  # of that line

    @property
    def is_index_line(self) -> bool:
        return self.memory.kind in ("index", "main")


def link_names(text: str) -> list[str]:
    """Return the notes that a text links to. A file name in backticks counts as a link."""
    names = []
    for inline in sorted(inlines_in(text), key=lambda inline: inline.span):
        name = inline.target or (text[slice(*inline.inner)] if inline.kind == "code" else "")
        if serena := _SERENA_LINK.fullmatch(name):
            names.append(serena[1])
        elif inline.kind == "wikilink" or (is_markdown(name) and "://" not in name):
            names.append(unquote(name))
    return list(dict.fromkeys(names))


def target_of(stash: Stash, source: str, name: str) -> Memory | None:
    """Return the note with that path, `name:` or file name, looking beside the source first."""
    folder, wanted = posixpath.dirname(source), ref_of_link(name)
    for ref in (posixpath.normpath(posixpath.join(folder, wanted)), stash.links.follow(source, wanted)):
        if ref in stash.memories:
            return stash.memories[ref]
    named = stash.links.named(wanted) or [ref for ref in list(stash.memories) if ref.endswith(f"/{wanted}")]
    return stash.memories.get(named[0]) if len(named) == 1 else None


def mentions_of(stash: Stash, bodies: Bodies, memory: Memory) -> list[Mention]:
    """Return the first link to this memory in each other note, with index lines first."""
    names = {name.casefold() for name in (posixpath.basename(memory.ref), memory.name) if name}
    names |= {name.replace(" ", "%20") for name in names}
    refs = sorted({ref for name in names for ref, text in list(bodies.searched.items()) if name in text})
    found = []
    for other in filter(None, map(stash.memories.get, refs[:_MOST_NOTES_READ])):
        lines = bodies.of(other).rstrip("\n").split("\n") if other.ref != memory.ref else []
        for number, text in enumerate(lines):
            if any(name in text.casefold() for name in names) and _links_to(stash, other, text, memory):
                found.append(Mention(other, len(lines) - number, text))
                break
    return sorted(found, key=lambda mention: not mention.is_index_line)


def _links_to(stash: Stash, source: Memory, text: str, memory: Memory) -> bool:
    """Return whether a line of the source note links to the memory."""
    targets = (target_of(stash, source.ref, name) for name in link_names(text))
    return any(target and target.ref == memory.ref for target in targets)
