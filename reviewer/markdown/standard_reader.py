"""A header as other programs see it, by python-frontmatter: which form it has, and what it holds."""

import re
import tomllib
from typing import Any

import frontmatter
import yaml
from frontmatter.default_handlers import BaseHandler, JSONHandler, YAMLHandler

from reviewer.markdown.encoding import with_newline
from reviewer.markdown.header import Form


class _TomlHandler(BaseHandler):
    """The library's own needs a package that predates TOML 1.0."""

    FM_BOUNDARY = re.compile(r"^\+{3,}[ \t]*$", re.MULTILINE)

    def load(self, fm: str) -> dict[str, Any]:
        return tomllib.loads(fm)


_FORMS: dict[BaseHandler, Form] = {YAMLHandler(): "YAML", _TomlHandler(): "TOML", JSONHandler(): "JSON"}


def form_of(text: str) -> Form | None:
    """Return the form of a file's header, judged by its first line alone."""
    handler = frontmatter.detect_format(with_newline(text.lstrip()[:200], "\n"), _FORMS)
    return _FORMS[handler] if handler else None


def values_of(head: str) -> dict[str, Any] | None:
    """Return the values in `head`, which is a file up to its body, or None if a strict reader rejects it."""
    head = with_newline(head, "\n").strip()
    try:
        handler = frontmatter.detect_format(head, _FORMS)
        return frontmatter.parse(head, handler=handler)[0] if head else {}
    except (ValueError, TypeError, LookupError, AttributeError, yaml.YAMLError):
        return None
