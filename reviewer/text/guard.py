"""Compare a draft with its sources, and name each fact that it drops or invents."""

import re
from collections.abc import Sequence
from typing import Literal, NamedTuple

from reviewer.markdown.claims import split_claims
from reviewer.text.literals import literals, spellings
from reviewer.text.statement import FRAMING, Statement, is_value, keys_of, statement_of
from reviewer.text.subjects import differ_by_class
from reviewer.text.tokens import Token, tokenise

Change = Literal["drops", "invents"]
RECORD = "record"
_DIGITS = re.compile(r"\d+(?:[.,]\d+)*")
_VALUES = ("number", "path", "flag", "identifier")


class Flag(NamedTuple):
    """One fact that a draft drops or invents."""

    change: Change
    what: str
    text: str  # as it is written, so that a diff can mark it

    @property
    def of_record(self) -> bool:
        """Whether only history goes, which is what condensing is for."""
        return self.what == RECORD

    def __str__(self) -> str:
        return f"The draft {self.change} the {self.what} “{' '.join(self.text.split())}”."


def flags(sources: Sequence[str], draft: str, meant_to_go: Sequence[str] = ()) -> list[Flag]:
    """Return what the draft drops and invents. `meant_to_go` are values or claims that it is there to remove."""
    source = "\n\n".join(sources)
    excused = "\n\n".join(meant_to_go)
    found = [*_lacking("drops", source, f"{draft}\n\n{excused}"), *_lacking("invents", draft, source)]
    return list(dict.fromkeys(found))


def invented_values(sources: Sequence[str], draft: str) -> list[str]:
    """Return the numbers, paths, flags and identifiers of a draft that none of its sources has."""
    source = "\n\n".join(sources)
    found = (flag for flag in _lacking("invents", draft, source) if flag.what in _VALUES)
    return [flag.text for flag in found if not _is_spelled_in(source, flag)]


def _is_spelled_in(source: str, value: Flag) -> bool:
    """Tell whether a value only looks new: "25 minutes" from `HOLD_MINUTES = 25`, or "read/write" from its words."""
    parts = [value.text.strip("`")]
    if value.what == "number":
        parts = _DIGITS.findall(value.text) or parts
    elif value.text.replace("/", "").isalpha():
        parts = [word for word in value.text.split("/") if len(word) > 1]
    return all(re.search(rf"(?<!\w){re.escape(part)}(?!\d)", source) for part in parts)


def _lacking(change: Change, text: str, other: str) -> list[Flag]:
    """Return a flag for each fact of `text` that `other` lacks."""
    other_claims = [claim.text for claim in split_claims(other)]
    verbatim, flat = set(other_claims), " ".join(other.split())
    known = {token.key for claim in other_claims for token in tokenise(claim)}
    clauses = [clause for claim in other_claims for clause in statement_of(claim).clauses]
    spelled, found = spellings(other), []
    for claim in split_claims(text):
        if claim.text in verbatim:
            continue
        statement = statement_of(claim.text)
        facts = [token for token in statement.said if is_fact(token) and token.key not in known]
        found += [Flag(change, sort_of(token), statement.written([token])) for token in facts]
        named = {flag.text for flag in found}
        found += [
            Flag(change, "spelling", literal)
            for literal in literals(claim.text)
            if literal not in spelled and literal not in named
        ]
        spans = claim.text.split("`")[1::2] if claim.kind != "code" else claim.text.split("\n")[1:-1]
        found += [
            Flag(change, "command", span)
            for span in spans
            if " " in span.strip() and " ".join(span.split()) not in flat
        ]
        words = keys_of(statement.said) - FRAMING
        if claim.kind != "heading" and len(words - known) * 2 > len(words):
            found.append(Flag(change, "claim", claim.text))
            continue
        for clause in (clause for clause in statement.clauses if clause.negated):
            twin = max(clauses, key=lambda other: (len(other.keys & clause.keys), other.negated), default=None)
            if twin is None or not twin.negated:
                found.append(Flag(change, "negation", statement.written(clause.tokens)))
        found += [
            Flag(change, "subject of", statement.written([token])) for token in _moved(statement, other_claims, known)
        ]
    return found


def _moved(statement: Statement, other_claims: Sequence[str], known: set[str]) -> list[Token]:
    """Return the numbers that are still there, but moved to a sibling subject: from staging to production, say."""
    moved = []
    for clause in statement.clauses:
        for token in (token for token in clause.tokens if token.kind == "number" and token.key in known):
            company = clause.keys - FRAMING - {token.key}
            holders = [c.keys for text in other_claims for c in statement_of(text).clauses if token.key in c.keys]
            if holders and company and all(differ_by_class(company, keys) for keys in holders):
                moved.append(token)
    return moved


def is_fact(token: Token) -> bool:
    return is_value(token) or token.kind == "name"


def sort_of(token: Token) -> str:
    if token.kind == "code":
        return token.sort if token.sort in ("path", "flag") else "identifier"
    return "number" if token.kind == "number" else "name"
