"""Work out what a purge erases: the secret, and nothing that another memory says for itself."""

from collections import defaultdict
from contextlib import closing

from reviewer.disk.changeset import naming
from reviewer.errors import Refused
from reviewer.ledger import renames, versions
from reviewer.markdown.encoding import as_text
from reviewer.memory.digests import digest_of
from reviewer.stash.stash import Stash
from reviewer.writes.plan import Plan, refuse_instructions
from reviewer.writes.purge import places
from reviewer.writes.purge.erasure import Erasure
from reviewer.writes.purge.texts import BLANK, Eraser, claims_on_line, likely_secrets, phrases_of

_SHORTEST_TEXT = 4


def survey(stash: Stash, ref: str, text: str = "", line: int | None = None) -> Erasure:
    """Return what to erase: a text wherever it stands, the claims on one line, or else the whole memory."""
    if text and line is not None:
        raise Refused("Name a text or a line, not both.")
    if text:
        if len(text.strip()) < _SHORTEST_TEXT or text.strip() in BLANK:
            raise Refused("That text is too short to tell from others. Give more of it.")
        erasure = Erasure(ref, values=[text.strip()], edits_files=True)
    else:
        erasure = _of_memory(stash, ref) if line is None else _of_line(stash, ref, line)
    for place in places.other_state_folders(stash):
        if nested := places.open_nested(stash, place):
            with closing(nested):
                if inner := _in_nested(stash, erasure, nested):
                    erasure.nested[place.relative_to(stash.folder.root).as_posix()] = inner
    return erasure


def _of_line(stash: Stash, ref: str, line: int) -> Erasure:
    path = stash.host.path_of(ref)
    with naming(path):
        claims = claims_on_line(stash.folder.read(path) or b"", line)
    if not claims:
        raise Refused(f"{path}: line {line} holds no claim. Lines count from 1, from the top of the file.")
    erasure = Erasure(ref, values=sorted(likely_secrets("\n".join(claims))), edits_files=True)
    _sort_phrases(stash, erasure, set(claims))
    return erasure


def _of_memory(stash: Stash, ref: str) -> Erasure:
    if ref in stash.memories:  # the stored versions of one that is gone may be erased
        refuse_instructions(stash, ref, "deleted")
    host, plan = stash.host, Plan(stash, "purge")
    refs = [ref, *(copy.ref for copy in list(stash.memories.values()) if copy.parent == ref)]
    for erased_ref in refs:
        plan.write(host.path_of(erased_ref), None)
    host.forget(plan, ref, stash.memories)
    files = {change.path: change.before or b"" for change in plan.changes() if change.after is None}
    former = {rename.old for erased_ref in refs for rename in renames.leading_to(stash.ledger, erased_ref)}
    refs += sorted(old for old in former - set(refs) if not versions.of_ref(stash.ledger, old))
    paths = {*files, *map(host.path_of, refs)}
    erasure = Erasure(ref, refs, sorted(paths), {path: digest_of(data) for path, data in files.items()})
    listed = [stash.memories.get(erased_ref) or host.summarise(erased_ref, b"") for erased_ref in refs]
    values, phrases, index_lines = set(), set(), set()
    for data in files.values():
        values |= likely_secrets(as_text(data))
        phrases |= phrases_of(data)
    for path, digest in places.stored_digests(stash):
        if path in paths:
            values |= likely_secrets(as_text(data := places.content(stash, digest)))
            phrases |= phrases_of(data)
        else:
            index_lines.update(host.index_lines(path, places.content(stash, digest), listed))
    for change in plan.changes():
        index_lines.update(host.index_lines(change.path, change.before or b"", listed))
    erasure.values = sorted(values | likely_secrets("\n".join(index_lines)))
    # A quotation or a seal holds one claim of an index line, not the line.
    phrases.update(phrase for line in index_lines for phrase in phrases_of(line.encode()))
    _sort_phrases(stash, erasure, phrases - values)
    erasure.phrases += sorted(line.strip() for line in index_lines)
    return erasure


def _sort_phrases(stash: Stash, erasure: Erasure, phrases: set[str]) -> None:
    """Divide the phrases into those to erase everywhere and those that other memories keep.

    A phrase is another memory's own if someone else wrote it there. Where we put it, as in a merge, it is a copy.
    """
    eraser, shared, sharers = Eraser((), phrases), set(), set()
    had: defaultdict[str, set[str]] = defaultdict(set)
    for version in versions.every(stash.ledger):
        ref = version.ref
        if ref != erasure.owner and ref not in erasure.refs and not stash.host.is_index_file(stash.host.path_of(ref)):
            arrived = eraser.found(as_text(places.content(stash, version.digest))) - had[ref]
            had[ref] |= arrived
            if arrived and version.operation is None:
                shared |= arrived
                sharers.add(ref)
    erasure.phrases, erasure.shared, erasure.sharers = sorted(phrases - shared), sorted(shared), sorted(sharers)


def _in_nested(stash: Stash, outer: Erasure, nested: Stash) -> Erasure | None:
    """Return what to erase in a store below this one, or None if it holds nothing.

    Its ledger has another history, so it is surveyed by itself.
    """
    nested.refresh()
    file, root = stash.folder.root / stash.host.path_of(outer.owner), nested.folder.root
    ref = nested.host.ref_of(file.relative_to(root).as_posix()) if outer.owner and root in file.parents else None
    if ref and outer.refs:
        inner = _of_memory(nested, ref)
    else:
        inner = Erasure(ref or "")
        _sort_phrases(nested, inner, {*outer.phrases, *outer.shared})
    inner.values, inner.edits_files = sorted({*inner.values, *outer.values}), outer.edits_files
    return inner if ref or places.is_stored(nested, inner.eraser(None)) else None
