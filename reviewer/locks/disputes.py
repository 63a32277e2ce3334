"""New text against sealed text, by the built-in rules alone: shared words stand in for an embedding model."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress

from reviewer.errors import Unreadable
from reviewer.judges.rules.clashes import find_clash
from reviewer.judges.rules.pairing import Pairing
from reviewer.judges.rules.statement import Statement, statement_of
from reviewer.locks.tool_call import text_of
from reviewer.markdown.claims import Claim, flat, split_claims
from reviewer.markdown.document import parse_document
from reviewer.memory.summary import summarise
from reviewer.text.roles import label_of, role_of
from reviewer.text.tokens import content_keys

_ALIGNED = 0.5  # share of words
_RIVALS_PER_CLAIM = 3


class Writing:
    def __init__(self, written: str, file: str) -> None:
        self._memory = summarise("", (text_of(file) or written).encode())
        self._claims = _standing(written) if self._memory.current else []
        self._statements = [statement_of(claim.text) for claim in self._claims]
        self._keys = _keys(self._statements)
        self._holders = defaultdict(list)
        for row, statement in enumerate(self._statements):
            for key in statement.keys:
                self._holders[key].append(row)

    def disputes(self, version: str, only: str) -> Iterator[tuple[str, str]]:
        """The new claim and the sealed one. All claims of `version` are sealed, or the `only` one."""
        memory = summarise("", version.encode())
        if not memory.current or memory.scope != self._memory.scope:
            return
        claims = _standing(version)
        known = {flat(claim.text) for claim in claims}
        sealed = [statement_of(claim.text) for claim in claims if not only or flat(claim.text) == only]
        keys = _keys(sealed)
        for statement in sealed:
            shared = Counter(row for key in statement.keys for row in self._holders.get(key, ()))
            for row, count in shared.most_common(_RIVALS_PER_CLAIM):
                new = self._statements[row]
                similarity = count / math.sqrt(len(new.keys) * len(statement.keys))
                if similarity < _ALIGNED or flat(self._claims[row].text) in known:
                    continue
                if find_clash(Pairing(new, statement, similarity, self._keys, keys)):
                    yield new.text, statement.text


def _standing(text: str) -> list[Claim]:
    """Those that say how things are, and of what: "Score: 95%" does not."""
    with suppress(Unreadable):
        text = parse_document(text).body
    said = (claim for claim in split_claims(text) if claim.kind == "sentence" and role_of(claim) == "standing")
    return [claim for claim in said if not (label := label_of(claim)) or len(content_keys(label[0])) > 1]


def _keys(statements: list[Statement]) -> frozenset[str]:
    return frozenset(key for statement in statements for key in statement.keys)
