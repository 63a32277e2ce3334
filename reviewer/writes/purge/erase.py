"""Carry out a purge. It is recorded first and each step can run twice, so an interrupted one can be finished."""

from collections.abc import Iterator
from contextlib import closing
from functools import partial

from reviewer.disk import files
from reviewer.errors import Refused, ReviewerError, Stale, cause_of
from reviewer.ledger import erasing, renames, shared_file, versions
from reviewer.ledger.database import LEDGER_NAME
from reviewer.ledger.erasing import Blanked
from reviewer.ledger.marks import CLAIM_SEAL
from reviewer.ledger.operations import Outcome
from reviewer.markdown.claims import flat
from reviewer.markdown.encoding import as_text
from reviewer.memory.digests import digest_of
from reviewer.memory.summary import summarise
from reviewer.stash.stash import Stash
from reviewer.text.visible import counted, named
from reviewer.writes.commit import commit
from reviewer.writes.plan import Plan
from reviewer.writes.purge import places, shared
from reviewer.writes.purge.erasure import Erasure
from reviewer.writes.purge.texts import is_blank

NOT_COVERED = "Git history, backups and the agent's own logs and indexes are not covered. Revoke the secret too."


def purge(stash: Stash, erasure: Erasure) -> Outcome:
    """Erase what `erasure` names from the files, the ledger and the cache."""
    with stash.write_lock():
        _require_possible(stash, erasure)
        number = erasing.begin(stash.ledger, erasure.to_json())
        try:
            return _finish(stash, number, erasure, is_first_try=True)
        except (ReviewerError, OSError) as error:
            raise ReviewerError(_not_finished(error)) from None


def finish_interrupted(stash: Stash) -> None:
    """Finish each purge that was started and did not end, and leave a notice."""
    try:
        with stash.write_lock():
            for number, request in erasing.unfinished(stash.ledger):
                outcome = _finish(stash, number, Erasure.from_json(request), is_first_try=False)
                stash.ledger.notices.append(" ".join(["A purge was interrupted, and is now finished.", *outcome.notes]))
    except (ReviewerError, OSError) as error:
        stash.ledger.notices.append(_not_finished(error))


def file_plan(stash: Stash, erasure: Erasure) -> Plan:
    """Return the plan that deletes and blanks the files on disk."""
    plan = Plan(stash, "purge", "Purged a memory" if erasure.refs else "Purged a text")
    for path, digest in erasure.files.items():
        if digest_of(plan.read(path) or b"") == digest:  # else it was written since, and nobody has seen that
            plan.write(path, None)
    if erasure.refs and plan.read(stash.host.path_of(erasure.owner)) is None:
        stash.host.forget(plan, erasure.owner, stash.memories)
        plan.settle()  # a seal on the index holds
    if erasure.edits_files:
        for path, data in _holders(stash, erasure):
            plan.write(path, erasure.eraser(stash.host.ref_of(path)).blank_file(data))
            if plan.seen[path] != data:
                raise Stale(f"{path}: it changed on disk just now, so nothing was written. Try again.")
    shared.add_shared_files(plan, erasure)
    return plan


def repeats(stash: Stash, erasure: Erasure) -> list[str]:
    """Return a warning for each file that still holds the text after the purge."""
    plan = file_plan(stash, erasure)
    left = ((path, plan.read(path) if path in plan.seen else data) for path, data in _holders(stash, erasure))
    paths = (path for path, data in left if erasure.eraser(stash.host.ref_of(path)).found(as_text(data)))
    return [
        *(f"{path} repeats some of its text. Edit or purge that too." for path in sorted(paths)),
        *(f"{path} holds the text too, outside this stash. Edit it by hand." for path in _outside(stash, erasure)),
        *_names_that_hold_it(stash, erasure),
    ]


