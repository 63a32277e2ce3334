"""Refs name memories; links are refs as a header spells them."""

import re

_PREFIX = re.compile(r"^(?:[^/\s]+//)?(?:memory:|memories/)")


def ref_of_link(link: str) -> str:
    """Read `memory:a`, `memories/a`, `stash//memories/a`, `[[a]]` or a bare `a`."""
    link = link.strip().removeprefix("[[").removesuffix("]]")
    return _PREFIX.sub("", link, count=1).removesuffix(".md")


def link_to(ref: str) -> str:
    return f"memory:{ref}"


def slug(text: str, words: int = 6) -> str:
    """A file name for a new memory, from its first words."""
    return "-".join(re.findall(r"[^\W_]+", text.lower())[:words])[:60].strip("-") or "memory"
