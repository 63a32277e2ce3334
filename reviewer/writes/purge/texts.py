"""Finding the texts of a purge in other texts, and blanking them."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache

from reviewer.errors import Unreadable
from reviewer.markdown.claims import split_claims
from reviewer.markdown.document import read_document
from reviewer.markdown.encoding import as_text, decode

BLANK = "(purged)"  # plain text to YAML, TOML and JSON alike

_STOPS = ".!?。！？"
_SHORTEST_PHRASE = 8
_WORD = re.compile(r"\w+")
_TOKEN = re.compile(r"[A-Za-z0-9_+-]{8,}")
_PART = re.compile(r"[A-Za-z0-9]{8,}")
_LETTER_BESIDE_DIGIT = re.compile(r"[A-Za-z](?=\d)|\d(?=[A-Za-z])")
_PUBLIC_ID = re.compile(r"[0-9a-f]{7,12}|[0-9a-f]{40}|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|\d{4}-\d\d-\d\d.*")
_LABELLED = re.compile(
    r"""(?:token|secret|passw(?:or)?d|passphrase|(?:api|access|private)[ _-]?key)["'*`]{0,3}"""
    r"""(?: is | ?[:=]["'*` ]{0,4})["'`]?([^\s"'`]{6,})""",
    re.I,
)


class Eraser:
    """Finds and blanks the texts of a purge.

    A value is found anywhere, and a phrase only as whole words. Neither minds how its lines are wrapped.
    """

    def __init__(self, values: Iterable[str], phrases: Iterable[str]) -> None:
        self._values = [(max(value.split(), key=len), value) for value in values]
        self._phrases: defaultdict[str, list[str]] = defaultdict(list)  # by their longest word
        for phrase in phrases:
            self._phrases[max(_WORD.findall(phrase), key=len, default="")].append(phrase)

    def found(self, text: str) -> set[str]:
        return {wanted for wanted, pattern in self._candidates(text) if pattern.search(text)}

    def blank(self, text: str) -> str:
        for wanted, pattern in sorted(self._candidates(text), key=lambda pair: (-len(pair[0]), pair[0])):
            # Without its full stop, the gap would join the next sentence, and break a seal on that.
            text = pattern.sub(BLANK + (wanted[-1] if wanted[-1] in _STOPS else ""), text)
        return text

    def blank_file(self, data: bytes) -> bytes:
        try:
            text, encoding = decode(data)
        except Unreadable:
            for _, value in self._values:
                data = data.replace(value.encode("utf-16-le"), BLANK.encode("utf-16-le"))
            return self.blank(data.decode("utf-8", "surrogateescape")).encode("utf-8", "surrogateescape")
        return encoding.encode(self.blank(text))

    def _candidates(self, text: str) -> Iterator[tuple[str, re.Pattern[str]]]:
        yield from ((value, _pattern(value, False)) for part, value in self._values if part in text)
        words = set(_WORD.findall(text)) if self._phrases else set()
        for word in words & self._phrases.keys():
            possible = (phrase for phrase in self._phrases[word] if words >= _words_of(phrase))
            yield from ((phrase, _pattern(phrase, True)) for phrase in possible)


def is_blank(text: str) -> bool:
    return not _WORD.search(text.replace(BLANK, ""))


def likely_secrets(text: str) -> set[str]:
    """Return the values that look random, or are called a secret.

    `us-east-1`, `python3-dev` and commit ids are neither.
    """
    labelled = {value.rstrip(".,;)") for value in _LABELLED.findall(text)}
    random = {token for token in _TOKEN.findall(text) if _looks_random(token) and not _PUBLIC_ID.fullmatch(token)}
    return random | {value for value in labelled if len(value) >= 6 and _has_letters_and_digits(value)}


def phrases_of(data: bytes) -> set[str]:
    """Return the pieces by which a copy of a file is known: its description, claims, and words shaped like keys."""
    whole = body = as_text(data)
    found = {token for token in _TOKEN.findall(whole) if _has_letters_and_digits(token) and not token[:4].isdigit()}
    with suppress(Unreadable):
        document = read_document(data)
        body = document.body
        found.add(document.scalar("description"))
    for claim in split_claims(body):
        if claim.kind != "heading":
            found.update(claim.text.split("\n") if claim.kind == "code" else [claim.text])
    return {phrase for phrase in map(str.strip, found) if len(phrase) >= _SHORTEST_PHRASE and not is_blank(phrase)}


def claims_on_line(data: bytes, number: int) -> list[str]:
    """Return the texts of the claims on a line, counted from 1 at the top of the file.

    In the header or in code, that is the line's own text.
    """
    lines = as_text(data).split("\n")
    if not 0 < number <= len(lines):
        return []
    line, document = lines[number - 1], read_document(data)
    if number < document.first_body_line:
        texts = [re.split(r"[:=]", line, maxsplit=1)[-1].strip(" \t\"',")]
    else:
        claims = split_claims(document.body, document.first_body_line)
        texts = [
            line.strip() if claim.kind == "code" else claim.text
            for claim in claims
            if claim.line <= number <= claim.last_line
        ]
    return [text for text in texts if not is_blank(text)]


def _looks_random(token: str) -> bool:
    turns = ((len(part), len(_LETTER_BESIDE_DIGIT.findall(part))) for part in _PART.findall(token))
    return any((length >= 12 and count >= 3) or (length >= 20 and count >= 1) for length, count in turns)


def _has_letters_and_digits(text: str) -> bool:
    return any(map(str.isalpha, text)) and any(map(str.isdigit, text))


@lru_cache(maxsize=50_000)
def _words_of(phrase: str) -> frozenset[str]:
    return frozenset(_WORD.findall(phrase))


@lru_cache(maxsize=50_000)
def _pattern(text: str, whole_words: bool) -> re.Pattern[str]:
    source = r"\s+".join(map(re.escape, text.split()))
    if whole_words:
        source = (r"\b" if _WORD.match(text[0]) else "") + source + (r"\b" if _WORD.match(text[-1]) else "")
    return re.compile(source)
