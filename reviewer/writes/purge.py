"""Erase a memory from the stash and from all of our own files. It is for leaked secrets, and is final."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress

from reviewer.errors import Refused, Unreadable, cause_of
from reviewer.ledger import versions
from reviewer.ledger.database import Ledger
from reviewer.ledger.operations import Outcome
from reviewer.markdown.claims import split_claims
from reviewer.markdown.document import read_document
from reviewer.markdown.encoding import as_text
from reviewer.stash.stash import Stash
from reviewer.writes.commit import commit
from reviewer.writes.plan import Plan

NOT_COVERED = "Git history, backups and the agent's own logs and indexes are not covered. Revoke the secret too."

_SHORTEST_TRACE = 8
_TEXT_MARKS = "WHERE kind IN ('kept', 'pin')"
_KEY_LIKE = re.compile(r"(?=[\w+/=-]*\d)(?=[\w+/=-]*[A-Za-z])[\w+/=-]{8,}")
_DATE = re.compile(r"\d{4}-\d\d-\d\d")


def purge(stash: Stash, ref: str) -> Outcome:
    ledger, host = stash.ledger, stash.host
    refs = [ref, *(each.ref for each in list(stash.memories.values()) if each.parent == ref)]
    plan = Plan(stash, "purge", "Purged a memory")
    for each in refs:
        plan.write(host.path_of(each), None)
    host.forget(plan, ref)
    with stash.write_lock():
        written = commit(plan)
        digests = {v.digest for each in refs for v in versions.select(ledger, "ref = ?", each) if v.digest}
        traces = {trace for digest in digests for trace in _traces(ledger, digest)}
        elsewhere = set(_still_on_disk(stash, traces))
        with ledger.transaction():
            _erase_records(stash, refs, digests)
            _erase_traces(ledger, traces, keep={m.digest for m in stash.memories.values()})
        ledger.rows("VACUUM")
        stash.cache.clear()
        notes = [*_erase_set_aside(stash, traces), NOT_COVERED]
    stash.reload([])
    notes += [f"{path} repeats some of its text. Edit or purge that too." for path in sorted(elsewhere)]
    return Outcome(written.operation, f"Purged {ref}", written.changed, tuple(notes))


def _traces(ledger: Ledger, digest: str) -> Iterator[str]:
    """Pieces by which a copy of this version is known: its claims, and words shaped like keys."""
    with suppress(Refused):
        data = ledger.blob(digest) or b""
        text = as_text(data)
        with suppress(Unreadable):
            document = read_document(data)
            text = f"{document.scalar('description')}\n\n{document.body}"
        pieces = [line for claim in split_claims(text) if claim.kind != "heading" for line in claim.text.split("\n")]
        pieces += [word for word in _KEY_LIKE.findall(as_text(data)) if not _DATE.match(word)]
        yield from (piece.strip() for piece in pieces if len(piece.strip()) >= _SHORTEST_TRACE)


def _holds(text: str, traces: set[str]) -> bool:
    return any(trace in text or json.dumps(trace, ensure_ascii=False)[1:-1] in text for trace in traces)


def _still_on_disk(stash: Stash, traces: set[str]) -> Iterator[str]:
    for below in ("", ".akm/archive", ".akm/memory-cleanup", ".akm/proposals"):
        for path, _ in stash.folder.walk(below, []):
            with suppress(Unreadable):
                if _holds(as_text(stash.folder.read(path)), traces):
                    yield path


def _erase_records(stash: Stash, refs: list[str], digests: set[str]) -> None:
    ledger = stash.ledger
    for ref in refs:
        path = stash.host.path_of(ref)
        # A name can be made of the secret, so the log loses it too. Such an operation cannot be turned.
        ledger.rows(
            """UPDATE operations SET summary = 'An operation on a purged memory', reason = '', evidence = '[]',
                   status = 'purged'
               WHERE kind != 'purge' AND (id IN (SELECT operation FROM writes WHERE path = ?1)
                   OR id IN (SELECT operation FROM mark_changes WHERE key = ?2))""",
            path,
            ref,
        )
        ledger.rows("DELETE FROM writes WHERE path = ?", path)
        ledger.rows("DELETE FROM versions WHERE ref = ?", ref)
        for table in ("marks", "mark_changes"):
            ledger.rows(f"DELETE FROM {table} WHERE key IN (?, ?, ?)", ref, f"index:{ref}", f"twin:{ref}")
        ledger.rows("DELETE FROM marks WHERE kind = 'pin' AND value = ?", ref)
        ledger.rows("DELETE FROM mark_changes WHERE kind = 'pin' AND ? IN (before, after)", ref)
        ledger.rows("DELETE FROM findings WHERE instr(data, ?)", json.dumps(ref, ensure_ascii=False))
    # A model may have reworded the text, and the log does not say which answers were about it.
    ledger.rows("DELETE FROM verdicts")
    ledger.rows("DELETE FROM facts WHERE key = 'last scan'")


def _erase_traces(ledger: Ledger, traces: set[str], keep: set[str]) -> None:
    """Copies in what we stored of other files: an index line, a merge, a quoted sentence."""
    ledger.rewrite_blobs(lambda digest, data: b"" if digest not in keep and _holds(as_text(data), traces) else data)
    for table, text in (
        ("findings", "data"),
        ("marks", "key || value"),
        ("mark_changes", "key || coalesce(before, '') || coalesce(after, '')"),
    ):
        rows = ledger.rows(f"SELECT rowid, {text} FROM {table} {'' if table == 'findings' else _TEXT_MARKS}")
        ledger.many(f"DELETE FROM {table} WHERE rowid = ?", [(row,) for row, each in rows if _holds(each, traces)])
    for operation, summary, rest in ledger.rows("SELECT id, summary, reason || evidence FROM operations"):
        if _holds(summary + rest, traces):
            summary = "An operation on purged text" if _holds(summary, traces) else summary
            ledger.rows(
                "UPDATE operations SET summary = ?, reason = '', evidence = '[]' WHERE id = ?", summary, operation
            )
    gone = "NOT IN (SELECT digest FROM blobs)"
    ledger.rows(
        f"""UPDATE operations SET status = 'purged' WHERE kind != 'purge'
            AND id IN (SELECT operation FROM writes WHERE before {gone} OR after {gone})"""
    )
    ledger.rows(
        f"DELETE FROM marks WHERE kind = 'unseen' AND json_extract(value, '$[0]') {gone}"
        " AND json_extract(value, '$[0]') IS NOT NULL"
    )


def _erase_set_aside(stash: Stash, traces: set[str]) -> Iterator[str]:
    """A damaged ledger or an unsaved edit cannot be cleaned in part, so one with a trace goes whole."""
    for pattern in ("ledger.damaged-*", "unsaved-*"):
        for file in sorted(stash.state_folder.glob(pattern)):
            try:
                content = file.read_bytes()
                spellings = (t.encode(codec, "replace") for t in traces for codec in ("utf-8", "utf-16-le", "cp1252"))
                if any(spelling in content for spelling in spellings):
                    file.unlink()
                    yield f"{file.name} held the text too, and was deleted."
            except OSError as error:
                yield f"{file} may hold the text and cannot be cleaned: {cause_of(error)}. Delete it."
