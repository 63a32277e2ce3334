"""What the last scan made of each pair of notes, so that the next judges only pairs with a changed side."""

import json
from dataclasses import asdict
from typing import Any

from reviewer.compare.comparison import Clash, Comparison
from reviewer.disk.cache import Cache
from reviewer.memory.digests import fingerprint
from reviewer.stash.notes import Note

_KIND = "rulings"


class PairCache:
    def __init__(self, cache: Cache, embedder: str) -> None:
        self._cache = cache
        self._signature = embedder
        self._seen: set[str] = set()
        self._old: dict[str, list[tuple[str, Comparison]]] = {}
        self._new: dict[tuple[str, str], Comparison] = {}
        self._keys: dict[str, str] = {}
        self._load()

    def is_fresh(self, note: Note) -> bool:
        """Tell whether the note is new or changed since the last scan."""
        return self._key(note) not in self._seen

    def kept(self, notes: list[Note]) -> list[tuple[Note, Note, Comparison]]:
        """Return the pairs among these in which something was found, and of which neither has changed since."""
        by_key = {self._key(note): note for note in notes}
        known = ((a, b, verdict) for a in by_key for b, verdict in self._old.get(a, ()))
        return [(by_key[a], by_key[b], verdict) for a, b, verdict in known if b in by_key]

    def add(self, a: Note, b: Note, verdict: Comparison) -> None:
        self._new[self._key(a), self._key(b)] = verdict

    def save(self) -> None:
        pairs = [[*pair, asdict(verdict)] for pair, verdict in self._new.items()]
        self._cache.put(_KIND, [("last", json.dumps([self._signature, list(self._keys.values()), pairs]).encode())])

    def _key(self, note: Note) -> str:
        if note.ref not in self._keys:
            memory, roles = note.memory, "".join(claim.role[0] for claim in note.claims)
            self._keys[note.ref] = fingerprint(note.ref, memory.text_hash, memory.state, memory.scope, roles)
        return self._keys[note.ref]

    def _load(self) -> None:
        try:
            signature, seen, pairs = json.loads(dict(self._cache.get(_KIND, ["last"]))["last"])
            old: dict[str, list[tuple[str, Comparison]]] = {}
            for a, b, fields in pairs:
                old.setdefault(a, []).append((b, _verdict(fields)))
        except (LookupError, ValueError, TypeError):
            return
        if signature == self._signature:
            self._seen, self._old = set(seen), old


def _verdict(fields: dict[str, Any]) -> Comparison:
    nested: dict[str, Any] = {
        "only_a": tuple(fields["only_a"]),
        "only_b": tuple(fields["only_b"]),
        "shared": tuple(map(tuple, fields["shared"])),
        "clashes": tuple(Clash(a, b, tuple(map(tuple, values))) for a, b, values in fields["clashes"]),
    }
    return Comparison(**fields | nested)
