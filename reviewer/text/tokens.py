"""Words, names, numbers and identifiers of a text, each with a key that survives rewording."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import Literal, NamedTuple

from reviewer.text import lexicon

Kind = Literal["stop", "word", "name", "number", "code", "negation", "mark"]
CONTENT = frozenset({"word", "name", "number", "code"})


class Token(NamedTuple):
    text: str  # lower case
    key: str
    kind: Kind
    start: int
    end: int
    sort: str = ""  # values of one sort can stand in for each other: a unit, a date, a flag, a path
    flipped: bool = False  # "disabled" has the key of "enabled"


_TOKEN = r"""(?P<tick>`+)
    |(?P<url>[a-z]{{2,10}}://[^\s`)>\]]*[\w/])
    |(?P<date>\d{{4}}-\d\d-\d\d(?:T[\d:.]+Z?)?)
    |(?P<clock>\d{{1,2}}(?::\d\d){{1,2}}(?:\ ?[ap]m\b)?(?!\d)|\d{{1,2}}\ ?[ap]m\b{hour})
    |(?P<version>(?:v\d+(?:\.\d+)*|\d+(?:\.\d+){{2,}})(?![A-Za-z_]))
    |(?P<flag>(?<![\w-])--?[A-Za-z][A-Za-z0-9-]*)
    |(?P<latin>\b(?:e\.g|i\.e|etc|vs)\b\.?)
    |(?P<number>(?:(?<![\w.])-)?[$€£]?\d+(?:,\d{{3}})*(?:\.\d+)?(?:(?:ms|[smhdkx]|[KMGT]i?B|[MG]i|[kmg]b|st|nd|rd|th|K)\b)?
        (?![A-Za-z0-9_]|[./]\w))
    |(?P<code>(?:~?/|\.\.?/|(?<!\w)[.$@#])?[A-Za-z0-9_]+(?:(?:[./@-]|::)[A-Za-z0-9_*]+)*/?(?!{letter}))
    |(?P<word>{letter}+)
    {scripts}
    |(?P<suffix>['’](?:s|t|m|re|ve|ll|d)\b)
    |(?P<mark>->|[<>!=]=|[,;:=()|—–→%<>、\n])"""
_WITH_EAST_ASIAN = {
    "letter": r"[^\W\d_\u3040-\u30ff\u4e00-\u9fff\uac00-\ud7a3]",
    "hour": r"|\d{1,2}[시時](?![간間])",
    "scripts": r"|(?P<hangul>[\uac00-\ud7a3]+)|(?P<japanese>[\u4e00-\u9fff]+|[\u30a0-\u30ff]+)"
    r"|(?P<kana>[\u3040-\u309f]+)",
}
_WITHOUT_EAST_ASIAN = {"letter": r"[^\W\d_]", "hour": "", "scripts": ""}
_FIRST_EAST_ASIAN = "\u3040"
_PLAIN_WORDS = re.compile(r"[A-Za-z][a-z]*(?:-[A-Za-z][a-z]*)*|[A-Z]+s?|(?:[A-Z]\.)+[A-Z]|(?:[A-Z][a-z]*){2}")
_LONGEST_COMPOUND = 4  # Han characters in one Japanese word
_CHINESE_PIECE = "|".join(
    [*sorted(lexicon.CHINESE_STOP_WORDS, key=len, reverse=True), f"[{lexicon.CHINESE_NUMERALS}]+", "."]
)
_LONGEST_JOINT = 8  # characters between a label and its value
_VOWEL = re.compile(r"[aeiouy]|[^\x00-\x7f]")
_HOSTS = (".com", ".org", ".net", ".io", ".dev", ".lan")
_BEFORE_NT = {"don": "do", "doesn": "does", "didn": "did", "isn": "is", "aren": "are", "wasn": "was",
              "weren": "were", "won": "will", "hasn": "has", "haven": "have", "shouldn": "should",
              "mustn": "must", "couldn": "could", "wouldn": "would"}  # fmt: skip


@lru_cache(maxsize=100_000)
def _plain_stem(word: str) -> str:
    for ending, replacement in (("ies", "y"), ("ied", "y"), ("ing", ""), ("ed", ""), ("es", ""), ("s", "")):
        if (
            word.endswith(ending)
            and len(word) - len(ending) >= 3 - (ending in ("ed", "ies"))
            and not word.endswith("ss")
            and _VOWEL.search(word[: -len(ending)] + replacement)  # `https` is no plural
        ):
            word = word[: -len(ending)] + replacement
            break
    if len(word) > 3 and word[-1] == word[-2]:
        word = word[:-1]
    return word[:-1] if len(word) > 2 and word.endswith("e") else word


_SAME = {word: _plain_stem(group[0]) for group in lexicon.SYNONYMS for word in group}
_OPPOSITE = {word: group[0] for group in lexicon.OPPOSITES for word in group[1:]}
_NEVER_OPENS_A_NAME = {*lexicon.NEGATIONS, *lexicon.NUMBER_WORDS, *_OPPOSITE, *_OPPOSITE.values()}
_CLASS = {_plain_stem(word): f"class {group[0]}" for group in lexicon.VALUE_CLASSES for word in group}


def stem(word: str) -> str:
    """Return the key of a lower-case word, which its inflections and listed synonyms share."""
    return _SAME.get(word) or _plain_stem(word)


def stems(words: frozenset[str]) -> frozenset[str]:
    return frozenset(map(stem, words))


@cache
def _token_pattern(east_asian: bool) -> re.Pattern[str]:
    """Compile the pattern. East Asian scripts are optional, since their ranges are too slow for the hook."""
    return re.compile(_TOKEN.format_map(_WITH_EAST_ASIAN if east_asian else _WITHOUT_EAST_ASIAN), re.X)


def tokenise(text: str) -> list[Token]:
    """Split a text into tokens. A number takes in its unit, and a fixed phrase becomes one token."""
    tokens: list[Token] = []
    in_code, fenced = False, text.startswith(("```", "~~~"))
    east_asian = not text.isascii() and max(text) >= _FIRST_EAST_ASIAN
    has_kana = east_asian and any("\u3040" <= char <= "\u30ff" for char in text)
    for found in _token_pattern(east_asian).finditer(text):
        group, written = found.lastgroup or "", found[0]
        if group == "tick":
            in_code = not in_code
        elif written == "\n" and not fenced:
            continue
        elif group == "suffix":
            _contract(tokens, written[1:], found.start(), found.end())
        else:
            if group == "japanese" and is_han(written) and (len(written) > _LONGEST_COMPOUND or not has_kana):
                group = "chinese"
            first = not tokens or _opens_a_value(text, found.start(), written)
            for token in _read(group, written, found.start(), in_code, first):
                _append(tokens, token)
    return tokens


def is_han(word: str) -> bool:
    """Tell whether a word starts with a Chinese character."""
    return "\u4e00" <= word[:1] <= "\u9fff"


def content_keys(text: str) -> list[str]:
    return [token.key for token in tokenise(text) if token.kind in CONTENT]


def _opens_a_value(text: str, start: int, written: str) -> bool:
    """Tell whether a word such as "No" or "Three" has its capital only because it follows a label."""
    if not written.istitle() or written.lower() not in _NEVER_OPENS_A_NAME:
        return False
    return text[max(0, start - _LONGEST_JOINT) : start].rstrip(" *_").endswith((":", "|", "—", "–", "-", "("))


def _read(group: str, written: str, start: int, in_code: bool, first: bool) -> Iterator[Token]:
    lower, end = written.lower(), start + len(written)
    if group == "word" or (group == "code" and not in_code and _PLAIN_WORDS.fullmatch(written)):
        for part in written.split("-"):
            yield _word(part, start, first)
            start += len(part) + 1
    elif group == "number":
        yield _number(lower, start, end)
    elif group in ("date", "clock", "version"):
        key = _clock(lower) if group == "clock" else lower.lstrip("v")
        yield Token(lower, key, "number", start, end, "" if group == "version" and lower[0] != "v" else group)
    elif group in ("url", "flag", "code"):
        sort = group if group != "code" else "path" if "/" in written else "constant" if written.isupper() else "code"
        yield Token(lower, _code_key(group, written), "code", start, end, sort)
    elif group == "hangul":
        yield from _korean(written, start)
    elif group == "chinese":
        yield from _chinese(written, start)
    elif group == "japanese":
        kind: Kind = "negation" if written in lexicon.JAPANESE_NEGATION else "word"
        yield Token(written, written, kind, start, end, _CLASS.get(written, ""))
    elif group == "kana" and any(ending in written for ending in lexicon.JAPANESE_NEGATION):
        yield Token(written, "not", "negation", start, end)
    elif group == "kana" and written.endswith(lexicon.TOPIC_MARKERS):
        yield Token("is", "is", "stop", start, end)
    elif group == "mark":
        yield Token(lower, lower, "mark", start, end)


def _code_key(group: str, written: str) -> str:
    lower = written.lower()
    return written if group == "flag" else stem(lower) if lower.isalpha() else lower.rstrip("/")


def _word(written: str, start: int, first: bool) -> Token:
    lower, end = unicodedata.normalize("NFC", written.lower()), start + len(written)
    titled = written[0].isupper() and not first and written != "I"
    if lower in lexicon.NEGATIONS and not (titled and written.istitle()):
        return Token(lower, "not", "negation", start, end)
    if lower in lexicon.STOP_WORDS and not (titled and written in ("May", "US", "A")):
        return Token(lower, lower, "stop", start, end)
    if lower in lexicon.NUMBER_WORDS and not titled:
        return Token(lower, str(lexicon.NUMBER_WORDS[lower]), "number", start, end)
    if written == "US":
        return Token(lower, "usa", "name", start, end)  # "us" is the stem of "use"
    sort = _CLASS.get(_plain_stem(lower), "")
    if lower in _OPPOSITE and not titled:
        return Token(lower, stem(_OPPOSITE[lower]), "word", start, end, flipped=True)
    return Token(lower, stem(lower), "name" if titled else "word", start, end, sort)


def _number(lower: str, start: int, end: int) -> Token:
    found = re.fullmatch(r"(-?)([$€£]?)([\d,.]+)(\w*)", lower)
    assert found
    digits, unit = found[1] + found[3].replace(",", ""), found[2] or found[4]
    if unit == "k":
        return Token(lower, f"{float(digits) * 1000:.12g}", "number", start, end)
    token = Token(lower, digits, "number", start, end)
    if unit == "s" and len(digits) == 4 and digits.endswith("0") and digits[:2] in ("19", "20"):
        return token._replace(key=lower, sort="decade")
    return _with_unit(token, "min" if unit == "m" else unit, end) or token


def _with_unit(number: Token, unit: str, end: int) -> Token | None:
    if unit not in lexicon.UNITS or number.sort or is_han(number.key) or number.key.count(".") > 1:
        return None
    dimension, factor = lexicon.UNITS[unit]
    return number._replace(key=f"{float(number.key) * factor:.12g} {dimension}", sort=dimension, end=end)


def _clock(lower: str) -> str:
    hour, minute, *_ = [*map(int, re.findall(r"\d+", lower)), 0]
    if lower.endswith("m"):
        hour = hour % 12 + (12 if lower.endswith("pm") else 0)
    return f"{hour}:{minute:02}"


def _chinese(written: str, start: int) -> Iterator[Token]:
    """Yield a token for each character, since nothing shows where a Chinese word ends."""
    for found in re.finditer(_CHINESE_PIECE, written):
        at, char = start + found.start(), found[0]
        if char in lexicon.CHINESE_STOP_WORDS:
            continue
        if char[0] in lexicon.CHINESE_NUMERALS:
            yield Token(char, char, "number", at, at + len(char))
        elif char in lexicon.CHINESE_NEGATION:
            yield Token(char, "not", "negation", at, at + 1)
        elif char in lexicon.CHINESE_COPULAS:
            yield Token("is", "is", "stop", at, at + 1)
        else:
            yield Token(char, char, "word", at, at + 1)


def _korean(written: str, start: int) -> Iterator[Token]:
    end = start + len(written)
    if written in ("안", "못") or any(part in written for part in lexicon.KOREAN_NEGATION):
        yield Token(written, "not", "negation", start, end)
        return
    ending = next((e for e in lexicon.KOREAN_ENDINGS if written.endswith(e)), "")
    root = written.removesuffix(ending)
    if root:
        yield Token(root, root, "word", start, start + len(root), _CLASS.get(root, ""))
    if ending.endswith(lexicon.TOPIC_MARKERS):  # it parts subject from predicate, as "is" does
        yield Token("is", "is", "stop", start + len(root), end)


def _append(tokens: list[Token], token: Token) -> None:
    """Add a token, joined to those before it where they form an amount or a fixed phrase."""
    last = tokens[-1] if tokens else None
    if last and token.kind == "number" and not token.sort and _locates(last, token, tokens):
        token = token._replace(sort="locator")
    if last and last.kind == "number" and token.start - last.end <= 1:
        if joined := _with_unit(last, token.text, token.end):
            tokens[-1] = joined
            return
        both_spelled_out = last.text in lexicon.NUMBER_WORDS and token.text in lexicon.NUMBER_WORDS
        if both_spelled_out and token.kind == "number" and not last.sort:
            tokens[-1] = last._replace(key=str(int(last.key) + int(token.key)), end=token.end)
            return
    before = tuple(earlier.text for earlier in tokens[-2:])
    if before and (phrase := _as_phrase(before, token)):
        length, meaning = phrase
        tokens[-length:] = [meaning._replace(start=tokens[-length].start)]
        return
    if token.kind == "number" and before == ("up", "to") and _is_a_bound(tokens):
        tokens[-2:] = [Token("most", stem("maximum"), "word", tokens[-2].start, tokens[-1].end)]
    if len(tokens) == 1 and token.kind == "name" and tokens[0].kind == "word" and tokens[0].text not in lexicon.VERBS:
        tokens[0] = tokens[0]._replace(kind="name")  # a capital at the start says nothing until a second follows
    tokens.append(token)


def _as_phrase(before: tuple[str, ...], token: Token) -> tuple[int, Token] | None:
    """If this token ends a fixed phrase, return how many words before it belong to it, and its token."""
    text, last = token.text, before[-1]
    if before in (("no", "more"), ("not", "more")) and text == "than":
        return 2, token._replace(text="most", key=stem("maximum"), kind="word")
    if last in ("refuse", "refuses") and text == "to":
        return 1, token._replace(text="not", key="not", kind="negation")
    if last == "at" and text in ("most", "least"):
        return 1, token._replace(key=stem("maximum" if text == "most" else "minimum"), kind="word")
    repeats = 1 if last in ("every", "each") else 2 if before[0] == "once" and last in ("a", "an", "per") else 0
    if repeats and text in lexicon.PERIODS:
        return repeats, token._replace(sort=_CLASS["weekly"])
    lasts = last in ("a", "an") and before[0] in ("for", "after", "within", "is")
    if (repeats and text == "minute") or (lasts and text in lexicon.PERIODS | {"minute"}):
        one = _with_unit(token._replace(key="1", kind="number"), text, token.end)
        return (repeats or 1, one) if one else None
    return None


def _is_a_bound(tokens: list[Token]) -> bool:
    """Tell whether the closing "up to" sets a limit. In "went up to 5" it does not."""
    return len(tokens) < 3 or tokens[-3].text not in lexicon.CHANGE_VERBS


def _locates(last: Token, number: Token, tokens: list[Token]) -> bool:
    """Tell whether a number points at a line or step, and so is not the value of anything."""
    glued = last.text == ":" and last.end == number.start and len(tokens) > 1 and "." in tokens[-2].text
    is_file = glued and re.search(r"\.[a-z]{1,4}$", tokens[-2].text)
    return (
        last.text in lexicon.LOCATORS
        or last.sort == "locator"
        or bool(is_file and not tokens[-2].text.endswith(_HOSTS))
    )


def _contract(tokens: list[Token], suffix: str, start: int, end: int) -> None:
    """Add the word that a contraction such as "n't" or "'ll" stands for."""
    if not tokens:
        return
    last = tokens[-1]
    if suffix == "t":
        verb = _BEFORE_NT.get(last.text, last.text)
        tokens[-1] = Token(verb, verb, "stop", last.start, last.end)
        tokens.append(Token("not", "not", "negation", start, end))
    elif last.kind == "stop":
        verb = {"s": "is", "m": "am", "re": "are", "ve": "have", "ll": "will", "d": "would"}[suffix]
        tokens.append(Token(verb, verb, "stop", start, end))