def _names_that_hold_it(stash: Stash, erasure: Erasure) -> Iterator[str]:
    """Warn of each file, present or former, whose name has the text. Only a purge of that memory erases its name."""
    eraser, path_of = erasure.eraser(None), stash.host.path_of
    former = (path_of(rename.old) for rename in renames.every(stash.ledger))
    paths = {*(path for path, _ in places.stored_digests(stash)), *former, *map(path_of, stash.memories)}
    for path in sorted(paths - set(erasure.paths)):
        if eraser.found(path):
            yield (
                f"The text is NOT gone from the name of {eraser.blank(path)}, on disk or in the ledger. "
                "Copy what you need of that memory into a new file, then purge the memory whole."
            )


def left_in_others(erasure: Erasure) -> list[str]:
    """Return a warning about the phrases that stay in other memories, if there are any."""
    if not erasure.shared:
        return []
    pieces = counted(len(erasure.shared), "line or word", "lines or words")
    return [
        f"It shares {pieces} with {named(erasure.sharers)}. They stay there; if one is the secret, purge that text."
    ]


def other_ledgers(stash: Stash, erasure: Erasure) -> Iterator[str]:
    """Yield a sentence on each other ledger that may hold the text, which says whether it is cleaned."""
    for place in places.other_state_folders(stash):
        if nested := places.open_nested(stash, place):
            nested.close()
            if (name := place.relative_to(stash.folder.root).as_posix()) in erasure.nested:
                yield f"{name}/{LEDGER_NAME} is cleaned too."
        else:
            yield f"{place / LEDGER_NAME} may hold the text too, and is not cleaned. Open its stash, and purge there."


def _require_possible(stash: Stash, erasure: Erasure) -> None:
    """Refuse a purge that can be foreseen to fail, while nothing has been started."""
    if cause := stash.read_only or stash.host.obstacle():
        raise Refused(f"Nothing was purged: {cause.rstrip('.')}.")
    changes = file_plan(stash, erasure).changes()
    if not (changes or erasure.refs or erasure.nested or places.is_stored(stash, erasure.everything)):
        if outside := _outside(stash, erasure):
            raise Refused(f"That text is only in {named(outside)}, outside this stash. Remove it there by hand.")
        raise Refused("That text is in no file and no stored version, so nothing was purged. Check its spelling.")
    for path, before, after in changes:
        files.require_replaceable(stash.folder, path)
        if after and before and len(summarise("", after).problems) > len(summarise("", before).problems):
            raise Refused(f"{path}: its header could not be read without that text. Name only the secret.")


def _finish(stash: Stash, number: int, erasure: Erasure, is_first_try: bool) -> Outcome:
    plan = file_plan(stash, erasure)
    plan.logged_if_empty = is_first_try
    written = commit(plan)
    notes = [*written.notes, *_clean_state(stash, erasure)]
    for place, inner in erasure.nested.items():
        if nested := places.open_nested(stash, stash.folder.root / place):
            with closing(nested), nested.write_lock():
                nested.refresh()
                notes += _clean_state(nested, inner)
    notes += [*other_ledgers(stash, erasure), NOT_COVERED, *left_in_others(erasure), *repeats(stash, erasure)]
    erasing.end(stash.ledger, number)
    summary = f"Purged {erasure.owner}" if erasure.refs else "Purged the text"
    return Outcome(written.operation, summary, written.changed, tuple(notes))


def _clean_state(stash: Stash, erasure: Erasure) -> list[str]:
    """Erase the text from one stash's ledger, cache and loose copies. Return notes for the person."""
    ledger = stash.ledger
    with_seals = ledger.mark_keys(CLAIM_SEAL)
    with ledger.transaction():
        erasing.forget(ledger, erasure.refs, erasure.paths)
        blanked = _blank_contents(stash, erasure)
        erasing.repoint(ledger, blanked)
        erasing.reword_claim_seals(ledger, partial(_sealed_text, stash, erasure))
        erasing.blank_records(ledger, lambda text, ref: erasure.eraser(ref).blank(text), erasure.owner, erasure.refs)
    files.tidy(stash.folder, erasure.paths)
    notes = [*_clean_loose_copies(stash, erasure), *_delete_damaged_ledgers(stash, erasure)]
    ledger.compact()
    now = {content.digest for content in blanked.values()}
    rewritten = {version.ref for version in versions.every(ledger) if version.digest in now}
    stash.reload({*erasure.refs, *with_seals, *rewritten})
    stash.cache.clear()  # last, since a reload tells it which refs are gone
    return notes


