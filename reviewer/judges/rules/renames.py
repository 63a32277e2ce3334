"""One note says that an identifier was renamed, and another still uses the old name, on whatever topic."""

from collections.abc import Iterator

from reviewer.judges.rules.pairing import Dispute
from reviewer.judges.rules.reading import Reading
from reviewer.judges.rules.statement import Statement
from reviewer.text.tokens import Token

_REACH = 6  # tokens between the verb and the names


def outdated_names(user: Reading, renamer: Reading) -> Iterator[tuple[int, int, Dispute]]:
    """The claim that uses the old name, the claim that renames it, and the dispute."""
    for column, statement in enumerate(renamer.statements if "renam" in renamer.keys else ()):
        for old, new in _renames(statement):
            if old.key in user.present and new.key not in user.keys:
                for row, claim in enumerate(user.statements):
                    if used := [token for token in claim.tokens if token.key == old.key][:1]:
                        was, now = claim.written(used), statement.written([new])
                        yield row, column, Dispute(0.8, f"One says that “{was}” is now called “{now}”.", ((was, now),))


def _renames(statement: Statement) -> Iterator[tuple[Token, Token]]:
    tokens = [token for token in statement.said if token.kind != "mark" or token.text in ("→", "->")]
    verbs = [position for position, token in enumerate(tokens) if token.key == "renam"]
    for verb in verbs if not any(token.kind == "negation" for token in tokens) else ():
        ahead = range(verb + 1, min(verb + _REACH + 1, len(tokens) - 1))
        joint = next((position for position in ahead if tokens[position].text in ("to", "→", "->")), 0)
        between = tokens[verb + 1 : joint] or tokens[max(0, verb - 3) : verb]
        old = next((token for token in reversed(between) if _is_identifier(token)), None)
        if joint and old and tokens[joint + 1].kind == "code":
            yield old, tokens[joint + 1]


def _is_identifier(token: Token) -> bool:
    return token.kind == "code" and not token.text.isalpha()
