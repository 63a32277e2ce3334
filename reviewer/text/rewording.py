"""The guard for a passage that is meant to change: it names all that a draft takes out of a claim, or puts in.

A word counts as kept only in the claim that took its claim's place, not anywhere in the draft.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence, Set
from itertools import combinations
from typing import NamedTuple

from reviewer.markdown.claims import Claim, flat, split_claims
from reviewer.text import lexicon
from reviewer.text.guard import RECORD, Change, Flag, is_fact, sort_of
from reviewer.text.literals import literals, spellings
from reviewer.text.roles import label_of, role_of
from reviewer.text.tokens import CONTENT, Token, stem, tokenise

_QUALIFIERS = lexicon.CONDITIONS | lexicon.words(
    """must should may might could can will would was were always usually typically all any some most every each both
    either or before after until above below under over yet still because but < > <= >= != =="""
)
_GONE_FROM = 0.6  # the share of a claim's words without which it counts as gone
_MOST_COMPARED_IN_ORDER = 80  # words
_NEAR = 2  # words
_LONGEST_LABEL = 6  # words that a flag quotes
_MARKUP = re.compile(r"\*\*|^>", re.M)
_CODE = re.compile(r"`([^`]+)`")
_STRUCK = re.compile(r"~~(.+?)~~", re.S)


class _ReadClaim(NamedTuple):
    claim: Claim
    tokens: list[Token]  # those that carry meaning
    keys: frozenset[str]


def flags(old: str, new: str, evidence: Sequence[str] = ()) -> list[Flag]:
    """Return all that `new` drops from `old` or adds to it. What stands in `evidence` may be added."""
    before, after, known = _read(old), _read(new), [claim for text in evidence for claim in _read(text)]
    rarer = frozenset(_counts(before) - _counts(after))
    dropped = (flag for claim in before for flag in _lacking("drops", claim, after, rarer=rarer))
    invented = (flag for claim in after for flag in _lacking("invents", claim, before, known))
    return list(dict.fromkeys((*dropped, *invented, *_revived(old, new))))


def of_correction(claim: str, draft: str, evidence: Sequence[str]) -> list[Flag]:
    """Return the flags of a corrected claim. Swapping a value for one from the evidence is not flagged."""
    own, shown = _keys_in(claim), _keys_in(" ".join(evidence))
    brought = [token.kind for token in _meaningful(draft) if is_fact(token) and token.key in shown - own]
    kept = []
    for flag in flags(claim, draft, evidence):
        gone = _meaningful(flag.text)
        if flag.change == "drops" and len(gone) == 1 and is_fact(gone[0]) and gone[0].kind in brought:
            brought.remove(gone[0].kind)
        else:
            kept.append(flag)
    return kept


def _lacking(
    change: Change,
    one: _ReadClaim,
    others: list[_ReadClaim],
    known: Sequence[_ReadClaim] = (),
    rarer: frozenset[str] = frozenset(),
) -> Iterator[Flag]:
    """Yield a flag for all that `one` has and `others` lack. `rarer` are the words that they use less often."""
    text, partners = one.claim.text, _partners(one, others)
    if partners and partners[0].claim.box != one.claim.box and one.claim.box:
        yield Flag(change, f"{one.claim.box} box of", text)
    for label in (one.claim.nearest_context, _swapped_label(one, partners) if change == "invents" else ""):
        if _lacks_label(one, label, partners, others):
            yield Flag(change, f"label “{_shortened(label)}” of", text)
    if any(flat(other.claim.text) == flat(text) for other in others):
        return
    sources = [*partners, *known]
    held = {key for source in sources for key in source.keys}
    missing = [n for n, token in enumerate(one.tokens) if token.key not in held]
    is_record = change == "drops" and role_of(one.claim) == "record"
    if not sources or len(missing) > len(one.tokens) * _GONE_FROM:
        yield Flag(change, RECORD if is_record else "standing claim" if change == "drops" else "claim", text)
        return
    missing = sorted({*missing, *_kept_elsewhere(one, partners, rarer)})
    found = [Flag(change, _what(run), text[run[0].start : run[-1].end]) for run in _runs(one.tokens, missing)]
    spelled = spellings(" ".join(source.claim.text for source in sources))
    respelled = [*(literal for literal in literals(text) if literal not in spelled), *_lost_code(one, sources)]
    found += [
        Flag(change, "spelling", literal) for literal in dict.fromkeys(respelled) if not _is_named(literal, found)
    ]
    yield from (flag._replace(what=RECORD) if is_record else flag for flag in found)
    if change == "invents" and partners and _is_turned_round(one, partners[0]):
        yield Flag(change, "order of", text)
    if change == "invents":
        yield from (
            Flag(change, "link to", text[token.start : token.end]) for token in _brought_over(one, partners, known)
        )
        yield from (Flag(change, "past tense", text[token.start : token.end]) for token in _put_in_past(one, sources))


def _swapped_label(new: _ReadClaim, partners: list[_ReadClaim]) -> str:
    """Return a new claim's label, if the claim that it replaces had a label too."""
    labelled = label_of(new.claim)
    return labelled[0] if labelled and partners and label_of(partners[0].claim) else ""


