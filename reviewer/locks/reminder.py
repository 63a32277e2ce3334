"""After a memory was written: what the agent is told of the sealed claims that its new text disputes."""

import re
from contextlib import closing

from reviewer.ledger.seal_reader import SealReader
from reviewer.locks.denial import day, quoted
from reviewer.locks.tool_call import ToolInput, text_written
from reviewer.markdown.encoding import as_text

_MOST_TOLD = 5
_WORD = re.compile(r"[^\W\d_]{4,}")
_STEM = 5  # letters


def reminder(ledger: str, ref: str, file: str, call: ToolInput) -> str:
    """Empty where there is nothing to tell. The judge is loaded only for sealed text that shares a word with it."""
    with closing(SealReader(ledger)) as reader:
        seals, claim_seals = reader.seals(), reader.claim_seals()
        if not seals and not claim_seals:
            return ""
        written = text_written(call, file)
        words = _stems(written.partition("\n---\n")[2] if written.startswith("---\n") else written)
        near: list[tuple[str, str, str, float | None]] = []  # ref, version, the one claim if not all, when
        for other, seal in seals.items():
            version = as_text(reader.content(seal.digest))
            if other != ref and words & _stems(version):
                near.append((other, version, "", reader.sealed_at(other)))
        for other, claims in claim_seals.items():
            close = (claim for claim in claims if words & _stems(claim.text))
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


def _stems(text: str) -> set[str]:
    return {word[:_STEM] for word in _WORD.findall(text.lower())}
