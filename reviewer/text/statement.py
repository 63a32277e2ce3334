"""The rough grammar of one claim: its clauses, where its subject ends, and what it calls past."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from reviewer.text import lexicon
from reviewer.text.tokens import CONTENT, Token, stems, tokenise

Tokens = tuple[Token, ...]

_MAX_TOKENS = 400
_NOT_PART_OF_FRAME = lexicon.ARTICLES | {"now", "currently", "still"}
_VERBS = stems(lexicon.VERBS)
FRAMING = stems(lexicon.FRAMING_WORDS)
_CLAUSE_MARKS = frozenset(",;()—–、\n")
_LABEL_MARKS = frozenset({":", "=", "→", "->", "|"})
_PAST_OPENERS = (("instead", "of"), ("rather", "than"), ("used", "to"), ("previously",), ("formerly",),
                 ("replaces",), ("replacing",), ("supersedes",), ("old",), ("earlier",))  # fmt: skip
_PAST_CLOSERS = frozenset({"to", "with", "by", "now", "and"})


class Clause(NamedTuple):
    tokens: tuple[Token, ...]
    keys: frozenset[str]
    negated: bool


class Statement(NamedTuple):
    """One claim, parsed into tokens and clauses. A key is a token's stem or normal form."""

    text: str
    said: tuple[Token, ...]
    tokens: tuple[Token, ...]  # what it says holds now
    past: tuple[Token, ...]  # content that it says held once, or holds not
    clauses: tuple[Clause, ...]
    keys: frozenset[str]
    values: frozenset[str]  # keys of numbers, identifiers and closed classes such as weekdays
    verb: int  # where the subject ends; -1 if that is not known
    negated: bool

    @property
    def announces_change(self) -> bool:
        return any(
            t.text in ("now", "longer", "anymore") or t.text in lexicon.CHANGE_VERBS - {"up", "down"} for t in self.said
        )

    def written(self, tokens: Iterable[Token]) -> str:
        found = list(tokens)
        return self.text[found[0].start : found[-1].end] if found else ""


def is_value(token: Token) -> bool:
    return token.kind in ("number", "code") or bool(token.sort)


def keys_of(tokens: Iterable[Token]) -> frozenset[str]:
    return frozenset(token.key for token in tokens if token.kind in CONTENT)


@lru_cache(maxsize=20_000)
def statement_of(text: str) -> Statement:
    said = tokenise(text)
    past = set(_past_positions(said[:_MAX_TOKENS]))
    tokens = tuple(token for position, token in enumerate(said) if position not in past)
    clauses = tuple(
        Clause(tuple(part), keys, sum(t.kind == "negation" or t.flipped for t in part) % 2 == 1)
        for part in _clauses(tokens)
        if (keys := keys_of(part))
    )
    return Statement(
        text,
        tuple(said),
        tokens,
        tuple(said[position] for position in sorted(past) if said[position].kind in CONTENT),
        clauses,
        keys_of(tokens),
        frozenset(token.key for token in tokens if is_value(token)),
        next((position for position in range(len(tokens)) if is_verb(tokens, position)), -1),
        any(clause.negated for clause in clauses),
    )


def is_verb(tokens: tuple[Token, ...], position: int) -> bool:
    """Tell whether the token at `position` ends a subject: a verb, or the colon of a label."""
    token = tokens[position]
    if token.text in lexicon.AUXILIARIES or (token.text in _LABEL_MARKS and position > 0):
        return True
    if token.kind != "word" or position + 1 == len(tokens):
        return False
    following = tokens[position + 1]
    if position == 0 or tokens[position - 1].text in ("always", "never", "not", "please"):
        return token.text in lexicon.VERBS and following.text not in lexicon.AUXILIARIES
    before = tokens[position - 1]
    if before.text in lexicon.ARTICLES or before.text in lexicon.PREPOSITIONS:
        return False
    if following.text in lexicon.AUXILIARIES or following.text in ("of", ":", "="):
        return False
    if before.kind == "name" and token.text.endswith("ed") and following.text in lexicon.PREPOSITIONS:
        return True  # "Ines Duarte trained in ..."
    inflected = token.text.endswith(("s", "ed"))
    if token.key in _VERBS:
        return inflected or before.text.endswith("s") or before.text in lexicon.PRONOUNS
    return inflected and (following.kind in ("number", "code", "name") or following.text in lexicon.ARTICLES)


