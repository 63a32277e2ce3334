"""A purge's work in the ledger, and the record that lets an interrupted one be finished."""

import json
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

from reviewer.ledger import audits, findings, operations
from reviewer.ledger.database import Ledger
from reviewer.ledger.decisions import CORRECTION
from reviewer.ledger.marks import (
    ACKNOWLEDGED,
    CLAIM_SEAL,
    HELD,
    PIN,
    SEAL,
    UNSEEN,
    Sealed,
    Unseen,
    sealed_claims,
    to_json,
)
from reviewer.ledger.operations import PURGED, Operation

Blank = Callable[[str, str | None], str]  # takes a text, and the ref that it belongs to

_NOT_FREE_TEXT = (SEAL, CLAIM_SEAL, UNSEEN, HELD)
_REFS = "(SELECT value FROM json_each(?1))"
_PATHS = "(SELECT value FROM json_each(?2))"
_ON_THEM = f"""kind != 'purge' AND (id IN (SELECT operation FROM writes WHERE path IN {_PATHS})
    OR id IN (SELECT operation FROM mark_changes WHERE key IN {_REFS}))"""


class Blanked(NamedTuple):
    """A stored content as it is after a purge."""

    digest: str
    content_hash: str
    body: str


def unfinished(ledger: Ledger) -> list[tuple[int, str]]:
    """Return the id and the request of each purge that was interrupted."""
    return ledger.rows("SELECT id, request FROM purges ORDER BY id")


def begin(ledger: Ledger, request: str) -> int:
    return int(ledger.value("INSERT INTO purges VALUES (NULL, ?) RETURNING id", request))


def end(ledger: Ledger, purge: int) -> None:
    ledger.rows("DELETE FROM purges WHERE id = ?", purge)


def written(ledger: Ledger) -> list[tuple[str, str]]:
    """Return the path and digest of each content that an operation replaced or wrote."""
    rows = ledger.rows("SELECT path, before FROM writes UNION SELECT path, after FROM writes")
    return [(path, digest) for path, digest in rows if digest]


def operations_on(ledger: Ledger, refs: list[str], paths: list[str]) -> list[Operation]:
    return operations.select(ledger, _ON_THEM, json.dumps(refs), json.dumps(paths))


def forget(ledger: Ledger, refs: list[str], paths: list[str]) -> None:
    """Remove all that is recorded of these memories. A name can be made of the secret, so the log loses it too."""
    names, files = json.dumps(refs), json.dumps(paths)
    nameless = "summary = 'An operation on a purged memory', reason = '', evidence = '[]'"
    ledger.rows(f"UPDATE operations SET {nameless}, status = '{PURGED}' WHERE {_ON_THEM}", names, files)
    quotes_them = f"EXISTS (SELECT 1 FROM json_each(evidence) quote WHERE json_extract(quote.value, '$[0]') IN {_REFS})"
    ledger.rows(f"UPDATE operations SET {nameless} WHERE {quotes_them}", names)
    ledger.rows(f"DELETE FROM versions WHERE ref IN {_REFS}", names)
    ledger.rows(f"DELETE FROM renames WHERE new IN {_REFS}", names)
    audits.forget(ledger, refs)
    keys = json.dumps([f"{prefix}{ref}" for ref in refs for prefix in ("", "index:", "twin:")])
    for table in ("writes", "attributes"):
        ledger.rows(f"DELETE FROM {table} WHERE path IN (SELECT value FROM json_each(?))", files)
    for table in ("marks", "mark_changes"):
        ledger.rows(f"DELETE FROM {table} WHERE key IN (SELECT value FROM json_each(?))", keys)
    of_them = f"json_extract({{}}, '$[0]') IN {_REFS}"
    for table, column in (("marks", "value"), ("mark_changes", "before"), ("mark_changes", "after")):
        for kind in (CORRECTION, ACKNOWLEDGED):  # each starts with its note's ref
            ledger.rows(f"DELETE FROM {table} WHERE kind = '{kind}' AND {of_them.format(column)}", names)
    ledger.rows(f"DELETE FROM marks WHERE kind = '{PIN}' AND value IN {_REFS}", names)
    ledger.rows(f"DELETE FROM mark_changes WHERE kind = '{PIN}' AND (before IN {_REFS} OR after IN {_REFS})", names)


def repoint(ledger: Ledger, blanked: Mapping[str, Blanked]) -> None:
    """Replace the old digest of each blanked content with its new one, wherever the ledger names it."""
    for row, digest in ledger.rows("SELECT id, digest FROM versions"):
        if digest in blanked:
            ledger.rows("UPDATE versions SET digest = ?, meaning = ?, body = ? WHERE id = ?", *blanked[digest], row)

    def digest_now(digest: Any) -> Any:
        return blanked[digest].digest if digest in blanked else digest

    def mark_now(kind: str, key: str, value: str) -> str:
        if kind == SEAL and (new := blanked.get(Sealed(*json.loads(value)).digest)):
            return to_json(Sealed(new.digest, new.content_hash))
        if kind == CLAIM_SEAL:
            return to_json([claim._replace(digest=digest_now(claim.digest)) for claim in sealed_claims(value)])
        if kind == UNSEEN:
            unseen = Unseen(*json.loads(value))
            if new := blanked.get(unseen.before or ""):
                unseen = unseen._replace(before=new.digest, before_content_hash=new.content_hash)
            return to_json(unseen._replace(after=digest_now(unseen.after)))
        return value

    for row, *digests in ledger.rows("SELECT rowid, before, after FROM writes"):
        if blanked.keys() & digests:
            ledger.rows("UPDATE writes SET before = ?, after = ? WHERE rowid = ?", *map(digest_now, digests), row)
    _rewrite_marks(ledger, mark_now)
    for ref, digest in ledger.rows("SELECT ref, digest FROM handouts"):
        ledger.rows("UPDATE handouts SET digest = ? WHERE ref = ?", digest_now(digest), ref)


