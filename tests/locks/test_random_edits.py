"""After any structural edit, a locked claim comes back reading as it did, and no other text is lost.

How a claim reads is taken from the Markdown parser, which the code under test does not use for places.
"""

import random
import re
from itertools import count

import pytest

from reviewer.ledger.claim_locks import is_lost, lock_for, missing_from
from reviewer.markdown.claims import flat, split_claims
from reviewer.writes.restoring.restorer import with_claims_back


class Author:
    """Writes notes, and edits them line by line. No two of its sentences share a word."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self._numbers = count(100)
        self.rewordings = {}  # each new word, with the first word of the text that it went into

    def word(self):
        return "W" + "".join("bcdfghjklm"[int(digit)] for digit in str(next(self._numbers)))

    def sentence(self):
        return " ".join(self.word() for _ in range(4)) + "."

    def block(self):
        kind = self.random.choice(["list", "list", "nested", "paragraph", "table", "led", "numbered", "code"])
        if kind == "paragraph":
            return [" ".join(self.sentence() for _ in range(self.random.randint(1, 3)))]
        if kind == "table":
            rows = [f"| {self.word()} {self.word()} | {self.word()} |" for _ in range(self.random.randint(2, 4))]
            return [rows[0], "|---|---|", *rows[1:]]
        if kind == "code":
            return ["```", self.sentence(), "```"]
        markers = {"nested": ["- ", "  - ", "  - ", "- ", "  - "], "numbered": ["1. ", "2. "]}.get(kind, ["- "] * 3)
        items = [marker + self.sentence() for marker in markers[: self.random.randint(2, 5)]]
        return [f"{self.word()} {self.word()}:", "", *items] if kind == "led" else items

    def note(self):
        lines = [f"# {self.word()}", ""] if self.random.random() < 0.5 else []
        for number in range(self.random.randint(1, 4)):
            if number or self.random.random() < 0.8:
                lines += [f"{self.random.choice(['##', '##', '###'])} {self.word()} {self.word()}", ""]
            for _ in range(self.random.randint(1, 2)):
                lines += [*self.block(), ""]
        return lines[:-1]

    def edit(self, lines, row):
        """Return the lines after one edit, which is likely to touch this row."""
        choose = self.random.choice
        row = min(row, len(lines) - 1) if self.random.random() < 0.6 else self.random.randrange(len(lines))
        start, end = max(0, row - choose([0, 0, 1, 3])), row + choose([1, 1, 2, 4])
        before, line, after = lines[:row], lines[row], lines[row + 1 :]
        rest, place = lines[:start] + lines[end:], self.random.randint(0, len(lines))
        edits = [
            lambda: rest,
            lambda: rest[:place] + lines[start:end] + rest[place:],
            lambda: [*before, *after[:3], line, *after[3:]],
            lambda: [*before, self._reworded(line), *after],
            lambda: [*before, f"## {self.word()}", line, *after],
            lambda: [*before, f"- {self.sentence()}", line, *after],
            lambda: [*before, f"- {self.sentence()}", *after],
            lambda: [*before, f"  {line}" if line[:1] == "-" else line.lstrip(), *after],
            lambda: [*lines[:start], *commented(lines[start:end]), *lines[end:]],
            lambda: [*before, re.sub(r"W.*\.", r"~~\g<0>~~", line), *after],
            lambda: [*before, *after, "", f"## {self.word()}", "", line],
            lambda: [*lines, "", *self.block()],
        ]
        return choose(edits)() or [""]

    def _reworded(self, line):
        words = re.findall(r"W[a-z]+", line)
        if not words:
            return line
        new = self.word()
        self.rewordings[new] = words[-1]
        return line.replace(words[-1], new)


def commented(lines):
    return lines if lines.count("```") % 2 else ["<!--", *lines, "-->"]


def readings(body):
    """Return each claim that a reader sees, with all that it stands under."""
    shown = re.sub(r"(?ms)^<!--$.*?(?:^-->$|\Z)", "\n", body)
    return {(flat(claim.text), claim.context) for claim in split_claims(shown)}


def words_in(text):
    return set(re.findall(r"W[a-z]+", text))


def headings_in(body):
    return {text for text, _ in readings(body) if f"# {text}\n" in body}


def trial(seed):
    author = Author(seed)
    lines = author.note()
    earlier = "\n".join(lines) + "\n"
    claims = split_claims(earlier)
    locked = author.random.sample(claims, min(len(claims), author.random.choice([1, 1, 2, 5])))
    for _ in range(author.random.choice([1, 1, 2, 3])):
        lines = author.edit(lines, author.random.choice(locked).line - 1)
    edited = "\n".join(lines) + "\n"
    locks = [lock_for(claim, earlier, "", 0) for claim in locked]

    restored = with_claims_back(edited, locks, earlier)

    story = "\n=====\n".join([str(seed), *(claim.text for claim in locked), earlier, edited, restored])
    assert not missing_from(restored, locks), story
    assert all(is_lost(lock, earlier, edited) == bool(missing_from(edited, [lock])) for lock in locks), story
    assert missing_from(edited, locks) or restored == edited, story
    assert {(flat(claim.text), claim.context) for claim in locked} <= readings(restored), story
    held = words_in(" ".join(f"{claim.text} {claim.context}" for claim in locked))
    if any(claim.kind == "code" for claim in locked):  # all of a changed block is the agent's version of it
        held |= words_in(" ".join(claim.text for claim in split_claims(edited) if claim.kind == "code"))
    if headings_in(earlier) - headings_in(edited):  # a new heading over the same claims is a new title for the old
        held |= words_in(" ".join(headings_in(edited) - headings_in(earlier)))
    while agents_versions := {new for new, old in author.rewordings.items() if old in held} - held:
        held |= agents_versions
    assert words_in(edited) - held <= words_in(restored), story
    assert not missing_from(with_claims_back(edited, locks), locks), story  # as in a clone, with no earlier version


@pytest.mark.parametrize("first_seed", range(0, 400, 100))
def test_locked_claims_come_back_in_their_places_and_nothing_else_is_lost(first_seed):
    for seed in range(first_seed, first_seed + 100):
        trial(seed)
