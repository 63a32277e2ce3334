"""Find the memory that a person means by a name."""

import os
import unicodedata
from collections.abc import Mapping

from reviewer.errors import Refused
from reviewer.hosts.host import Host
from reviewer.memory.links import Links
from reviewer.memory.model import Memory
from reviewer.memory.refs import is_markdown, ref_of_link


def find_memory(name: str, memories: Mapping[str, Memory], links: Links, host: Host) -> Memory:
    """Return the memory with this ref, link, path, `name:`, or file name that no other has.

    A note goes before an instruction file.
    """
    folder = host.folder
    path = _below(folder.root, name)
    ref = ref_of_link(path)
    in_project = folder.instruction_refs.get(path) or (_below(folder.project.root, name) if folder.project else "")
    exact = [memories[spelling] for spelling in (name, ref, in_project) if spelling in memories]
    if exact:
        return min(exact, key=lambda memory: memory.is_instructions)
    moved = memories.get(links.renamed.get(ref, ""))
    if moved and (not moved.current or host.place_for(ref, retired=True) != ref):
        return moved  # retiring it has moved it
    wanted = unicodedata.normalize("NFC", ref)
    refs = list(memories)
    close = links.named(ref) or [
        other for other in refs if f"/{unicodedata.normalize('NFC', other)}".endswith(f"/{wanted}")
    ]
    close = close or [other for other in refs if is_markdown(other) and other.rpartition(".")[0] == ref]
    if len(close) == 1:
        return memories[close[0]]
    from rapidfuzz import process

    close = close or [other for other, _, _ in process.extract(ref, refs, limit=3, score_cutoff=80)]
    hint = f"Did you mean {' or '.join(close[:3])}?" if close else "`reviewer list` shows the refs."
    raise Refused(f"{name}: no one memory has this ref. {hint}")


def _below(root: os.PathLike[str], name: str) -> str:
    return name.removeprefix(os.path.join(root, "")).removeprefix("./").replace(os.sep, "/")
