"""The rule for preferences. Liking two things is no conflict; liking and disliking one thing is."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from reviewer.compare.comparison import Clash, Comparison
from reviewer.compare.coverage import ParsedNote
from reviewer.text import lexicon
from reviewer.text.statement import FRAMING, Statement, ends_clause
from reviewer.text.tokens import CONTENT, Token, stems

ATTITUDES = stems(lexicon.LIKING | lexicon.DISLIKING)
_PERSONS = frozenset({"i", "me", "my", "myself", "we", "user", "he", "she", "they"})
_POINTING_BACK = lexicon.words("it its he him his she her they them their this that those there")
_NOT_A_SUBJECT = lexicon.words("is are was were feels feel sounds looks seems just bit lot much more things")


class Stance(NamedTuple):
    """That somebody likes or dislikes a thing, and the claim that says so."""

    holder: str
    thing: frozenset[str]
    likes: bool  # now
    changed: bool  # it was the other way once
    claim: str


def compare_preferences(a: ParsedNote, b: ParsedNote) -> Comparison | None:
    """Return a conflict or a duplicate if both notes take a stance on one thing, and else None."""
    stances_a, stances_b = _stances_of(tuple(a.statements)), _stances_of(tuple(b.statements))
    pairs = [(x, y) for x in stances_a for y in stances_b if _same_thing(x, y)]
    if not pairs:
        return None
    only_a = _own_claims(a, stances_a, {x for x, _ in pairs}, b)
    only_b = _own_claims(b, stances_b, {y for _, y in pairs}, a)
    if opposed := next(((x.claim, y.claim) for x, y in pairs if x.likes != y.likes), None):
        reason = "One likes what the other does not."
        return Comparison("conflict", 0.8, reason, only_a, only_b, (Clash(*opposed),), rule="preference")
    if only_a and only_b:
        return None
    shared = tuple((x.claim, y.claim) for x, y in pairs)
    reason = "Both state the same preference."
    return Comparison("duplicate", 0.7, reason, only_a, only_b, shared=shared, rule="preference")


def _own_claims(
    own: ParsedNote, stances: Sequence[Stance], answered: set[Stance], other: ParsedNote
) -> tuple[str, ...]:
    """Return the claims with a fact or a preference that `other` lacks. `answered` are the stances it has too."""
    unanswered = {stance.claim for stance in stances if stance not in answered}
    about_the_thing = {stance.claim for stance in answered}
    is_chat = any(token.text in ("i", "me", "my") for claim in own.statements for token in claim.said)

    def is_own(claim: Statement) -> bool:
        # In "I love jazz. It is so lively", the second sentence is part of the preference.
        is_remark = claim.text in about_the_thing or any(token.text in _POINTING_BACK for token in claim.said)
        facts = claim.values if is_chat and is_remark else claim.keys - FRAMING - ATTITUDES
        return claim.text in unanswered or bool(facts - other.keys)

    return tuple(claim.text for claim in own.statements if is_own(claim))


@lru_cache(maxsize=4096)
def _stances_of(claims: tuple[Statement, ...]) -> list[Stance]:
    """Return one stance for each thing. One that tells of a change of mind overrides an earlier one."""
    stances: dict[frozenset[str], Stance] = {}
    for claim in claims:
        for stance in _stances_in(claim):
            if stance.changed or stance.thing not in stances:
                stances[stance.thing] = stance
    return list(stances.values())


def _same_thing(a: Stance, b: Stance) -> bool:
    return a.holder == b.holder and (a.thing <= b.thing or b.thing <= a.thing)


def _stances_in(statement: Statement) -> Iterator[Stance]:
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
        texts = [word.text for word in before]
        likes ^= sum(word.kind == "negation" for word in before) % 2 == 1
        changed = any(pair == ("used", "to") for pair in zip(texts, texts[1:], strict=False))
        for thing in _objects(tokens[position + 1 :]):
            yield Stance(holder, thing, likes != changed, changed, statement.text)


def _attitude(token: Token, before: Sequence[Token]) -> bool | None:
    """Return True for a word of liking, False for one of disliking, and None for any other."""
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
    """Return who has the attitude: "self", the key of a name that opens the claim, or nothing."""
    if any(token.text in _PERSONS for token in before):
        return "self"
    content = [token for token in before if token.kind in CONTENT and token.text != "used"]
    return content[0].key if len(content) == 1 and content[0] is before[0] and before[0].start == 0 else ""


def _objects(tokens: Sequence[Token]) -> Iterator[frozenset[str]]:
    """Yield what is liked: the first name after the verb, or else the first phrase."""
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
            yield frozenset(word.key for word in phrase)
            phrase = []
        if counts:
            phrase.append(token)
    if phrase:
        yield frozenset(word.key for word in phrase)