def reword_claim_seals(ledger: Ledger, reword: Callable[[str, str], str | None]) -> None:
    """Rewrite the texts of claim locks.

    `reword` takes a sealed text and its ref. Where it returns None, that seal ends.
    """

    def mark_now(kind: str, key: str, value: str) -> str | None:
        if kind != CLAIM_SEAL:
            return value
        kept = [new for lock in sealed_claims(value) if (new := lock.reworded(lambda text: reword(text, key)))]
        return to_json(kept) if kept else None

    _rewrite_marks(ledger, mark_now)


def blank_records(ledger: Ledger, blank: Blank, owner: str, refs: list[str]) -> None:
    """Blank the purged text in all that is not a file's content.

    What a scan can make again is deleted instead.
    """

    def mark_now(kind: str, key: str, value: str) -> str:
        return value if kind in _NOT_FREE_TEXT else _blank_stored(value, lambda text: blank(text, key))

    _rewrite_marks(ledger, mark_now)
    for table in ("marks", "mark_changes"):
        for row, question in ledger.rows(f"SELECT rowid, key FROM {table} WHERE kind = ?", PIN):
            if blank(question, None) != question:
                ledger.rows(f"DELETE FROM {table} WHERE rowid = ?", row)
    for operation in operations.newest(ledger):
        quotes = tuple(quote._replace(text=blank(quote.text, quote.ref)) for quote in operation.evidence)
        summary, reason = blank(operation.summary, owner), blank(operation.reason, owner)
        if operation.kind == "accept" and quotes != operation.evidence:
            reason = ""  # a judge wrote it, from pieces of those quotations
        if (summary, reason, quotes) != (operation.summary, operation.reason, operation.evidence):
            query = "UPDATE operations SET summary = ?, reason = ?, evidence = ? WHERE id = ?"
            ledger.rows(query, summary, reason, to_json(quotes), operation.id)
    names = {owner, *refs} - {""}
    for finding, _, row in findings.since(ledger, -1):
        if any(text in names or blank(text, None) != text for text in _texts_in(list(map(json.loads, row)))):
            findings.write(ledger, finding, findings.WITHDRAWN)  # so that an open app drops it too
    _drop_verdicts(ledger, blank, names)
    # A model may have reworded the text, and the log does not say which answers were about it.
    ledger.rows("DELETE FROM verdicts")
    ledger.rows("DELETE FROM facts WHERE key IN ('last scan', 'scanned')")


def _drop_verdicts(ledger: Ledger, blank: Blank, refs: set[str]) -> None:
    """Drop each verdict that holds a purged text or quotes a purged note. Its claims are unread again."""

    def is_clean(part: Any, ref: str) -> bool:
        """Tell whether a stored verdict or echo is free of purged text and notes."""
        quoted = {part.get("source"), *(place for kind, place, *_ in part.get("evidence", ()) if kind == "note")}
        return refs.isdisjoint(quoted) and all(blank(text, ref) == text for text in _texts_in(part))

    for ref, proposes, data in ledger.rows("SELECT ref, proposes, data FROM audits"):
        stored = json.loads(data)
        clean = stored | {
            "first_ref": blank(stored["first_ref"], ref),
            "verdicts": [verdict for verdict in stored["verdicts"] if is_clean(verdict, ref)],
            "spent": stored["spent"] if is_clean(stored["spent"] or {}, ref) else None,
            "echoes": [echo for echo in stored["echoes"] if is_clean(echo, ref)],
        }
        if clean != stored:
            audits.write(ledger, ref, json.dumps(clean, ensure_ascii=False), proposes)


def _rewrite_marks(ledger: Ledger, rewrite: Callable[[str, str, str], str | None]) -> None:
    for kind, key, value in ledger.rows("SELECT kind, key, value FROM marks"):
        if (new := rewrite(kind, key, value)) != value:
            ledger.set_mark(kind, key, new)
    for row, kind, key, *values in ledger.rows("SELECT rowid, kind, key, before, after FROM mark_changes"):
        if (both := [value and rewrite(kind, key, value) for value in values]) != values:
            ledger.rows("UPDATE mark_changes SET before = ?, after = ? WHERE rowid = ?", *both, row)


def _blank_stored(stored: str, blank: Callable[[str], str]) -> str:
    """Return a mark's value with its texts blanked. The value may be JSON or plain text."""

    def within(value: Any) -> Any:
        if isinstance(value, dict):
            return {blank(key): within(item) for key, item in value.items()}
        if isinstance(value, list):
            return list(map(within, value))
        return blank(value) if isinstance(value, str) else value

    try:
        value = json.loads(stored)
    except ValueError:
        return blank(stored)
    return stored if within(value) == value else to_json(within(value))


def _texts_in(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in [*value, *value.values()] if isinstance(value, dict) else value:
            yield from _texts_in(item)
