"""When a host gives a file to its agent, and how much of it."""

import re
from contextlib import suppress
from pathlib import Path
from typing import Literal, NamedTuple

from reviewer.markdown.encoding import as_text

When = Literal["start", "on demand", "never"]

BYTES_PER_TOKEN = 4  # the estimate that the hosts use themselves


def estimate_tokens(text: str) -> int:
    """Return roughly how many tokens a text costs."""
    return -(-len(text.encode(errors="replace")) // BYTES_PER_TOKEN)


class Delivery(NamedTuple):
    """When the agent is given a file, with a sentence that says why."""

    when: When
    why: str


class Budget(NamedTuple):
    """How much of a host's limit a file uses, and what is cut off."""

    path: str
    used: str  # such as "12 of 200 lines"
    is_over: bool = False
    cut_off: tuple[str, ...] = ()  # of an index: the lines that the agent never loads
    share: float = 0.0  # of the limit that is used
    cut_lines: range = range(0)  # the numbers of the lines that the agent is not given whole
    tokens: int | None = None  # of what it is given, where that is not the whole file

    @property
    def cut_at_line(self) -> int | None:
        return self.cut_lines[0] if self.cut_lines else None

    def __str__(self) -> str:
        beyond = f"; {len(self.cut_off)} cut off" if self.cut_off else "; over" if self.is_over else ""
        return f"{self.path}: {self.used}{beyond}"


def with_cut(budget: Budget, text: str, start: int, end: int) -> Budget:
    """Return the budget of a file whose characters from `start` to `end` are left out."""
    lost = text[start:end]
    if not lost.strip():
        return budget
    first = text.count("\n", 0, start + len(lost) - len(lost.lstrip())) + 1
    last = text.count("\n", 0, start + len(lost.rstrip())) + 1
    return budget._replace(cut_lines=range(first, last + 1), tokens=estimate_tokens(text[:start] + text[end:]))


class Limit(NamedTuple):
    """A host's limit on the size of some files."""

    files: str  # a glob below the folder of memories. All that it matches count together
    size: int
    unit: Literal["characters", "tokens"]
    effect: str  # of being over it
    setting: tuple[str, str] | None = None  # a file, from that folder, and the key in it that overrides `size`
    keeps: tuple[float, float] | None = None  # of `size`, from a longer file's start and end. None: it is not cut

    def measure(self, folder: Path) -> Budget | None:
        """Return how much of the limit is used, or None where there is no such file."""
        texts = []
        for file in filter(Path.is_file, folder.glob(self.files)):
            with suppress(OSError):
                texts.append(as_text(file.read_bytes()))
        if not texts:
            return None
        used = sum(estimate_tokens(text) if self.unit == "tokens" else len(text.strip()) for text in texts)
        size = self._configured(folder)
        budget = Budget(self.files, f"{used:,} of {size:,} {self.unit}", used > size, share=used / max(size, 1))
        if not (budget.is_over and self.keeps):
            return budget
        text = texts[0].rstrip()
        head, tail = (int(size * share * (len(text) / used if self.unit == "tokens" else 1)) for share in self.keeps)
        return with_cut(budget, text, head, len(text) - tail)

    def _configured(self, folder: Path) -> int:
        """Return the size that the host's settings give, or else the default. One pattern reads YAML and JSON5."""
        with suppress(OSError):
            if self.setting and (file := folder / self.setting[0]).is_file():
                lines = re.sub(r"(?m)^[ \t]*(?:#|//).*", "", as_text(file.read_bytes()))
                if found := re.search(rf"\b{self.setting[1]}[\"']?\s*:\s*(\d{{1,9}})\b", lines):
                    return int(found[1])
        return self.size
