"""A purge's work in the file of shared decisions, whose escapes would hide a text from a plain search."""

from collections.abc import Iterator
from functools import partial
from pathlib import PurePosixPath

from reviewer.ledger import shared_file
from reviewer.ledger.shared_file import BY_KEY, NO_NOTE, Record, with_texts
from reviewer.markdown.claims import flat
from reviewer.markdown.encoding import as_text
from reviewer.stash.stash import Stash
from reviewer.writes.plan import Plan
from reviewer.writes.purge.erasure import Erasure


def add_shared_files(plan: Plan, erasure: Erasure) -> None:
    """Clean the stash's shared file, and those of the stores below it."""
    for path, prefix in _shared_files(plan.stash):
        if data := plan.read(path):
            plan.write(path, cleaned(plan.stash, erasure, data, prefix))


def cleaned(stash: Stash, erasure: Erasure, data: bytes, prefix: str = "") -> bytes:
    """Return a version of a shared file without what is purged. `prefix` turns its refs into this stash's."""
    return shared_file.rewritten(data, partial(_cleaned_record, stash, erasure, prefix), erasure.eraser(None).blank)


def _shared_files(stash: Stash) -> Iterator[tuple[str, str]]:
    yield stash.host.shared_file, ""
    folders = {str(folder) for ref in list(stash.memories) for folder in PurePosixPath(ref).parents}
    for folder in sorted(folders - {"."}):
        path = f"{stash.host.memory_folder}/{folder}/{shared_file.NAME}".removeprefix("/")
        if (stash.folder.root / path).is_file():
            yield path, f"{folder}/"


def _cleaned_record(stash: Stash, erasure: Erasure, prefix: str, record: Record) -> Record | None:
    ref, fields = prefix + record.ref, record.fields
    if ref in erasure.refs:
        return record._replace(ref=NO_NOTE, fields={}) if record.kind in BY_KEY else None
    blanked = with_texts(fields, erasure.eraser(ref).blank)
    tainted = {name for name in fields if blanked[name] != fields[name]}
    names = [name.removeprefix(prefix) for name in erasure.refs]
    if any(name in str(fields.get("about", "")) for name in names):
        tainted.add("about")
    if record.kind == shared_file.VERDICT and any(item.get("ref") in names for item in fields["evidence"]):
        return None
    if record.kind in BY_KEY or tainted <= {"about"}:
        return record._replace(fields={name: value for name, value in fields.items() if name not in tainted})
    if record.kind == shared_file.LOCK and not erasure.edits_files:  # it stays for as long as its note says it
        return record if fields.get("text", "") in flat(as_text(stash.folder.read(stash.host.path_of(ref)))) else None
    return None
