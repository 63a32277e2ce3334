"""What a purge would do, to be shown before it is confirmed."""

from collections import Counter
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import dataclass, field

from reviewer.ledger import erasing
from reviewer.ledger.operations import DONE, UNDONE
from reviewer.markdown.encoding import as_text
from reviewer.stash.stash import Stash
from reviewer.writes.purge import places
from reviewer.writes.purge.erase import NOT_COVERED, file_plan, left_in_others, other_ledgers, repeats
from reviewer.writes.purge.erasure import Erasure


@dataclass
class PurgePreview:
    confirmation: str  # what the person must type
    deleted_files: list[str] = field(default_factory=list)
    edited_files: list[str] = field(default_factory=list)
    erased_versions: Counter[str] = field(default_factory=Counter)  # by path
    blanked_versions: Counter[str] = field(default_factory=Counter)
    blanked_texts: list[str] = field(default_factory=list)  # those found in what stays; likely secrets are cut short
    lost_undos: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def lines(self) -> Iterator[str]:
        for title, items in (
            ("Files deleted", self.deleted_files),
            ("Files edited", self.edited_files),
            ("Stored versions erased", _counts(self.erased_versions)),
            ("Stored versions that stay, with the text blanked", _counts(self.blanked_versions)),
            ("Texts blanked", self.blanked_texts),
            ("Operations that can no longer be undone", self.lost_undos),
        ):
            if items:
                yield f"{title}:"
                yield from (f"  {item}" for item in items)
        yield from self.notes


def preview(stash: Stash, erasure: Erasure, confirmation: str) -> PurgePreview:
    shown, found = PurgePreview(confirmation), set()
    for change in file_plan(stash, erasure).changes():
        (shown.deleted_files if change.after is None else shown.edited_files).append(change.path)
        if erasure.edits_files:
            found |= erasure.eraser(stash.host.ref_of(change.path)).found(as_text(change.before))
    found |= _add_ledger(shown, stash, erasure, "")
    for place, inner in erasure.nested.items():
        if nested := places.open_nested(stash, stash.folder.root / place):
            with closing(nested):
                found |= _add_ledger(shown, nested, inner, f"{place}: ")
    shown.blanked_texts = sorted({_cut_short(text, erasure.values) for text in found})
    shown.notes += left_in_others(erasure)
    shown.notes += [*repeats(stash, erasure), *other_ledgers(stash, erasure)]
    shown.notes += ["The cache, the models' answers and the proposals that hold the text are cleared.", NOT_COVERED]
    return shown


def _add_ledger(shown: PurgePreview, stash: Stash, erasure: Erasure, where: str) -> set[str]:
    """Add one ledger's losses to the preview, and return the texts that are blanked in it."""
    found: set[str] = set()
    for path, digest in places.stored_digests(stash):
        if path in erasure.paths:
            shown.erased_versions[where + path] += 1
        elif held := erasure.eraser(stash.host.ref_of(path)).found(as_text(places.content(stash, digest))):
            shown.blanked_versions[where + path] += 1
            found |= held
    lost = erasing.operations_on(stash.ledger, erasure.refs, erasure.paths)
    undos = (operation for operation in lost if operation.status in (DONE, UNDONE) and operation.target is None)
    shown.lost_undos += [f"{where}{operation.id}: {operation.summary}" for operation in undos]
    for file in places.loose_copies(stash):
        with suppress(OSError):
            if erasure.everything.found(as_text(file.read_bytes())):
                shown.notes.append(f"{file} is a temporary copy that holds the text, and is cleaned.")
    shown.notes += [f"{file} is deleted if the text is found in it." for file in places.damaged_ledgers(stash)]
    return found


def _counts(versions: Counter[str]) -> list[str]:
    return [f"{path} ({count})" for path, count in sorted(versions.items())]


def _cut_short(text: str, values: list[str]) -> str:
    for value in sorted(values, key=len, reverse=True):
        text = text.replace(value, f"{value[: min(6, len(value) // 3)]}…")
    return " ".join(text.split())