def _lacks_label(one: _ReadClaim, label: str, partners: list[_ReadClaim], others: list[_ReadClaim]) -> bool:
    """Tell whether the other side has this label, lead-in or parent item too, but not over this claim."""
    keys = _keys_in(label)
    if not partners or not keys or not any(_holds_most(other.keys, keys) for other in others):
        return False
    twins = [other for other in others if other.keys == one.keys]
    return not any(_holds_most(other.keys | _keys_in(other.claim.context), keys) for other in (*twins, partners[0]))


def _shortened(label: str) -> str:
    words = label.replace("**", "").strip(" :").split()
    return " ".join(words[:_LONGEST_LABEL]) + "…" * (len(words) > _LONGEST_LABEL)


def _holds_most(held: Set[str], keys: Set[str]) -> bool:
    return len(held & keys) * 2 > len(keys)


def _kept_elsewhere(one: _ReadClaim, partners: list[_ReadClaim], rarer: frozenset[str]) -> Iterator[int]:
    """Yield the positions of words that the other side still has, but only in another phrase."""
    doubted = rarer - _keys_in(" ".join(partner.claim.context for partner in partners))
    company = {
        (token.key, key)
        for partner in partners
        for n, token in enumerate(partner.tokens)
        for key in _around(partner, n)
    }
    for n, token in enumerate(one.tokens):
        beside = _around(one, n)
        if token.key in doubted and beside and not any((token.key, key) in company for key in beside):
            yield n


def _around(claim: _ReadClaim, place: int) -> set[str]:
    near = claim.tokens[max(0, place - _NEAR) : place + _NEAR + 1]
    return {token.key for token in near} - {claim.tokens[place].key}


def _counts(claims: list[_ReadClaim]) -> Counter[str]:
    return Counter(token.key for claim in claims for token in claim.tokens)


def _lost_code(one: _ReadClaim, others: list[_ReadClaim]) -> Iterator[str]:
    """Yield each code span that has gone, even if the same letters stand nearby as a plain word."""
    own, theirs = flat(one.claim.text), flat(" ".join(other.claim.text for other in others))
    for code in _CODE.findall(own) if one.claim.kind != "code" else ():
        if f"`{code}`" not in theirs and theirs.count(code) < own.count(code):
            yield code


def _brought_over(new: _ReadClaim, partners: list[_ReadClaim], known: Sequence[_ReadClaim]) -> Iterator[Token]:
    """Yield the names and values that came from another claim or are used once more, and so may say something new."""
    shown = {key for claim in known for key in claim.keys}
    moved = {key for partner in partners for key in partner.keys} - shown - _plain_words(partners)
    for token in new.tokens:
        if is_fact(token) and token.key in moved and _count(token, new) > _count(token, partners[0]):
            yield token


def _plain_words(claims: list[_ReadClaim]) -> set[str]:
    """Return the words written in lower case. They are no names, even where a label gives them a capital."""
    words = ((token, claim.claim.text) for claim in claims for token in claim.tokens if not is_fact(token))
    return {token.key for token, text in words if text[token.start].islower()}


