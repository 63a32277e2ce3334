"""Find turns of a conversation that a host's nightly promotion has copied into long-term memory.

Only the form counts: an item that opens with a speaker's label and ends with the host's own scores.
"""

import re

from reviewer.markdown.structure import Span, structure_of

_SPEAKER = re.compile(r"(?:[-*+]\s+)*(?:Candidate:\s+)?\**(?:user|assistant|system|tool|human)\**:", re.I)
_SCORES = re.compile(r"\[score=[\d.]+ [^\[\]]*\]\s*$|\bconfidence: [\d.]+\s.*\bstatus: staged\s*$", re.S)
_LONGEST_SCORES = 600


def promoted_chat(body: str) -> list[Span]:
    """Return the lines of each such item. One that has other items below it is left alone."""
    if "[score=" not in body and "status: staged" not in body:
        return []
    blocks = structure_of(body).blocks
    parents = {block.parent for block in blocks}
    return [
        (block.start, block.end)
        for block in blocks
        if block.kind == "item"
        and block not in parents
        and _SPEAKER.match(body, block.text_start, block.end)
        and _SCORES.search(body, max(block.start, block.end - _LONGEST_SCORES), block.end)
    ]
