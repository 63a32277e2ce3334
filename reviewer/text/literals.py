"""The pieces of a text whose exact spelling is the fact: `-d` is not `-D`, nor `http` `https`, nor `C++` `C#`."""

import re
import unicodedata
from collections.abc import Iterator

from reviewer.text import lexicon

_PIECE = re.compile(r"`+|[^\s`\u3000-\u9fff\uac00-\ud7a3\uff00-\uffef]+")
_OPENERS, _CLOSERS = "\"'“‘([{*_|", "\"'”’)]}*_|.,;:!?"
_QUANTITY = re.compile(r"[$€£]?\d[\d,.:]*(?:%|[a-z]{1,3}|[KMGT]i?B)?|\d{4}-\d\d-\d\d|v\d[\d.]*")
_WORDS = re.compile(r"[^\W\d_]+(?:[-'’.][^\W\d_]+)*")
_VOWEL = re.compile(r"[aeiouy]|[^\x00-\x7f]", re.I)
_SMALL_WORDS = lexicon.STOP_WORDS | lexicon.NEGATIONS | lexicon.UNITS.keys()


def literals(text: str) -> list[str]:
    """Return a text's code, flags, paths and abbreviations. Plain words and amounts are left to `tokens`."""
    return [piece for piece, in_code in _pieces(text) if in_code or _is_literal(piece)]


def spellings(text: str) -> set[str]:
    """Return every piece of a text that another text's literal may match, in code marks or not."""
    found = {piece for piece, _ in _pieces(text)}
    return found | {piece[0].lower() + piece[1:] for piece in found if piece.istitle() and len(piece) > 1}


def _pieces(text: str) -> Iterator[tuple[str, bool]]:
    in_code = False
    for found in _PIECE.finditer(unicodedata.normalize("NFC", text)):
        if found[0][0] == "`":
            in_code = not in_code
        elif piece := found[0].lstrip(_OPENERS).rstrip(_CLOSERS).removesuffix("'s").removesuffix("’s"):
            yield piece, in_code
        elif in_code:
            yield found[0], True


def _is_literal(piece: str) -> bool:
    if _QUANTITY.fullmatch(piece) or not any(char.isalnum() for char in piece):
        return piece in ("<", ">", "<=", ">=", "==", "!=", "&&", "||")
    if not _WORDS.fullmatch(piece):
        return not re.fullmatch(r"\d+-[a-z]+", piece)  # "30-day" is an amount
    if piece.lower() in _SMALL_WORDS:
        return piece[:1].isupper() and piece.lower().endswith("b")  # MB and Mb
    inner_capital = any(char.isupper() for word in piece.split("-") for char in word[1:])
    return inner_capital or not _VOWEL.search(piece) or ("." in piece and piece not in ("e.g", "i.e"))
