"""After a claim is corrected, finding the other claims that still say the same.

Corrections are read from the ledger's versions, so it does not matter who made them. A match is by shared words
and values alone. It is a lead for a reader and an offer to the person, never a verdict. So it is looser than
`text/taken_back.py`, whose match on a claim that was written after a correction fails `check`.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from reviewer.audit.note_text import KeyedClaim, NoteText, split_note, text_of
from reviewer.audit.status import audited
from reviewer.audit.verdict import Echo, load, save
from reviewer.errors import ReviewerError
from reviewer.ledger import audits
from reviewer.markdown.claims import flat
from reviewer.markdown.document import read_document
from reviewer.markdown.edits import wrapped_like
from reviewer.markdown.encoding import as_text
from reviewer.memory.model import Memory
from reviewer.stash.stash import Stash
from reviewer.text.likeness import rewording_of
from reviewer.text.substitution import substitute

_MOST_EDITS = 200  # the latest, at one look
_MOST_ECHOES = 30  # of one correction
_NO_CORRECTIONS = ("undo", "purge", "revert", "put back")
_REWORDED_FROM = 55  # percent of likeness, below which a new claim is not the old one reworded
_FEWEST_WORDS = 3
_SHARE_WITH_A_VALUE, _SHARE_WITHOUT = 0.4, 0.75  # of the shorter claim's words
_SHARE_OF_THE_LONGER = 0.25
_WORD = re.compile(r"\w(?:[\w./-]*\w)?")


class Corrected(NamedTuple):
    """A claim that was reworded or cut because it was wrong."""

    ref: str
    key: str
    old: str
    new: str  # empty: it was cut, or it is not known which claim took its place
    is_cut: bool  # nothing took its place
    dropped: tuple[str, ...]  # the values and names that it lost
    brought: tuple[str, ...]  # those that took their place
    written: frozenset[str]  # the keys of all claims that the same edit wrote

    @property
    def swaps(self) -> list[tuple[str, str]]:
        """The old and new values, where exchanging them is all that the correction did."""
        pairs = list(zip(self.dropped, self.brought, strict=False))
        return pairs if substitute(self.old, pairs) == self.new else []


class Repeat(NamedTuple):
    """A claim that says what a corrected one said."""

    memory: Memory
    claim: KeyedClaim
    becomes: str | None  # with the same correction, where that carries over word for word


def notice_corrections(stash: Stash) -> dict[Corrected, list[Repeat]]:
    """Find the repeats of all that was corrected since the last call, and mark them to be read next."""
    ledger = stash.ledger
    latest, edits = audits.new_edits(ledger, _MOST_EDITS)
    if stash.read_only or not edits:
        return {}
    corrections = [corrected for edit in edits for corrected in _corrections_in(stash, edit)]
    found = _repeats_of(stash, corrections)
    with stash.write_lock(), ledger.transaction():
        for corrected, repeats in found.items():
            for repeat in repeats:
                audit = load(ledger, repeat.memory.ref)
                others = (echo for echo in audit.echoes if echo.key != repeat.claim.key)
                echo = Echo(repeat.claim.key, corrected.ref, corrected.key, corrected.old, corrected.new)
                save(ledger, repeat.memory.ref, audit._replace(echoes=(*others, echo)))
        audits.set_searched(ledger, latest)
    return found


def _corrections_in(stash: Stash, edit: audits.Edit) -> Iterator[Corrected]:
    """Yield each claim that an edit gave another value, and each that it took out as wrong."""
    memory = stash.memories.get(edit.ref)
    if memory is None or edit.kind in _NO_CORRECTIONS:
        return
    try:
        before, after = (split_note(read_document(stash.ledger.blob(d) or b"")) for d in (edit.before, edit.after))
        now = text_of(stash, memory)
    except ReviewerError:
        return
    said_now = {flat(keyed.claim.text) for keyed in now.claims}
    written = frozenset(after.by_key.keys() - before.by_key.keys())
    added = [_wording(after, keyed) for keyed in after.claims if keyed.key in written]
    verdicts = load(stash.ledger, edit.ref).verdicts
    wrong = {key for verdict in verdicts if verdict.verdict == "wrong" for key in verdict.claims}
    gone = {keyed: _wording(before, keyed) for keyed in before.claims if keyed.key not in after.by_key}
    rewordings = {keyed: rewording_of(old, added, _REWORDED_FROM) for keyed, old in gone.items()}
    # A new claim that rewords no old one may have taken the place of any that is gone.
    wrote_only_rewordings = set(added) <= set(rewordings.values())
    for keyed, old in gone.items():
        if not keyed.asked or flat(keyed.claim.text) in said_now:
            continue
        new = rewordings[keyed]
        dropped, brought = (_facts_lacking(old, new), _facts_lacking(new, old)) if new else ((), ())
        if keyed.key in wrong or edit.kind == "contradict" or (dropped and brought):
            is_cut = not new and wrote_only_rewordings
            yield Corrected(edit.ref, keyed.key, old, new, is_cut, dropped, brought, written)


def _wording(note: NoteText, keyed: KeyedClaim) -> str:
    return flat(note.masked(keyed.claim.text))


def _facts_lacking(text: str, other: str) -> tuple[str, ...]:
    """Return the values and names of a text that the other lacks, as they are written."""
    from reviewer.text.guard import is_fact
    from reviewer.text.tokens import tokenise

    known = {token.key for token in tokenise(other)}
    facts = (text[token.start : token.end] for token in tokenise(text) if is_fact(token) and token.key not in known)
    return tuple(dict.fromkeys(facts))


@lru_cache(maxsize=4096)
def _words(text: str) -> frozenset[str]:
    from reviewer.text.lexicon import STOP_WORDS

    return frozenset(_WORD.findall(text.casefold())) - STOP_WORDS


def _repeats_of(stash: Stash, corrections: list[Corrected]) -> dict[Corrected, list[Repeat]]:
    found: dict[Corrected, list[Repeat]] = {}
    corrections = [corrected for corrected in corrections if len(_words(corrected.old)) >= _FEWEST_WORDS]
    for memory in sorted(audited(list(stash.memories.values()))) if corrections else ():
        with suppress(ReviewerError):
            words = frozenset(_WORD.findall(as_text(stash.source(memory)).casefold()))
            possible = [corrected for corrected in corrections if _could_repeat(corrected, words)]
            note = text_of(stash, memory) if possible else None
            for corrected in possible:
                assert note
                if repeats := list(_repeats_in(memory, note, corrected)):
                    found.setdefault(corrected, []).extend(repeats)
    return {corrected: repeats[:_MOST_ECHOES] for corrected, repeats in found.items()}


def _could_repeat(corrected: Corrected, words: frozenset[str]) -> bool:
    """Tell from a text's words alone, which is quick, whether it may hold a repeat."""
    has_a_value = not corrected.dropped or any(_words(value) <= words for value in corrected.dropped)
    return has_a_value and len(_words(corrected.old) & words) >= _FEWEST_WORDS


