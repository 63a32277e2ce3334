"""Files as an action wants them, held in memory beside what they were when it read them."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from reviewer.disk.folder import Folder
from reviewer.errors import Refused, Unreadable
from reviewer.markdown.diff import FileChange
from reviewer.markdown.document import Document, read_document
from reviewer.markdown.encoding import encode_readably
from reviewer.memory.model import Memory


class Touched(NamedTuple):
    """A memory that an action marked or edited, for the host's layout to follow up."""

    before: Memory | None
    after: Memory
    absorbed: bool = False  # its claims live on in its successor
    replaced: tuple[tuple[str, str], ...] = ()  # values that a revision swapped, old then new


class Changeset:
    def __init__(self, folder: Folder) -> None:
        self.folder = folder
        self.seen: dict[str, bytes | None] = {}
        self.notes: list[str] = []
        self.by_proposal = False  # then no hot memory may change
        self._wanted: dict[str, bytes | None] = {}
        self._kept: dict[str, str | None] = {}

    def read(self, path: str) -> bytes | None:
        if path not in self.seen:
            self.folder.locate(path)
            with naming(path):
                self.seen[path] = self.folder.read(path)
        return self._wanted.get(path, self.seen[path])

    def write(self, path: str, data: bytes | None) -> None:
        self.read(path)
        self._wanted[path] = data

    def document(self, path: str) -> Document:
        data = self.read(path)
        if data is None:
            raise Refused(f"{path}: the file is gone. `reviewer changes` can bring it back.")
        with naming(path):
            return read_document(data)

    def save(self, path: str, document: Document) -> None:
        with naming(path):
            self.write(path, encode_readably(document.text, document.encoding))

    def changes(self) -> list[FileChange]:
        wanted = (FileChange(path, self.seen[path], data) for path, data in self._wanted.items())
        return [change for change in wanted if change.before != change.after]

    def kept(self, key: str) -> str | None:
        """Return what a layout put aside in an earlier operation, such as an index line that it removed."""
        return self._kept.get(key)

    def keep(self, key: str, value: str | None) -> None:
        self._kept[key] = value


@contextmanager
def naming(path: str) -> Iterator[None]:
    """Put the file's name on a refusal from code that sees only its text."""
    try:
        yield
    except (Refused, Unreadable) as error:
        raise Refused(str(error) if str(error).startswith(path) else f"{path}: {error}") from None
