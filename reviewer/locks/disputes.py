"""New text against sealed text, by the built-in rules alone: shared words stand in for an embedding model.

Each rule is imported only once a pair has come far enough to need it, since the hook has milliseconds.
"""

import math
import re
from functools import cached_property, lru_cache

from reviewer.locks.tool_call import text_below_header
from reviewer.markdown.claims import Claim
from reviewer.memory.states import RETIRED
from reviewer.text.statement import statement_of
from reviewer.text.tokens import content_keys

_ALIGNED = 0.5  # share of words
_WORD = re.compile(r"\w[\w./-]*")
_START = 3  # letters
_FIRM_LABEL, _LONG_SENTENCE = 3, 10  # words


class Comparison:
    """What was written into a note, against the sealed version of another."""

    def __init__(self, note: str, version: str, is_whole: bool) -> None:
        self._note, self._version = note, version
        self._is_whole = is_whole  # then only what stands counts as confirmed

    def disputes(self, new: Claim, sealed: Claim) -> bool:
        said, confirmed = statement_of(new.text), statement_of(sealed.text)
        similarity = len(said.keys & confirmed.keys) / math.sqrt(len(said.keys) * len(confirmed.keys) or 1)
        if similarity < _ALIGNED or not _can_conflict(new, sealed, self._is_whole):
            return False
        if _differ_in_one_number(new, sealed):
            return self._share_scope
        from reviewer.compare.clashes import find_clash
        from reviewer.compare.pairing import Pairing

        known = _keys_near(self._note, sealed, new) | said.keys, _keys_near(self._version, new, sealed) | confirmed.keys
        return find_clash(Pairing(said, confirmed, similarity, *known)) is not None and self._share_scope

    @cached_property
    def _share_scope(self) -> bool:
        ours, theirs = _scope_if_current(self._note), _scope_if_current(self._version)
        return ours is not None and ours == theirs


def _scope_if_current(text: str) -> str | None:
    """Return a note's scope, or None if it is retired. The header is parsed only if it could set either."""
    header = text[: len(text) - len(text_below_header(text))].lower()
    keys = (line.partition(":")[0].strip(" \t\"'") for line in header.split("\n"))
    has_state = "beliefstate" in header and any(state in header for state in RETIRED)
    if not has_state and not any(key.startswith("scope") for key in keys):
        return ""
    from reviewer.memory.summary import summarise

    memory = summarise("", text.encode())
    return memory.scope if memory.current else None


def _can_conflict(new: Claim, sealed: Claim, is_whole: bool) -> bool:
    """Tell whether two claims are of a kind that can dispute each other.

    A record disputes nothing. "Score: 95%" names no subject, and "Test score: 95%" has its heading's.
    """
    from reviewer.text.roles import label_of, role_of

    words = min(len(content_keys(label[0])) if (label := label_of(claim)) else _FIRM_LABEL for claim in (new, sealed))
    leans_on_heading = new.kind == "row" or words < _FIRM_LABEL
    if words < 2 or (leans_on_heading and new.heading and new.heading != sealed.heading):
        return False
    return role_of(new) == "standing" and not (is_whole and role_of(sealed) != "standing")


def _differ_in_one_number(new: Claim, sealed: Claim) -> bool:
    """Tell whether two long sentences differ only in one number. That is a changed value, however they are built."""
    ours, theirs = new.text.split(), sealed.text.split()
    changed = [pair for pair in zip(ours, theirs, strict=False) if pair[0] != pair[1]]
    is_long_copy = len(ours) == len(theirs) >= _LONG_SENTENCE and len(changed) == 1
    return is_long_copy and all(word.strip(".,;:()*`").isdigit() for word in changed[0])


def _keys_near(note: str, other: Claim, own: Claim) -> frozenset[str]:
    """Return the note's keys that could be among those that `other` has and `own` lacks. The rules ask for no more."""
    wanted = set(_WORD.findall(other.text)) - set(_WORD.findall(own.text))
    in_note = _words_of(note)
    starts = {word[:_START].lower() for word in wanted - in_note}
    words = (wanted & in_note) | {word for word in in_note if word[:_START].lower() in starts}
    return frozenset(key for word in words for key in content_keys(word))


@lru_cache(maxsize=8)
def _words_of(note: str) -> set[str]:
    return set(_WORD.findall(note))
