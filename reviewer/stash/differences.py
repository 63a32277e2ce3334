"""Find the notes that must be read again, by comparing what is loaded with the disk and the ledger."""

from collections.abc import Iterator, Mapping

from reviewer.disk.folder import UNTRUSTED
from reviewer.hosts.host import Host
from reviewer.ledger import versions
from reviewer.ledger.database import Ledger
from reviewer.memory.model import Memory
from reviewer.text.visible import visible


class DiskComparison:
    """One walk through the memory folder. `missing` and `faults` are complete once `changed` has ended."""

    def __init__(self, host: Host, memories: Mapping[str, Memory]) -> None:
        self._host = host
        self.missing = memories.keys() - host.folder.instruction_paths.keys()  # loaded, but not on disk
        self.faults: dict[str, str] = {}  # by the ref to show: why a file or folder cannot be read

    def changed(self, stamps: Mapping[str, int]) -> Iterator[str]:
        """Yield the ref of each file whose stamp is not the known one, or cannot be trusted."""
        host = self._host
        unlistable: list[str] = []
        for path, stamp in host.folder.walk(host.memory_folder, unlistable):
            if (ref := host.ref_of(path)) is None:
                continue
            self.missing.discard(ref)
            if not ref.isascii() and any("\ud800" <= char <= "\udfff" for char in ref):
                self.faults[visible(ref)] = "Its name is not valid UTF-8. Rename the file."
            elif not path.endswith(".md") and host.path_of(ref) != path:
                self.faults[f"{ref} (hidden)"] = f"{path} and {path}.md would have the same ref. Rename one."
            elif stamp == UNTRUSTED or stamp != stamps.get(ref):
                yield ref
        for folder in unlistable:
            ref = host.ref_of(f"{folder}*.md") or "*"
            self.faults[visible(ref)] = "This folder cannot be listed. Check its permissions."
        self.missing -= self.faults.keys()


def compare_with_ledger(ledger: Ledger, memories: dict[str, Memory]) -> tuple[set[str], set[str]]:
    """Give undated memories the ledger's dates. Return the refs that differ from it, and those that were dated."""
    # The cache and the ledger can each be lost, or be older than the other.
    stale, dated = set(memories), set()
    with ledger.threads_wait():
        for ref, digest, since, dated_by in versions.present(ledger):
            memory = memories.get(ref)
            if memory is None or memory.digest != digest:
                stale.add(ref)
                continue
            stale.discard(ref)
            if memory.since is None:
                memories[ref] = memory._replace(since=since, dated_by=dated_by)
                dated.add(ref)
    return {ref for ref in stale if ref not in memories or memories[ref].digest}, dated
