"""How much of a file, or of a folder, a host gives its agent."""

import re
from contextlib import suppress
from pathlib import Path
from typing import Literal, NamedTuple

from reviewer.markdown.encoding import as_text

_BYTES_PER_TOKEN = 4  # the estimate that the hosts use themselves


class Budget(NamedTuple):
    path: str
    used: str  # such as "12 of 200 lines"
    is_over: bool = False
    cut_off: tuple[str, ...] = ()  # lines that the agent never loads, where the host's rule tells which

    def __str__(self) -> str:
        beyond = f"; {len(self.cut_off)} cut off" if self.cut_off else "; over" if self.is_over else ""
        return f"{self.path}: {self.used}{beyond}"


class Limit(NamedTuple):
    files: str  # a glob below the folder of memories. All that it matches count together
    size: int
    unit: Literal["characters", "tokens"]
    effect: str  # of being over it
    setting: tuple[str, str] | None = None  # a file, from that folder, and the key in it that overrides `size`

    def measure(self, folder: Path) -> Budget | None:
        """None where there is no such file."""
        contents = []
        for file in filter(Path.is_file, folder.glob(self.files)):
            with suppress(OSError):
                contents.append(file.read_bytes())
        if not contents:
            return None
        if self.unit == "tokens":
            used = sum(-(-len(data) // _BYTES_PER_TOKEN) for data in contents)
        else:
            used = sum(len(as_text(data).strip()) for data in contents)
        size = self._configured(folder)
        return Budget(self.files, f"{used:,} of {size:,} {self.unit}", used > size)

    def _configured(self, folder: Path) -> int:
        """The hosts use YAML and JSON5. One pattern finds a number in both."""
        with suppress(OSError):
            if self.setting and (file := folder / self.setting[0]).is_file():
                lines = re.sub(r"(?m)^[ \t]*(?:#|//).*", "", as_text(file.read_bytes()))
                if found := re.search(rf"\b{self.setting[1]}[\"']?\s*:\s*(\d{{1,9}})\b", lines):
                    return int(found[1])
        return self.size
