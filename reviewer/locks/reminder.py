"""After a memory was written: what the agent is told of the sealed claims that its new text disputes."""

import re
from contextlib import closing

from reviewer.ledger.seal_reader import SealReader
from reviewer.locks.denial import day, quoted, text_below_header
from reviewer.locks.tool_call import ToolInput, text_written
from reviewer.markdown.encoding import as_text

_MOST_TOLD = 5
_SENTENCE_END = re.compile(r"[.!?]\s|。|\n\s*(?:[-*+#|]|\d+[.)]|\n)")
_WORD = re.compile(r"[^\W_]{3,}")
_SAY_LITTLE = frozenset("the and are not for with that this from was has its when but any all only never".split())
_STEM = 4  # letters
_ALIKE = 0.45  # share of words. The rules ask for more


class _Sentences:
    """A rough reading, to tell whether the rules are worth loading."""

    def __init__(self, text: str) -> None:
        self._stems = _stems_by_sentence(text)
        self._holders: dict[str, list[str]] = {}
        for sentence, stems in self._stems.items():
            for stem in stems:
                self._holders.setdefault(stem, []).append(sentence)

    def come_near(self, sealed: str, least_shared: int) -> bool:
        """Whether one of them is much like a sealed sentence, but not the same."""
        theirs = _stems_by_sentence(sealed)
        for stems in theirs.values():
            for ours in {sentence for stem in stems for sentence in self._holders.get(stem, ())} - theirs.keys():
                shared = len(stems & self._stems[ours])
                if shared >= least_shared and shared**2 >= _ALIKE**2 * len(stems) * len(self._stems[ours]):
                    return True
        return False


def reminder(ledger: str, ref: str, file: str, call: ToolInput) -> str:
    """Empty where there is nothing to tell."""
    with closing(SealReader(ledger)) as reader:
        seals, claim_seals = reader.seals(), reader.claim_seals()
        if not seals and not claim_seals:
            return ""
        written = text_written(call, file)
        sentences = _Sentences(text_below_header(written))
        near: list[tuple[str, str, str, float | None]] = []  # ref, version, the one claim if not all, when
        for other, seal in seals.items():
            version = as_text(reader.content(seal.digest))
            if other != ref and sentences.come_near(text_below_header(version), 2):
                near.append((other, version, "", reader.sealed_at(other)))
        for other, claims in claim_seals.items():
            close = (claim for claim in claims if sentences.come_near(claim.text, 1))
            near += [(other, as_text(reader.content(claim.digest)), claim.text, claim.at) for claim in close]
    if not near:
        return ""
    from reviewer.locks.disputes import Writing

    writing, told = Writing(written, file), []
    for other, version, only, moment in near:
        for new, sealed in writing.disputes(version, only):
            origin = f"which the user confirmed in {other} on {day(moment)}"
            told.append(f"{quoted(new)} disputes {quoted(sealed)}, {origin}.")
    if not told:
        return ""
    return " ".join([f"What was just written to {file} may be at odds with locked memory.", *told[:_MOST_TOLD]])


def _stems_by_sentence(text: str) -> dict[str, set[str]]:
    sentences = (" ".join(part.split()).strip("-*+. ") for part in _SENTENCE_END.split(text))
    return {each: {word[:_STEM] for word in set(_WORD.findall(each.lower())) - _SAY_LITTLE} for each in sentences}
