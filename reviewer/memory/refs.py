"""Refs name memories; links are refs as a header spells them."""

import re

_PREFIX = re.compile(r"^(?:[^/\s]+//)?(?:memory:|memories/)")
ENDINGS = (".md", ".markdown", ".mdx", ".mdc")


def is_markdown(name: str) -> bool:
    return name.lower().endswith(ENDINGS)


def ref_of_file(name: str) -> str:
    """Return a file's ref. Only `.md` is left off, so that `a.md` and `a.mdx` are two memories."""
    return name.removesuffix(".md")


def file_of(ref: str) -> str:
    keeps_ending = "." in ref and is_markdown(ref) and not ref.endswith(".md")
    return ref if keeps_ending else f"{ref}.md"


def ref_of_link(link: str) -> str:
    """Read `memory:a`, `memories/a`, `stash//memories/a`, `[[a]]` or a bare `a`."""
    link = link.strip().removeprefix("[[").removesuffix("]]")
    return _PREFIX.sub("", link, count=1).removesuffix(".md")


def link_to(ref: str) -> str:
    return f"memory:{ref}"


def slug(text: str, words: int = 6) -> str:
    """Return a file name for a new memory, made of its first words."""
    return "-".join(re.findall(r"[^\W_]+", text.lower())[:words])[:60].strip("-") or "memory"
