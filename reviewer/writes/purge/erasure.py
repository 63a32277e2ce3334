"""What one purge erases, as it is written to the ledger before the work starts."""

import json
from dataclasses import asdict, dataclass, field
from functools import cached_property

from reviewer.writes.purge.texts import Eraser


@dataclass
class Erasure:
    owner: str = ""  # the memory that the text is from
    refs: list[str] = field(default_factory=list)  # memories that go whole, former refs included
    paths: list[str] = field(default_factory=list)  # files whose stored versions go
    files: dict[str, str] = field(default_factory=dict)  # those on disk, with the digests that they had
    values: list[str] = field(default_factory=list)
    phrases: list[str] = field(default_factory=list)
    shared: list[str] = field(default_factory=list)  # phrases that stay in other memories, which wrote them too
    sharers: list[str] = field(default_factory=list)
    edits_files: bool = False  # whether files that stay are blanked too, or only named
    nested: dict[str, "Erasure"] = field(default_factory=dict)  # by the state folder of a store below this one

    def eraser(self, ref: str | None) -> Eraser:
        """Return the eraser for the texts of this memory. Only the owner loses the shared phrases too."""
        return self.everything if ref == self.owner else self._elsewhere

    @cached_property
    def everything(self) -> Eraser:
        return Eraser(self.values, self.phrases + self.shared)

    @cached_property
    def _elsewhere(self) -> Eraser:
        return Eraser(self.values, self.phrases)

    def to_json(self) -> str:
        return json.dumps(asdict(self))

    @classmethod
    def from_json(cls, text: str) -> "Erasure":
        erasure = cls(**(fields := json.loads(text)))
        erasure.nested = {place: cls(**inner) for place, inner in fields["nested"].items()}
        return erasure
