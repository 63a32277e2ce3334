"""Bytes to text and back, so that an untouched character keeps its exact bytes."""

import codecs
import re
from typing import NamedTuple

from reviewer.errors import Unreadable


class Encoding(NamedTuple):
    codec: str = "utf-8"
    bom: bytes = b""

    def encode(self, text: str) -> bytes:
        try:
            return self.bom + text.encode(self.codec)
        except UnicodeEncodeError:
            # Windows-1252 has no room for most scripts, and no character may be lost.
            return text.encode("utf-8", "surrogateescape")


UTF8 = Encoding()

_MARKED = (
    Encoding("utf-8", codecs.BOM_UTF8),
    Encoding("utf-32-le", codecs.BOM_UTF32_LE),
    Encoding("utf-32-be", codecs.BOM_UTF32_BE),
    Encoding("utf-16-le", codecs.BOM_UTF16_LE),
    Encoding("utf-16-be", codecs.BOM_UTF16_BE),
)
_HIGH_RUN = re.compile(rb"[\x80-\xff]{4,}")
_UTF8_LETTER = re.compile(rb"[\xc2-\xc5][\x80-\xbf]|[\xe2-\xed][\x80-\xbf]{2}")
_SAVE_AS_UTF8 = "Save it as UTF-8."


def decode(data: bytes) -> tuple[str, Encoding]:
    encoding = next((e for e in _MARKED if data.startswith(e.bom)), None) or _unmarked(data)
    try:
        return data[len(encoding.bom) :].decode(encoding.codec), encoding
    except UnicodeDecodeError as error:
        if encoding == UTF8 and not _HIGH_RUN.search(data) and not _UTF8_LETTER.search(data):
            try:
                return data.decode("cp1252"), Encoding("cp1252")
            except UnicodeDecodeError:
                pass
        raise Unreadable(
            f"Byte {error.start} is not valid {encoding.codec}, and the encoding is unclear. {_SAVE_AS_UTF8}"
        ) from None


def _unmarked(data: bytes) -> Encoding:
    if b"\0" not in data:
        return UTF8
    even, odd = data[0::2].count(0), data[1::2].count(0)
    if max(even, odd) > len(data) / 8 and min(even, odd) < max(even, odd) / 4:
        return Encoding("utf-16-le" if odd > even else "utf-16-be")
    raise Unreadable(f"It holds NUL bytes, so it is damaged or not text. {_SAVE_AS_UTF8}")


def as_text(data: bytes | None) -> str:
    """For display alone: any bytes give some text, with `\\n` line ends."""
    try:
        text = decode(data or b"")[0]
    except Unreadable:
        text = (data or b"").decode("utf-8", "backslashreplace")
    return with_newline(text, "\n")


def with_newline(text: str, newline: str) -> str:
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    return text if newline == "\n" else text.replace("\n", newline)


def newline_of(text: str) -> str:
    found = re.search(r"\r\n|\n|\r", text)
    return found[0] if found else "\n"