def _repeats_in(memory: Memory, note: NoteText, corrected: Corrected) -> Iterator[Repeat]:
    from reviewer.text.roles import role_of

    for keyed in note.claims:
        text, words = keyed.claim.text, _words(keyed.claim.text)
        if not (keyed.asked or keyed.field) or note.masked(text) != text or not _could_repeat(corrected, words):
            continue
        if memory.ref == corrected.ref and keyed.key in corrected.written:
            continue
        if flat(text) == corrected.old:
            reworded = wrapped_like(text, corrected.new) if corrected.new else None
            yield Repeat(memory, keyed, "" if corrected.is_cut else reworded)
        elif flat(text) != corrected.new and _says_the_same(corrected, words) and role_of(keyed.claim) == "standing":
            swapped = substitute(text, corrected.swaps)
            yield Repeat(memory, keyed, swapped if swapped != text else None)


def _says_the_same(corrected: Corrected, words: frozenset[str]) -> bool:
    """Tell whether a claim with these words shares enough with the old wording, and has none of the new values."""
    if any(_words(value) and _words(value) <= words for value in corrected.brought):
        return False
    old = _words(corrected.old)
    shared, (shorter, longer) = len(old & words), sorted((len(old), len(words)))
    least = _SHARE_WITH_A_VALUE if corrected.dropped else _SHARE_WITHOUT
    return shared >= shorter * least and shared >= longer * _SHARE_OF_THE_LONGER