def differing_stretch(a: Statement, b: Statement) -> tuple[Tokens, Tokens, Tokens, Tokens]:
    """Return the common start, what each claim says next, and the common end. A name is never cut in two."""
    first, second = frame_of(a), frame_of(b)
    limit = min(len(first), len(second))
    start = next((n for n in range(limit) if first[n].key != second[n].key), limit)
    end = next((n for n in range(limit - start) if first[-1 - n].key != second[-1 - n].key), limit - start)
    while (
        start
        and first[start - 1].kind == "name"
        and any(t.kind == "name" for t in first[start:][:1] + second[start:][:1])
    ):
        start -= 1
    while end and first[-end].kind == "name" and any(t.kind == "name" for t in first[:-end][-1:] + second[:-end][-1:]):
        end -= 1
    return first[:start], first[start : len(first) - end], second[start : len(second) - end], first[len(first) - end :]


def frame_of(statement: Statement) -> Tokens:
    """Return a claim's tokens without articles, words such as "now", and closing marks."""
    tokens = [token for token in statement.tokens if token.text not in _NOT_PART_OF_FRAME]
    while tokens and tokens[-1].kind == "mark":
        tokens.pop()
    return tuple(tokens)


def ends_clause(token: Token) -> bool:
    return token.text in _CLAUSE_MARKS or token.text in lexicon.JOINTS


def _clauses(tokens: Iterable[Token]) -> Iterator[list[Token]]:
    part: list[Token] = []
    for token in tokens:
        if len(part) > 1 and part[-1].text == "and" and (token.text in lexicon.PRONOUNS or token.kind == "negation"):
            yield part
            part = []
        if part and token.text in lexicon.JOINTS:
            yield part
            part = []
        part.append(token)
        if token.text in _CLAUSE_MARKS:
            yield part
            part = []
    if part:
        yield part


def _past_positions(tokens: list[Token]) -> Iterator[int]:
    """Yield the positions of the words that tell what held before: "instead of X", "moved from X"."""
    texts = [token.text for token in tokens]
    for position, text in enumerate(texts):
        before = texts[position - 1] if position else ""
        yield from _given_up(tokens, position) if text in ("no", "stopped") else ()
        opener = next((o for o in _PAST_OPENERS if text == o[0] and tuple(texts[position:][: len(o)]) == o), None)
        if opener == ("used", "to") and before in lexicon.COPULAS:
            continue
        if opener in (("old",), ("earlier",)) and before != "the":
            continue
        changed = text == "from" and not lexicon.CHANGE_VERBS.isdisjoint(texts[:position])
        aside = text in ("was", "not") and before in ("(", ",") and _clause_ends_soon(tokens, position + 1)
        if text in ("renamed", "replaced", "superseded") and before in lexicon.COPULAS:
            clause = max((n + 1 for n in range(position) if ends_clause(tokens[n])), default=0)
            if "from" not in texts[position:]:
                yield from (n for n in range(clause, position) if is_value(tokens[n]) or tokens[n].kind == "name")
        swapped = text in ("renamed", "replaced") and not {"to", "by", "with", "from"} & set(texts[position + 1 :][:1])
        if opener or changed or aside or swapped:
            end = position + len(opener or (text,))
            while end < len(tokens) and not ends_clause(tokens[end]) and texts[end] not in _PAST_CLOSERS:
                if texts[end] in lexicon.AUXILIARIES and end > position + 2:
                    break
                end += 1
            yield from range(position, end)


def _given_up(tokens: list[Token], start: int) -> range:
    """Return the positions of "no longer use X", if nothing after the name narrows it."""
    end = next((n for n in range(start, len(tokens)) if ends_clause(tokens[n])), len(tokens))
    *phrase, name = tokens[start:end]
    is_one = " ".join(token.text for token in phrase) in ("no longer use", "stopped using")
    return range(start, end if is_one and name.kind in ("name", "code") else start)


def _clause_ends_soon(tokens: list[Token], start: int) -> bool:
    rest = tokens[start : start + 6]
    return len(rest) < 6 or any(map(ends_clause, rest))