def _blank_contents(stash: Stash, erasure: Erasure) -> dict[str, Blanked]:
    """Blank the stored contents, and return what became of each, by its old digest.

    A file that still holds the text keeps its present version, which would only be recorded again.
    """
    live = {digest_of(data): summarise("", data).content_hash for _, data in _holders(stash, erasure)}
    of_owner = {version.digest for version in versions.of_ref(stash.ledger, erasure.owner)}
    of_shared_files = {digest for path, digest in erasing.written(stash.ledger) if shared_file.NAME in path}
    blanked = {}

    def blank(digest: str, data: bytes) -> bytes:
        eraser = erasure.eraser(erasure.owner if digest in of_owner else None)
        if digest in live:
            return data
        is_shared = digest in of_shared_files
        if (clean := shared.cleaned(stash, erasure, data) if is_shared else eraser.blank_file(data)) == data:
            return data
        was, now = summarise("", data).content_hash, summarise("", clean)
        # A seal on a version that says what the file still says must stay intact.
        blanked[digest] = Blanked(now.digest, was if was in live.values() else now.content_hash, now.body_digest)
        return clean

    stash.ledger.rewrite_blobs(blank)
    return blanked


def _sealed_text(stash: Stash, erasure: Erasure, text: str, ref: str) -> str | None:
    """Return a locked claim's text after the purge, or None.

    A claim that its file still holds stays as it is.
    """
    clean = erasure.eraser(ref).blank(text)
    if clean == text or flat(text) in flat(as_text(stash.folder.read(stash.host.path_of(ref)))):
        return text
    return None if is_blank(clean) else clean


def _outside(stash: Stash, erasure: Erasure) -> list[str]:
    """Return the files outside the stash that hold the text. They are read, but never written."""
    return sorted(path for path, data in stash.outside.sources.items() if erasure.eraser(None).found(as_text(data)))


def _holders(stash: Stash, erasure: Erasure) -> Iterator[tuple[str, bytes]]:
    """Yield the path and content of each file on disk that holds the text."""
    for path, data in places.live_files(stash):
        if erasure.eraser(stash.host.ref_of(path)).found(as_text(data)):
            yield path, data


def _clean_loose_copies(stash: Stash, erasure: Erasure) -> Iterator[str]:
    for file in places.loose_copies(stash):
        try:
            data = file.read_bytes()
            if files.is_temporary(file.name):
                if erasure.everything.found(as_text(data)):
                    file.unlink()
            elif (clean := erasure.eraser(None).blank_file(data)) != data:
                with open(file, "r+b") as edit:  # never empty, even for a moment: it is the only copy
                    edit.write(clean.ljust(len(data)))
                    edit.truncate(len(clean))
        except PermissionError as error:
            yield f"{file} may hold the text and cannot be cleaned: {cause_of(error)}. Delete it."


def _delete_damaged_ledgers(stash: Stash, erasure: Erasure) -> Iterator[str]:
    """Delete each damaged ledger in which the text is found, and yield a sentence on every one."""
    # Such a ledger cannot be cleaned in part, and its compressed versions cannot be searched.
    for file in places.damaged_ledgers(stash):
        if erasure.eraser(None).found(file.read_text("utf-8", "replace")):
            file.unlink()
            yield f"{file.name} held the text too, and was deleted."
        else:
            yield f"{file} is damaged, and may hold the text. Delete it."


def _not_finished(error: Exception) -> str:
    cause = cause_of(error).rstrip(".")
    return f"A purge is not finished, so the text is still stored: {cause}. The next start takes it up again."
