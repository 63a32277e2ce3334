"""New text against sealed text, by the built-in rules alone: shared words stand in for an embedding model."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator

from reviewer.judges.rules.clashes import find_clash
from reviewer.judges.rules.pairing import Pairing
from reviewer.judges.rules.statement import Statement, statement_of
from reviewer.locks.denial import text_below_header
from reviewer.locks.tool_call import text_of
from reviewer.markdown.claims import Claim, flat, split_claims
from reviewer.memory.states import RETIRED
from reviewer.text.roles import label_of, role_of
from reviewer.text.tokens import content_keys

_ALIGNED = 0.5  # share of words
_RIVALS_PER_CLAIM = 3
_FIRM_LABEL, _LONG_SENTENCE = 3, 10  # words


class Writing:
    def __init__(self, written: str, file: str) -> None:
        self._scope = _scope_if_current(text_of(file) or written)
        self._claims = [] if self._scope is None else _claims(written)
        self._statements = [statement_of(claim.text) for claim in self._claims]
        self._keys = _keys(self._statements)
        self._holders = defaultdict(list)
        for row, statement in enumerate(self._statements):
            for key in statement.keys:
                self._holders[key].append(row)

    def disputes(self, version: str, only: str) -> Iterator[tuple[str, str]]:
        """The new claim and the sealed one. All claims of `version` are sealed, or the `only` one."""
        if _scope_if_current(version) != self._scope:
            return
        claims = _claims(version)
        known = {flat(claim.text) for claim in claims}
        sealed = [claim for claim in claims if (flat(claim.text) == only if only else role_of(claim) == "standing")]
        statements = [statement_of(claim.text) for claim in sealed]
        keys = _keys(statements)
        for claim, statement in zip(sealed, statements, strict=True):
            shared = Counter(row for key in statement.keys for row in self._holders.get(key, ()))
            for row, count in shared.most_common(_RIVALS_PER_CLAIM):
                new, said = self._claims[row], self._statements[row]
                similarity = count / math.sqrt(len(said.keys) * len(statement.keys))
                if similarity < _ALIGNED or flat(new.text) in known or not _can_conflict(new, claim):
                    continue
                pair = Pairing(said, statement, similarity, self._keys, keys)
                if _differ_in_one_number(new, claim) or find_clash(pair):
                    yield new.text, claim.text


def _scope_if_current(text: str) -> str | None:
    """The header is parsed only if it could say otherwise."""
    header = text[: len(text) - len(text_below_header(text))].lower()
    if not any(word in header for word in (*RETIRED, "scope")):
        return ""
    from reviewer.memory.summary import summarise

    memory = summarise("", text.encode())
    return memory.scope if memory.current else None


def _claims(text: str) -> list[Claim]:
    return [claim for claim in split_claims(text_below_header(text)) if claim.kind in ("sentence", "row")]


def _can_conflict(new: Claim, sealed: Claim) -> bool:
    """A record disputes nothing. "Score: 95%" names no subject, and "Test score: 95%" has its heading's."""
    words = min(len(content_keys(label[0])) if (label := label_of(each)) else _FIRM_LABEL for each in (new, sealed))
    leans_on_heading = new.kind == "row" or words < _FIRM_LABEL
    if words < 2 or (leans_on_heading and new.heading and new.heading != sealed.heading):
        return False
    return role_of(new) == "standing"


def _differ_in_one_number(new: Claim, sealed: Claim) -> bool:
    """In a long sentence that is a changed value, however it is built."""
    ours, theirs = new.text.split(), sealed.text.split()
    changed = [pair for pair in zip(ours, theirs, strict=False) if pair[0] != pair[1]]
    is_long_copy = len(ours) == len(theirs) >= _LONG_SENTENCE and len(changed) == 1
    return is_long_copy and all(word.strip(".,;:()*`").isdigit() for word in changed[0])


def _keys(statements: list[Statement]) -> frozenset[str]:
    return frozenset(key for statement in statements for key in statement.keys)
