"""The keys under which decisions are stored. They depend on text alone, so they survive renames and other edits."""

from collections.abc import Iterable

from reviewer.markdown.claims import flat
from reviewer.memory.digests import fingerprint
from reviewer.memory.model import Memory
from reviewer.text.plain_words import plain_words


def pair_key(a: Memory, b: Memory) -> str:
    """Return the key for a decision on two whole notes."""
    return fingerprint(min(a.scope, b.scope), *sorted((a.text_hash, b.text_hash)))


def claims_key(matter: str, memory: Memory, texts: Iterable[str]) -> str:
    """Return the key for a decision on some claims, one of which stands in `memory`."""
    return fingerprint(matter, memory.shared_scope, *sorted(set(map(flat, texts))))


def history_key(memory: Memory, claim: str, name: str) -> str:
    """Return the key for a stale name that is kept as history, whichever other names of its claim are mended."""
    return claims_key(f"history {name}", memory, [plain_words(claim) or memory.ref])
