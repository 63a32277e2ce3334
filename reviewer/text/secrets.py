"""Passwords, keys and tokens in a text. Nothing here returns a value, or asks a server whether it is live."""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

MASK = "[secret]"


class Secret(NamedTuple):
    kind: str
    start: int
    end: int


_WORTH_A_LOOK = re.compile(r"[A-Za-z0-9]{16}|\d[A-Za-z0-9]{9}|://[^/\s]*@")
_WITH_A_DIGIT = re.compile(r"^[^\d\n]*+\d.*", re.M)
_LONGEST_LINE = 2000
_PRIVATE_KEY = re.compile(
    r"-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(?:\s|\\n|[\w-]+: .*)++"
    r"[\w+/=]{40}(?:[\w+/=]|\s*\n\s*(?=[\w+/=]{16}|\S*=|\S+\s+-----END|-----END)|\\n)*+(?:-----END[A-Z ]*-----)?"
)
_TOKEN_GOES_ON = re.compile(r"[\w+/=-]*+(?:\.[\w+/=-]++)*+", re.A)
# Makers whose keys detect-secrets does not know.
_PREFIXED = re.compile(r"(?<![\w-])(?:sk-|github_pat_|hf_|gsk_|xai-|AIza|npm_|whsec_)[\w-]{24,}+", re.A)
_LABELLED = re.compile(
    r"""(?:(?P<password>pass(?:word|wd|phrase|wort)|(?<![a-z])(?:pass|pwd?)
            |contraseña|mot\ de\ passe|пароль|密码|密碼|パスワード|비밀번호)
        |secret|token|bearer|credentials?|(?:api|access|secret|private|auth|licen[sc]e|signing)[\ _-]?key)
    (?P<joint>[`*"']*(?:\ (?:for|of|to|on)(?:\ [\w.-]+){1,4}?)?
        (?:\ ?[:=：|]\ ?|\ (?:is|was)(?:\ now)?:?\ |[는은是为は]\ ?|\ ))
    [\ `*"'“‘]*+(?=\S{0,200}\d)(?P<value>[^\s`"'”’\u3000-\ud7a3]{6,200}+)""",
    re.I | re.X,
)
_STAND_IN = re.compile(
    r"""^[$%<{\[(/~.@\#-]|[<>{}()\[\]]|\.\.\.|…|\*\*\*|(.)\1{4}|://|\.[a-z]{2,4}(?::\d[\d-]*)?$
    |(?i:example|sample|placeholder|changeme|redacted|dummy|your[_-]|^pass(?:word)?$|^secret$|^pwd?$|^token$)
    |^[A-Z]+(?:_[A-Z\d]+)+$""",
    re.X,
)
_WORDS_AND_NUMBERS = re.compile(r"(?:(?:[A-Za-z]+\d?|v?\d+[a-z]{0,3})(?:[-_./:=,+]+|$))+")
_SHORTEST_PASSWORD, _SHORTEST_TOKEN = 8, 16


def secrets_in(text: str) -> list[Secret]:
    """Return the secrets of a text in order. Those that overlap are joined."""
    found = [Secret("private key", *match.span()) for match in _PRIVATE_KEY.finditer(text)]
    found += [*_known_shapes(text), *_labelled(text)]
    separate: list[Secret] = []
    for secret in sorted(found, key=lambda secret: secret.start):
        if separate and secret.start < separate[-1].end:
            separate[-1] = separate[-1]._replace(end=max(separate[-1].end, secret.end))
        else:
            separate.append(secret)
    return separate


def masked(text: str) -> str:
    for secret in reversed(secrets_in(text)):
        text = text[: secret.start] + MASK + text[secret.end :]
    return text


def _known_shapes(text: str) -> Iterator[Secret]:
    for line in re.finditer(rf".{{1,{_LONGEST_LINE}}}", text):
        if not _WORTH_A_LOOK.search(line[0]):
            continue
        for kind, pattern in _patterns():
            for found in pattern.finditer(text, *line.span()):
                start, end = found.span(1) if kind == "password in an address" else _whole_token(text, found)
                value = text[start:end].rpartition("://")[2]
                is_a_name = kind == "API key" and _WORDS_AND_NUMBERS.fullmatch(value)
                if not (is_a_name or _STAND_IN.search(value) or _repeats_user(text, start, end)):
                    yield Secret(kind, start, end)


def _whole_token(text: str, found: re.Match[str]) -> tuple[int, int]:
    """Return the span of the token that a match found."""
    # A pattern may take in the quote before a token, or stop short of its end.
    start = found.end() - len(found[0].lstrip(" \t=:\"'"))
    end = found.start() + len(found[0].rstrip(" \t\"'"))
    rest = _TOKEN_GOES_ON.match(text, end)
    return start, rest.end() if rest else end


def _repeats_user(text: str, start: int, end: int) -> bool:
    """Tell whether a password only repeats the user's name, as in postgres://postgres:postgres@localhost."""
    return text.endswith(f"//{text[start:end]}:", 0, start)


def _labelled(text: str) -> Iterator[Secret]:
    for found in (match for line in _WITH_A_DIGIT.finditer(text) for match in _LABELLED.finditer(text, *line.span())):
        value = found["value"].rstrip(".,;:)*|")
        shortest = _SHORTEST_PASSWORD if found["password"] else _SHORTEST_TOKEN
        is_stated = bool(found["password"]) and len(found["password"]) > 4 and found["joint"].strip("`*\"' ") != ""
        is_mixed = any(map(str.isdigit, value)) and any(map(str.isalpha, value))
        if not is_mixed or _STAND_IN.search(value):
            continue
        if is_stated or (len(value) >= shortest and not _WORDS_AND_NUMBERS.fullmatch(value)):
            kind = "password" if found["password"] else "key or token"
            yield Secret(kind, found.start("value"), found.start("value") + len(value))


@cache
def _patterns() -> list[tuple[str, re.Pattern[str]]]:
    """Return each known kind of secret with its pattern."""
    # Only the plugins' patterns are used, so their checks against a server can never run.
    from detect_secrets.core.plugins.util import get_mapping_from_secret_type_to_class
    from detect_secrets.plugins.base import RegexBasedDetector

    found = [("API key", _PREFIXED)]
    plugins: dict[str, type] = get_mapping_from_secret_type_to_class()
    for kind, plugin in sorted(plugins.items()):
        if issubclass(plugin, RegexBasedDetector) and kind not in ("Public IP (ipv4)", "Private Key"):
            name = "password in an address" if kind == "Basic Auth Credentials" else kind
            found += [(name, pattern) for pattern in plugin().denylist]
    return found
