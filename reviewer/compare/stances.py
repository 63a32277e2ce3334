"""Likes and dislikes. Liking two things is no conflict; liking and disliking one thing is."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from reviewer.text import lexicon
from reviewer.text.statement import FRAMING, Statement, ends_clause
from reviewer.text.tokens import CONTENT, Token, stems

ATTITUDES = stems(lexicon.LIKING | lexicon.DISLIKING)
_PERSONS = frozenset({"i", "me", "my", "myself", "we", "user", "he", "she", "they"})
_NOT_A_SUBJECT = lexicon.words("is are was were feels feel sounds looks seems just bit lot much more things")


class Stance(NamedTuple):
    holder: str
    thing: frozenset[str]
    likes: bool  # now
    changed: bool  # it was the other way once
    claim: str


def stances_of(statements: Sequence[Statement]) -> list[Stance]:
    found: dict[frozenset[str], Stance] = {}
    for statement in statements:
        for stance in _read(statement):
            if stance.changed or stance.thing not in found:
                found[stance.thing] = stance
    return list(found.values())


def same_thing(a: Stance, b: Stance) -> bool:
    smaller, larger = sorted((a.thing, b.thing), key=len)
    return a.holder == b.holder and (smaller <= larger)


def is_personal(statement: Statement) -> bool:
    return any(token.text in ("i", "me", "my") for token in statement.said)


def _read(statement: Statement) -> Iterator[Stance]:
    tokens, start, holder = statement.said, 0, ""
    for position, token in enumerate(tokens):
        if ends_clause(token):
            start = position + 1
            continue
        before = tokens[start:position]
        likes = _attitude(token, before)
        holder = _holder(before) or holder
        if likes is None or not holder:
            continue
        start = position + 1
        texts = [each.text for each in before]
        likes ^= sum(each.kind == "negation" for each in before) % 2 == 1
        changed = any(pair == ("used", "to") for pair in zip(texts, texts[1:], strict=False))
        for thing in _objects(tokens[position + 1 :]):
            yield Stance(holder, thing, likes != changed, changed, statement.text)


def _attitude(token: Token, before: Sequence[Token]) -> bool | None:
    previous = before[-1].text if before else ""
    if token.kind == "name" or not before:
        return None
    if token.text in lexicon.DISLIKING or (previous, token.text) == ("gone", "off"):
        return False
    if token.text == "stand" and previous == "not":
        return True
    if token.text == "like" and (
        previous in _NOT_A_SUBJECT or (before[-1].kind in CONTENT and previous not in _PERSONS)
    ):
        return None  # a comparison
    if token.text == "into" and before[-1].kind in CONTENT and previous not in ("getting", "gotten", "got"):
        return None
    if token.text in ("like", "love") and previous == "would":
        return None  # a wish
    return True if token.text in lexicon.LIKING or (previous, token.text) == ("all", "about") else None


def _holder(before: Sequence[Token]) -> str:
    if any(token.text in _PERSONS for token in before):
        return "self"
    content = [token for token in before if token.kind in CONTENT and token.text != "used"]
    return content[0].key if len(content) == 1 and content[0] is before[0] and before[0].start == 0 else ""


def _objects(tokens: Sequence[Token]) -> Iterator[frozenset[str]]:
    """The first phrase after the verb, and a name that the clause goes on to give."""
    end = next((n for n, token in enumerate(tokens) if _ends_object(tokens, n)), len(tokens))
    opening = next((token.text for token in tokens[:end] if token.text not in lexicon.FILLERS), "")
    if opening in ("it", "him", "her", "them", "his", "their", "its", "that", "this"):
        return
    names = [token for token in tokens[:end] if token.kind == "name"]
    if names:
        yield next(_phrases(tokens[tokens.index(names[0]) : end], names_only=True))
    else:
        yield from list(_phrases(tokens[:end]))[:1]


def _ends_object(tokens: Sequence[Token], position: int) -> bool:
    token = tokens[position]
    if token.text == "," and any(t.text in ("like", "especially") for t in tokens[position + 1 :][:1]):
        return False
    return ends_clause(token) or token.text in ("i", "when", "over", "than")


def _phrases(tokens: Sequence[Token], names_only: bool = False) -> Iterator[frozenset[str]]:
    phrase: list[Token] = []
    for token in tokens:
        counts = token.kind == "name" or (token.kind in CONTENT and token.key not in FRAMING and not names_only)
        counts = counts and token.text not in lexicon.LIKING | lexicon.DISLIKING
        if phrase and (not counts or (token.kind == "word" and phrase[-1].kind == "name")):
            if token.text in ("and", "of") and phrase[-1].kind == "word":
                continue
            yield frozenset(each.key for each in phrase)
            phrase = []
        if counts:
            phrase.append(token)
    if phrase:
        yield frozenset(each.key for each in phrase)
