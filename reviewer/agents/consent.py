"""The person's consent that one agent may send one project's notes and code to its provider.

It is kept in the person's own data folder, never in a project or a stash, so that no repository can bring it along.
"""

import json
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from reviewer.errors import Refused, cause_of
from reviewer.memory.digests import fingerprint


class Consent(NamedTuple):
    """What the person agreed to. Another command or another project is another question."""

    agent: str
    command: Sequence[str]
    project: str


class Consents:
    """A folder with one small file for each consent."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def __contains__(self, consent: Consent) -> bool:
        return self._file(consent).is_file()

    def all(self) -> list[Consent]:
        found = []
        for file in self.folder.glob("*.json"):
            with suppress(OSError, ValueError, TypeError):
                stored = Consent(**json.loads(file.read_bytes()))
                if self._file(stored) == file:
                    found.append(stored)
        return sorted(found)

    def give(self, consent: Consent) -> None:
        try:
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._file(consent).write_text(json.dumps(consent._asdict()), encoding="ascii")
        except OSError as error:
            raise Refused(
                f"{self.folder}: your consent cannot be kept: {cause_of(error)}. Check the folder's permissions."
            ) from None

    def withdraw(self, agent: str) -> list[Consent]:
        """Forget every consent to this agent, and return them."""
        given = [consent for consent in self.all() if consent.agent == agent]
        for consent in given:
            self._file(consent).unlink(missing_ok=True)
        return given

    def _file(self, consent: Consent) -> Path:
        return self.folder / f"{fingerprint(json.dumps(consent))}.json"
