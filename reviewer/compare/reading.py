"""A whole note as the rules see it."""

from collections import Counter
from typing import NamedTuple

from reviewer.compare.stances import Stance, stances_of
from reviewer.stash.notes import Note
from reviewer.text.literals import spellings
from reviewer.text.statement import Statement, keys_of, statement_of
from reviewer.text.tokens import content_keys

_MOST_CLAIMS_FOR_STANCES = 6  # a longer note is not about one preference


class Reading(NamedTuple):
    note: Note
    title: Statement
    statements: list[Statement]
    texts: frozenset[str]  # of its claims
    keys: frozenset[str]  # of all that it says
    present: frozenset[str]  # of what it says holds now
    topic: frozenset[str]  # of words in its title, or in several claims
    stances: list[Stance]
    spellings: set[str]

    def near(self, claim: Statement) -> list[Statement]:
        """The few claims that share most words with this one: a rewording may split or join sentences."""
        return sorted(self.statements, key=lambda each: -len(each.keys & claim.keys))[:3]


def read(note: Note) -> Reading:
    statements = [statement_of(claim.text) for claim in note.claims]
    title = statement_of(note.title)
    framing = title.keys.union(*map(content_keys, {claim.context for claim in note.claims}))
    uses = Counter(key for each in statements for key in each.keys)
    # A title can name the subject, but a value that stands only there is not said by the body.
    present = (framing - title.values).union(uses)
    return Reading(
        note,
        title,
        statements,
        frozenset(claim.text for claim in note.claims),
        framing.union(*(keys_of(each.said) for each in statements)),
        present,
        framing.union(key for key, count in uses.items() if count > 1),
        stances_of(statements) if len(statements) <= _MOST_CLAIMS_FOR_STANCES else [],
        spellings(f"{note.title}\n{note.body}"),
    )