def _put_in_past(new: _ReadClaim, sources: list[_ReadClaim]) -> Iterator[Token]:
    """Yield the verbs that tell a plan as done, as when "add a flag" has become "added a flag"."""
    said = [token for source in sources for token in source.tokens]
    only_present = {word.key for word in said} - {word.key for word in said if word.text.endswith("ed")}
    for token in new.tokens:
        is_passive = new.claim.text[: token.start].endswith((" is ", " are ", " be "))
        if token.text.endswith("ed") and token.key in only_present and not is_passive:
            yield token


def _partners(one: _ReadClaim, others: list[_ReadClaim]) -> list[_ReadClaim]:
    """Return the most similar of `others`, and then those that `one` was split into or joined from."""
    likest = max(others, key=lambda other: len(one.keys & other.keys) / (len(one.keys | other.keys) + 1), default=None)
    if likest is None or not one.keys & likest.keys:
        return []
    rest = one.keys - likest.keys
    parts = (other for other in others if other is not likest and len(rest & other.keys) * 2 >= len(other.keys))
    return [likest, *parts]


def _runs(tokens: list[Token], missing: list[int]) -> Iterator[list[Token]]:
    """Yield the missing tokens in runs. Two gaps with one word between them count as one."""
    first = 0
    for n, place in enumerate(missing):
        if n + 1 == len(missing) or missing[n + 1] - place > 2:
            yield tokens[missing[first] : place + 1]
            first = n + 1


def _what(run: list[Token]) -> str:
    if len(run) > 1:
        return "words"
    token = run[0]
    return sort_of(token) if is_fact(token) else "negation" if token.kind == "negation" else "word"


def _is_named(literal: str, found: list[Flag]) -> bool:
    return any(literal.strip("`(") in flag.text or (flag.what != "word" and flag.text in literal) for flag in found)


def _is_turned_round(new: _ReadClaim, old: _ReadClaim) -> bool:
    """Tell whether two words swapped around a third, or two values swapped. A moved clause does not count."""
    place = {token.key: n for n, token in reversed(list(enumerate(old.tokens)))}
    once = [token for token in new.tokens if token.key in place and _count(token, old) == _count(token, new) == 1]
    once = once[:_MOST_COMPARED_IN_ORDER]
    order = [place[token.key] for token in once]
    around = any(max(order[:n]) > order[n] > min(order[n + 1 :]) for n in range(1, len(order) - 1))
    values = combinations(filter(is_fact, once), 2)
    return around or any(a.kind == b.kind and place[a.key] > place[b.key] for a, b in values)


def _count(token: Token, claim: _ReadClaim) -> int:
    return sum(other.key == token.key for other in claim.tokens)


def _revived(old: str, new: str) -> Iterator[Flag]:
    """Yield a flag for each struck-out text that the draft states again."""
    standing = _keys_in(_STRUCK.sub("", new)) - _keys_in(_STRUCK.sub("", old))
    for struck in _STRUCK.findall(old):
        if len(_keys_in(struck) & standing) * 2 >= len(_keys_in(struck)) > 0:
            yield Flag("drops", "strike through", struck)


def _read(text: str) -> list[_ReadClaim]:
    indent = len(text) - len(text.lstrip(" \t"))  # a passage of a nested list would be read as code
    outdented = re.sub(rf"(?m)^[ \t]{{0,{indent}}}", "", text)
    claims = ((claim, _meaningful(claim.text)) for claim in split_claims(outdented))
    return [_ReadClaim(claim, tokens, frozenset(token.key for token in tokens)) for claim, tokens in claims]


def _keys_in(text: str) -> set[str]:
    return {token.key for token in _meaningful(text)}


def _meaningful(text: str) -> list[Token]:
    """Return the tokens that carry meaning. A negation is keyed by the word that it negates, so a move shows."""
    bare = _MARKUP.sub(lambda found: " " * len(found[0]), text)
    tokens = [token for token in tokenise(bare) if token.kind in (*CONTENT, "negation") or token.text in _QUALIFIERS]
    keyed = []
    for n, token in enumerate(tokens):
        key = f"not {token.key}" if token.flipped else token.key if token.kind in CONTENT else token.text
        if token.kind == "name":
            key = stem(token.text)  # a word may only have lost its capitals
        if token.kind == "negation":
            key = "no " + next((later.key for later in tokens[n + 1 :] if later.kind in CONTENT), "")
        keyed.append(token._replace(key=key))
    return keyed
