"""A note's text as a reader sees it: numbered lines, and claims that are known by their content."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

from reviewer.errors import Refused
from reviewer.markdown.claims import Claim, flat, split_claims
from reviewer.markdown.document import Document
from reviewer.markdown.encoding import with_newline
from reviewer.memory.digests import fingerprint
from reviewer.memory.model import Memory
from reviewer.stash.stash import Stash
from reviewer.text.secrets import MASK, secrets_in

NOTE_PART_OF_ID = 4  # characters of a claim's id that tell its note
_KEY_LENGTH = 8
_CACHE_KIND = "audit text"
_CACHED_AT_ONCE = 500
_DECODER = json.JSONDecoder()


class KeyedClaim(NamedTuple):
    """A claim, a heading or the description, with a key that lasts as long as its wording."""

    key: str
    claim: Claim
    end: int  # its last line
    field: str  # the header's key, where it is the description
    asked: bool  # a reader owes it a verdict. A heading or a description gets one only where it is wrong

    @property
    def context_hash(self) -> str:
        return fingerprint(self.claim.nearest_context)[:_KEY_LENGTH]


@dataclass(frozen=True)
class NoteText:
    text: str  # the whole file, with `\n` line ends
    body_start: int
    secrets: list[str]  # the longest first
    claims_json: str  # parsed only when wanted, since `check` needs few claims of many notes

    @cached_property
    def claims(self) -> list[KeyedClaim]:
        """The claims in file order. Their offsets count from the body's start."""
        return [_keyed_claim(*row) for row in json.loads(self.claims_json)]

    def claims_with(self, keys: Iterable[str]) -> list[KeyedClaim]:
        """Return the claims that have these keys, in file order, without parsing the others."""
        starts = {self.claims_json.find(f'["{key}", [') for key in keys if key.isalnum()} - {-1}
        return [_keyed_claim(*_DECODER.raw_decode(self.claims_json, start)[0]) for start in sorted(starts)]

    @cached_property
    def body(self) -> str:
        return self.text[self.body_start :]

    @cached_property
    def lines(self) -> list[str]:
        return self.text.removesuffix("\n").split("\n")

    @cached_property
    def first_body_line(self) -> int:
        return self.text.count("\n", 0, self.body_start) + 1

    @cached_property
    def by_key(self) -> dict[str, KeyedClaim]:
        return {claim.key: claim for claim in self.claims}

    def masked(self, text: str) -> str:
        """Return a text without this note's secrets."""
        return _without(text, self.secrets)

    def offset_of(self, line: int) -> int:
        """Return where a line starts in the body."""
        return sum(len(text) + 1 for text in self.lines[self.first_body_line - 1 : line - 1])

    def line_at(self, offset: int) -> int:
        """Return the line on which an offset into the body stands."""
        return self.first_body_line + self.body.count("\n", 0, offset)


@lru_cache(maxsize=20_000)
def note_part_of_id(ref: str) -> str:
    return fingerprint(ref)[:NOTE_PART_OF_ID]


def text_of(stash: Stash, memory: Memory) -> NoteText:
    """Return a note's text. Raises `Refused` if its file cannot be read."""
    for _, text in texts_of(stash, [memory]):
        return text
    raise Refused(f"{memory.ref} cannot be read. {' '.join(memory.problems)}".strip())


def texts_of(stash: Stash, memories: Iterable[Memory]) -> Iterator[tuple[Memory, NoteText]]:
    """Yield the text of each note that can be read. Texts are cached by content."""
    readable = [memory for memory in memories if memory.digest]
    for start in range(0, len(readable), _CACHED_AT_ONCE):
        part = readable[start : start + _CACHED_AT_ONCE]
        cached = dict(stash.cache.get(_CACHE_KIND, [memory.digest for memory in part]))
        texts, fresh = [], []
        for memory in part:
            with suppress(Refused):
                text = _unpack(cached.get(memory.digest))
                if text is None:
                    text = split_note(stash.document(memory))
                    fresh.append((memory.digest, _pack(text)))
                texts.append((memory, text))
        stash.cache.put(_CACHE_KIND, fresh)
        yield from texts


def split_note(document: Document) -> NoteText:
    """Split a document into keyed claims."""
    text, body = with_newline(document.text, "\n"), document.body
    values = {line.strip() for secret in secrets_in(text) for line in text[secret.start : secret.end].split("\n")}
    secrets = sorted(filter(None, values), key=len, reverse=True)
    claims = split_claims(body, document.first_body_line)
    only_headings = all(claim.kind == "heading" for claim in claims)
    keyed = [
        KeyedClaim(key, claim, claim.last_line, "", only_headings or claim.kind != "heading")
        for key, claim in zip(_keys(claims, secrets), claims, strict=True)
    ]
    all_claims = [*_description(document, secrets, not keyed), *keyed]
    return NoteText(text, len(text) - len(body), secrets, json.dumps(all_claims))


def _keys(claims: list[Claim], secrets: list[str]) -> Iterator[str]:
    """Yield a key for each claim. Only claims that are worded alike are told apart by where they stand."""
    # An id is printed, so nothing that helps to guess a secret goes into it.
    wordings = [f"{claim.box} {flat(_without(claim.text, secrets))}" for claim in claims]
    times = Counter(wordings)
    seen: Counter[str] = Counter()
    for claim, wording in zip(claims, wordings, strict=True):
        identity = wording
        if times[wording] > 1:
            place = f"{wording}\n{_without(claim.context, secrets)}"
            seen[place] += 1
            identity = f"{place}\n{seen[place]}"
        yield fingerprint(identity)[:_KEY_LENGTH]


def _description(document: Document, secrets: list[str], asked: bool) -> Iterator[KeyedClaim]:
    field = next((key for key in ("description", "title") if key in document.header.values), "")
    if (said := document.scalar(field)) and (span := _span_in_header(document, field)):
        line, end = (with_newline(document.text[:place], "\n").count("\n") + 1 for place in span)
        key = fingerprint(field, flat(_without(said, secrets)))[:_KEY_LENGTH]
        yield KeyedClaim(key, Claim(said, 0, 0, "", line=line), end, field, asked)


def _span_in_header(document: Document, field: str) -> tuple[int, int] | None:
    """Return where a key and its value stand in the file. In TOML and JSON, only the key's line is known."""
    start, end = document.header_span or (0, 0)
    if entry := document.header.entries.get(field):
        return start + entry.start, len(document.text[: start + entry.end].rstrip())
    found = re.compile(rf"(?<!\w){field}[\"']?\s*[:=]").search(document.text, start, end)
    return found.span() if found else None


def _without(text: str, secrets: list[str]) -> str:
    for secret in secrets:
        text = text.replace(secret, MASK)
    return text


def _keyed_claim(key: str, claim: list[Any], end: int, field: str, asked: bool) -> KeyedClaim:
    return KeyedClaim(key, Claim._make(claim), end, field, asked)


def _pack(text: NoteText) -> bytes:
    return f"{text.claims_json}\n{json.dumps([text.text, text.body_start, text.secrets])}".encode()


def _unpack(data: bytes | None) -> NoteText | None:
    try:
        claims_json, rest = (data or b"").decode().split("\n")
        text, body_start, secrets = json.loads(rest)
        return NoteText(text, body_start, secrets, claims_json)
    except (ValueError, TypeError):
        return None
