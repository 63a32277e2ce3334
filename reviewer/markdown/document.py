"""One file's text, split into header and body."""

import re
from contextlib import suppress
from dataclasses import dataclass

from reviewer.errors import Unreadable
from reviewer.markdown.encoding import UTF8, Encoding, decode, newline_of, with_newline
from reviewer.markdown.header import Header, Value

_OPENER = re.compile(r"\s*+(?:^|(?<=[\r\n]))---[ \t]*(?:\r\n|\n|\r)")
_CLOSER = re.compile(r"(?<=[\r\n])(?:---|\.\.\.)[ \t]*(?:\r\n|\n|\r|\Z)")
_KEY = r"[ \t]*\{?[\"']?[\w.-]+[\"']?[ \t]*:(?:\s|\Z)"
_KEY_LINE = re.compile(rf"(?:^|\r){_KEY}", re.M)
_STARTS_WITH_KEY = re.compile(_KEY)
_ANY_KEY_LINE = re.compile(r"(?:^|(?<=\r))[^\s#*>|:-][^:\r\n]*+:(?:\s|\Z)", re.M)  # Obsidian's `Due Date:`
_OTHER_OPENER = re.compile(r"\s*+(?:\+\+\+|\{)")
_FOREIGN_OPENER = re.compile(r"""\s*+(?:\+\+\+|;;;|---[ \t]*(?:toml|json|yaml|js)\b|\{\s*+")""")
_ONLY_COMMENTS = re.compile(r"(?:\s*+#[^\r\n]*+)*+\s*+")


@dataclass(frozen=True)
class Document:
    text: str
    encoding: Encoding
    header: Header
    header_span: tuple[int, int] | None  # between its two fences; of JSON, the braces too
    body_start: int

    @property
    def body(self) -> str:
        """The text below the header, with `\\n` line ends whatever the file uses."""
        return with_newline(self.text[self.body_start :], "\n")

    @property
    def first_body_line(self) -> int:
        return with_newline(self.text[: self.body_start], "\n").count("\n") + 1

    @property
    def newline(self) -> str:
        return newline_of(self.text)

    @property
    def has_unread_header(self) -> bool:
        """Whether it starts with what was meant as a header, but is shown as part of the body."""
        if self.header_span:
            return False
        from reviewer.markdown.standard_reader import form_of

        if form_of(self.text) == "YAML":
            fenced = self.body.lstrip().split("\n---", 1)
            return len(fenced) == 2 and bool(_ANY_KEY_LINE.match(fenced[0].lstrip("-").lstrip()))
        return bool(_FOREIGN_OPENER.match(self.text))

    def get(self, key: str) -> Value:
        """Return a header key's value from the top, or else from under `metadata:`, where Claude Code nests it."""
        if key in self.header.values:
            return self.header.values[key]
        nested = self.header.values.get("metadata")
        return nested.get(key, "") if isinstance(nested, dict) else ""

    def scalar(self, key: str) -> str:
        """Return a header key's value as text. It is empty if the key is missing, null, a list or a map."""
        value = self.get(key)
        return value.strip() if isinstance(value, str) and value not in ("null", "~") else ""

    def strings(self, key: str) -> tuple[str, ...]:
        """Return a header key's value as a list of texts. A lone string counts as a list of one."""
        value = self.get(key)
        if isinstance(value, str):
            return (text,) if (text := self.scalar(key)) else ()
        return tuple(filter(None, map(_item_text, value if isinstance(value, list) else [value])))


def _item_text(item: Value) -> str:
    if isinstance(item, dict):  # `- memory: x`, typed with a space
        return " ".join(f"{key}:{_item_text(value)}" for key, value in item.items())
    return item.strip() if isinstance(item, str) else " ".join(map(_item_text, item))


def read_document(data: bytes) -> Document:
    return parse_document(*decode(data))


def parse_document(text: str, encoding: Encoding = UTF8) -> Document:
    from reviewer.markdown.header_parser import parse_header  # a start from the cache needs no YAML

    opener = _OPENER.match(text)
    closer = opener and _CLOSER.search(text, opener.end())
    if opener and not closer and _STARTS_WITH_KEY.match(text, opener.end()):
        raise Unreadable("Its header has no closing `---` line. Add one above the body.")
    if opener and closer:
        source = text[opener.end() : closer.start()]
        if _KEY_LINE.search(source) or _ONLY_COMMENTS.fullmatch(source):
            if _starts_with_header(text[closer.end() :]):
                raise Unreadable("It has a second header under the first. Edit the two into one.")
            return Document(text, encoding, parse_header(source), (opener.end(), closer.start()), closer.end())
        if _ANY_KEY_LINE.search(source):
            with suppress(Unreadable):  # then it is prose between two rules
                return Document(text, encoding, parse_header(source), (opener.end(), closer.start()), closer.end())
    if _OTHER_OPENER.match(text):
        from reviewer.markdown import other_headers

        if found := other_headers.find(text):
            return Document(text, encoding, *found)
    return Document(text, encoding, Header(), None, 0)


def _starts_with_header(body: str) -> bool:
    body = body.lstrip("\ufeff\r\n")
    opener = _OPENER.match(body)
    return bool(opener and _STARTS_WITH_KEY.match(body, opener.end()) and _CLOSER.search(body, opener.end()))
