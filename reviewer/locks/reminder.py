"""What the agent is told after a write: which locked claims it disputes, and which corrections it undoes."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from typing import NamedTuple

from reviewer.ledger.shared_seals import SharedSeals, Sources
from reviewer.locks.quotes import day, quoted
from reviewer.locks.skim import skim
from reviewer.locks.tool_call import ToolInput, text_of, text_written
from reviewer.markdown.claims import Claim, flat
from reviewer.markdown.encoding import as_text

_MOST_TOLD = 5
_WORD = re.compile(r"\b(?!(?:the|and|are|not|for|with|that|this|from|was|has|its|when|but|only)\b)(\w{3,4})")
_ALIKE = 0.45  # share of words. The rules ask for more
_RIVALS_PER_CLAIM = 3


class _Seal(NamedTuple):
    ref: str
    version: str
    only: str = ""  # the one claim, if not all are sealed
    at: float | None = None


class _LockedTexts:
    """Tells whether a claim, given on one line, is locked by itself or with its note."""

    def __init__(self, seals: list[_Seal]) -> None:
        self._seals = seals

    def __contains__(self, claim: object) -> bool:
        return any(
            claim == seal.only if seal.only else f" {claim} " in f" {flat(seal.version)} " for seal in self._seals
        )


class _Rivals:
    """An index of the new claims by the starts of their words. It tells cheaply whether the rules are worth loading."""

    def __init__(self, claims: list[Claim]) -> None:
        self._claims = claims
        self._stems = [_stems(claim.text) for claim in claims]
        self._holders: dict[str, list[int]] = {}
        for row, stems in enumerate(self._stems):
            for stem in stems:
                self._holders.setdefault(stem, []).append(row)

    def of(self, sealed: str, least_shared: int) -> list[Claim]:
        """Return the few new claims that share enough words with a locked one to dispute it."""
        stems = _stems(sealed)
        known = stems & self._holders.keys()
        if len(known) < max(least_shared, _ALIKE**2 * len(stems)):
            return []
        shared = Counter(row for stem in known for row in self._holders[stem])
        return [
            self._claims[row]
            for row, count in shared.most_common()[:_RIVALS_PER_CLAIM]
            if count >= least_shared and count**2 >= _ALIKE**2 * len(stems) * len(self._stems[row])
        ]


def reminder(sources: Sources, ref: str, file: str, call: ToolInput) -> str:
    """Return what to tell the agent of the text that it has just written, or "" if there is nothing."""
    with closing(SharedSeals(sources)) as reader:
        seals, corrections = list(_seals(reader, ref)), reader.corrections()
        if not seals and not corrections:
            return ""
        written = text_written(call, file)
        claims, returned, disputed = skim(written), {}, []
        if corrections:
            from reviewer.locks.corrected import returned_claims

            returned = dict(returned_claims(reader, corrections, ref, claims, _LockedTexts(seals)))
        rivals, note = _Rivals([claim for claim in claims if claim.text not in returned]), text_of(file) or written
        for seal in seals:
            for new, sealed in _disputes(seal, rivals, note):
                origin = f"which the user confirmed in {seal.ref} on {day(seal.at or reader.sealed_at(seal.ref))}"
                disputed.append(f"{quoted(new.text)} disputes {quoted(sealed.text)}, {origin}.")
    told = [*returned.values(), *disputed][:_MOST_TOLD]
    matter = "what the user has corrected" if returned else "locked memory"
    return " ".join([f"What was just written to {file} may be at odds with {matter}.", *told]) if told else ""


def _seals(reader: SharedSeals, written_ref: str) -> Iterator[_Seal]:
    for ref, seal in reader.seals().items():
        if ref != written_ref:
            yield _Seal(ref, as_text(reader.content(seal.digest)))
    for ref, claims in reader.claim_seals().items():
        yield from (_Seal(ref, as_text(reader.content(claim.digest)), claim.text, claim.at) for claim in claims)


def _disputes(seal: _Seal, rivals: _Rivals, note: str) -> list[tuple[Claim, Claim]]:
    """Return each new claim that disputes a sealed one, paired with that one."""
    if seal.only and not rivals.of(seal.only, 1):
        return []
    held = skim(seal.version)
    known = {claim.text for claim in held}
    sealed = [_in_context(seal.only, held)] if seal.only else held
    least_shared = 1 if seal.only else 2
    near = [(new, claim) for claim in sealed for new in rivals.of(claim.text, least_shared) if new.text not in known]
    if not near:
        return []
    from reviewer.locks.disputes import Comparison

    comparison = Comparison(note, seal.version, is_whole=not seal.only)
    return [pair for pair in near if comparison.disputes(*pair)]


def _in_context(text: str, claims: list[Claim]) -> Claim:
    return next((claim for claim in claims if claim.text == text), Claim(text, 0, 0, ""))


def _stems(text: str) -> set[str]:
    return set(_WORD.findall(text.lower()))
