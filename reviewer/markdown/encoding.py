"""Bytes to text and back, so that an untouched character keeps its exact bytes."""

import codecs
import re
from contextlib import suppress
from typing import NamedTuple

from reviewer.errors import Unreadable
from reviewer.markdown.limits import MAX_FILE_BYTES


class Encoding(NamedTuple):
    codec: str = "utf-8"
    bom: bytes = b""
    doubtful: bool = False  # the bytes could well mean other letters

    def encode(self, text: str) -> bytes:
        try:
            return self.bom + text.encode(self.codec)
        except UnicodeEncodeError:
            # A legacy encoding has no room for most scripts, and no character may be lost.
            return text.encode("utf-8", "surrogateescape")


UTF8 = Encoding()

_WITH_BOM = {
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
    codecs.BOM_UTF8: "utf-8",
}
# What editors save. Among all that chardet knows, a short note often fits a DOS or Mac code page best.
_CANDIDATES = """utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32 utf-32-le utf-32-be cp1250 cp1251 cp1252
    cp1253 cp1255 cp1256 cp874 koi8-r cp932 euc_jis_2004 cp949 gb18030 big5hkscs""".split()
_SURE_FROM = 0.17  # chardet gives one sentence of another script about 0.2 to 0.5, and a few accents under 0.15
_WESTERN = "cp1252"
_GARBLED = re.compile(r"[^\x00-\x7f]{3}")
_GARBLED_UTF8 = re.compile(r"[ÂÃ][\xa0-\xbf]|â€")
_SAVE_AS_UTF8 = "Save it as UTF-8."


def decode(data: bytes) -> tuple[str, Encoding]:
    if b"\0" not in data and not data.startswith(codecs.BOM_UTF8):
        with suppress(UnicodeDecodeError):  # nothing to detect, and chardet takes an escape code for binary
            return data.decode(), UTF8
    encoding = _detect(data)
    try:
        text = data[len(encoding.bom) :].decode(encoding.codec)
    except UnicodeDecodeError as error:
        raise Unreadable(
            f"Byte {error.start} is not valid {encoding.codec}, and the encoding is unclear. {_SAVE_AS_UTF8}"
        ) from None
    if "\0" in text and not encoding.bom and not encoding.codec.startswith("utf-16"):
        raise Unreadable(f"It holds NUL bytes, so it is damaged or not text. {_SAVE_AS_UTF8}")
    if encoding.encode(text) != data or (encoding.codec == _WESTERN and _GARBLED_UTF8.search(text)):
        raise Unreadable(f"It mixes ways of storing letters, so the encoding is unclear. {_SAVE_AS_UTF8}")
    if encoding.codec == _WESTERN and _GARBLED.search(text):
        encoding = encoding._replace(doubtful=True)
    return text, encoding


def encode_readably(text: str, encoding: Encoding) -> bytes:
    """Encode a text so that it reads back the same, as UTF-8 if its own encoding would not."""
    # A few more keys can tip the guess at a short note's encoding. UTF-8 needs no guess.
    data = encoding.encode(text)
    with suppress(Unreadable):
        if decode(data)[0] == text:
            return data
    if encoding.doubtful or encoding.codec.startswith("utf") or "\0" in text:
        # What we read may be wrong, and must not replace the bytes.
        raise Unreadable(f"Its encoding is unclear, and it would read differently after this change. {_SAVE_AS_UTF8}")
    return UTF8.encode(text)


def _detect(data: bytes) -> Encoding:
    import chardet

    found = chardet.detect(data, include_encodings=_CANDIDATES, compat_names=False, max_bytes=MAX_FILE_BYTES)
    codec = found["encoding"] or _WESTERN
    if codec in ("utf-8-sig", "utf-16", "utf-32"):  # Python would write these back in its own byte order
        return next(Encoding(name, bom) for bom, name in _WITH_BOM.items() if data.startswith(bom))
    if found["confidence"] < _SURE_FROM:
        return Encoding(_WESTERN, doubtful=codec != _WESTERN)
    return Encoding(codec)


def as_text(data: bytes | None) -> str:
    """Return some text for any bytes, with `\\n` line ends. It is for display, not for writing back."""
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
