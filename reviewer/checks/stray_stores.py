"""Memory that an agent wrote where no later session looks."""

from collections.abc import Iterator

from reviewer.analysis.context import ScanContext
from reviewer.findings import categories
from reviewer.findings.finding import Anchor, Finding, Origin, identify
from reviewer.hosts.index_entries import INDEX_NAME
from reviewer.loads.stray import StrayStore, digest_of_notes, is_stranded, notes_in, stray_stores
from reviewer.loads.survey import shown_path
from reviewer.stash.stash import Stash
from reviewer.text.visible import named

_ORIGIN = Origin("stray-store")
_STRANDED = (
    "Claude Code keeps this memory for a folder that is no longer there, so no session loads it. "
    "If the project has moved, open its new memory folder and copy these notes there."
)


def detect(context: ScanContext) -> Iterator[Finding]:
    stash = context.stash
    # A proposal has to stand on some file of the stash, though this one is about a whole folder.
    first = min(stash.memories.values(), key=lambda memory: (memory.kind == "note", memory.ref), default=None)
    if first is None:
        return
    if is_stranded(stash):
        anchors = (Anchor(first.ref),)
        finding_id = identify("stranded", anchors)
        yield Finding(finding_id, categories.STRAY_STORE, _ORIGIN, anchors, _STRANDED, unsure=True)
    for stray in stray_stores(stash, context.verifier.repository):
        yield from filter(None, [context.guarded([first.ref], _finding, stash, stray, first.ref)])


def _finding(stash: Stash, stray: StrayStore, stand_in: str) -> Finding | None:
    notes, root, home = notes_in(stray.folder), stash.folder.root, stray.belongs_in
    if not notes or (home and set(notes.values()) <= set(notes_in(home).values())):
        return None
    where = shown_path(stray.folder, stash)
    reason = f"{where} holds {named([path for path in notes if path != INDEX_NAME] or [INDEX_NAME])}. {stray.why}"
    index = ""
    if home and home.is_relative_to(root) and stash.host.name == "claude-code":
        index = (home / INDEX_NAME).relative_to(root).as_posix()
    elif home:
        reason += f" Its notes belong in {shown_path(home, stash)}."
    else:
        reason += " Move it to the project's own folder beside it."
    ref, digest = index.removesuffix(".md"), digest_of_notes(notes)
    anchors = (Anchor(ref if ref in stash.memories else stand_in, values=(str(stray.folder), index, digest)),)
    finding_id = identify(f"stray {where} {digest}", [])
    return Finding(finding_id, categories.STRAY_STORE, _ORIGIN, anchors, reason, unsure=True, subject=where)
