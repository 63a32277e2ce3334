"""The text of the file in which a team shares its decisions. `docs/sharing.md` describes the format.

The hook reads it too, so this module imports nothing heavy.
"""

import json
import re
from collections.abc import Callable, Collection, Iterable
from datetime import datetime
from typing import Any, NamedTuple

from reviewer.hosts.record import SHARED_NAME
from reviewer.markdown.encoding import as_text, newline_of

NAME = SHARED_NAME
FORMAT = 1
NO_NOTE = "*"  # stands for the ref of a decision that belongs to no note

LOCK, NOTE_LOCK, REMOVED = "lock", "lock-note", "removed"
REJECTED, BOTH_TRUE, ACKNOWLEDGED = "rejected", "both-true", "acknowledged"
CORRECTION, PIN, VERDICT = "correction", "pin", "verdict"
BY_KEY = (REJECTED, BOTH_TRUE, ACKNOWLEDGED)  # the id says it all: their ref and text are for people

_TITLE = "# reviewer shared decisions, format "
_HEADER = f"{_TITLE}{FORMAT}. Commit this file, and let `reviewer` edit it."
_DECIDE_NOTHING = ("about", "on", "rev", "crc")
_CONFLICT_MARKERS = ("<<<<<<<", "|||||||", "=======", ">>>>>>>")

# A shape is a type, a pattern, a tuple of choices, a list of one shape, or a dict of shapes. `?` marks an optional key.
_HEX, _TIME = "[0-9a-f]{0,64}", r"[12]\d\d\d-\d\d-\d\d(?:T\d\d:\d\d:\d\dZ)?"
_EVIDENCE = (
    {"path": str, "line": int, "end": int, "text": str, "digest": "[0-9a-f]{8,64}", "copies": int},
    {"commit": _HEX, "at": _TIME, "subject": str},
    {"absent": str, "in?": str},
    {"ref": str, "line": int, "text": str},
)
_SHAPES: dict[str, dict[str, Any]] = {
    LOCK: {"text?": r"\S.*", "under?": [str], "is?": str, "lead?": str, "code?": str, "on": _TIME, "commit?": _HEX},
    NOTE_LOCK: {"hash": _HEX, "header?": bool, "on": _TIME, "commit?": _HEX},
    CORRECTION: {"old": str, "new": str, "at": _TIME},
    PIN: {"question": str},
    VERDICT: {
        "verdict": "holds|wrong|record|uncheckable|spent",
        "why": str,
        "correction?": {"old": str, "new": str, "scope": "lines|claim|field", "offset": int},
        "evidence": [_EVIDENCE],
        "by": str,
        "at": _TIME,
        "commit?": _HEX,
        "sure": bool,
        "claims": [r"\w+:\w*"],
        "first_ref?": str,
    },
}


class Record(NamedTuple):
    """One decision. Records with the same id are versions of the same decision."""

    ref: str
    kind: str
    id: str
    fields: dict[str, Any]

    @property
    def revision(self) -> int:
        return int(self.fields.get("rev", 0))

    @property
    def substance(self) -> str:
        """What it decides, without its date and description."""
        fields = {name: value for name, value in self.fields.items() if name not in _DECIDE_NOTHING}
        return json.dumps(["" if self.kind in BY_KEY else self.ref, self.kind, fields], sort_keys=True)

    def line(self) -> str:
        fields = re.sub(r"[\x7f-\x9f\u2028-\u202e\u2066-\u2069]", _escaped, json.dumps(self.fields, ensure_ascii=False))
        return f"{_quoted(self.ref)} {self.kind} {self.id} {fields}"


class SharedText(NamedTuple):
    """What the file says."""

    records: dict[str, Record]  # by id: the version that counts, which may be a removal
    conflict: int = 0  # the line of git's first conflict marker
    damage: str = ""  # why some of it could not be read
    has_header: bool = True

    @property
    def decisions(self) -> dict[str, Record]:
        return {key: record for key, record in self.records.items() if record.kind != REMOVED}

    @property
    def fault(self) -> str:
        """Why the file may lack decisions that it should have, with what to do. Empty where it is sound."""
        if self.damage:
            return self.damage
        if self.conflict:
            return (
                f"Line {self.conflict}: git left a merge conflict. The decisions of both sides are honoured. "
                "Run `reviewer share` to join them, then `git add` the file."
            )
        return "" if self.has_header else "Its first line is missing. Run `reviewer share` to write it again."


def parse(data: bytes, kinds: Collection[str] | None = None, ref: str | None = None) -> SharedText:
    """Read all that can be read, from both sides of a conflict. With `kinds` or `ref`, others are skipped."""
    records: dict[str, Record] = {}
    conflict, damage, has_header, in_ancestor = 0, "", False, False
    only_ref = ref and _quoted(ref)
    for number, line in enumerate(as_text(data).split("\n"), 1):
        if line.startswith(_TITLE):
            has_header = True
            if not re.match(rf"{FORMAT}\b", line.removeprefix(_TITLE)):
                return SharedText({}, damage=f"It is not in format {FORMAT}, so it is not read. Upgrade reviewer.")
        elif line.startswith(_CONFLICT_MARKERS):
            conflict, in_ancestor = conflict or number, line.startswith("|")
        elif not in_ancestor and not line.startswith("#") and len(parts := line.split(maxsplit=3)) > 1:
            if (kinds and parts[1] not in kinds) or (only_ref and parts[0] != only_ref):
                continue
            try:
                record = _record(parts)
            except (ValueError, RecursionError):
                damage = damage or f"Line {number} is not a valid record. Restore it from git, or delete it."
                continue
            records[record.id] = max(record, records[record.id], key=_rank) if record.id in records else record
    return SharedText(records, conflict, damage, has_header)


def render(records: Iterable[Record], refs: Iterable[str], like: bytes | None = None) -> bytes:
    """Return the file, with the line ends of `like`. Each ref gets a line, which keeps git from joining edits."""
    lines = sorted({*(record.line() for record in records), *map(_quoted, refs)})
    newline = newline_of((like or b"").decode("latin-1").replace("\0", ""))
    return "".join(line + newline for line in (_HEADER, *lines)).encode()


def rewritten(data: bytes, rewrite: Callable[[Record], Record | None], other: Callable[[str], str]) -> bytes:
    """Apply `rewrite` to each record, and to each bare ref as a record of no kind. `other` gets the other lines."""
    lines, kept = as_text(data).split("\n"), []
    for line in lines:
        parts = line.split(maxsplit=3)
        try:
            old = Record(_unquoted(parts[0]), "", "", {}) if len(parts) == 1 else _record(parts)
        except (ValueError, RecursionError):
            kept.append(line if line.startswith(_TITLE) else other(line))
            continue
        if new := rewrite(old):
            kept.append(line if new == old else new.line())
    return data if kept == lines else newline_of(data.decode("latin-1").replace("\0", "")).join(kept).encode()


def with_texts(value: Any, change: Callable[[str], str]) -> Any:
    """Return a record's fields, or a part of them, with `change` applied to each text."""
    if isinstance(value, dict):
        return {name: with_texts(item, change) for name, item in value.items()}
    if isinstance(value, list):
        return [with_texts(item, change) for item in value]
    return change(value) if isinstance(value, str) else value


def _record(parts: list[str]) -> Record:
    ref, kind, key, text = parts
    record = Record(_unquoted(ref), kind, key, json.loads(text))
    if "\\u" in text:  # an escape may spell half a character, which nothing can store
        json.dumps(record, ensure_ascii=False).encode()
    leads_out = kind in _SHAPES and (
        "\0" in record.ref or not {"", ".."}.isdisjoint(record.ref.replace("\\", "/").split("/"))
    )
    if leads_out or not _fits(record.fields, {"rev?": int, **_SHAPES.get(kind, {})}):
        raise ValueError(kind)
    return record


def _fits(value: Any, shape: Any) -> bool:
    if isinstance(shape, tuple):
        return any(_fits(value, choice) for choice in shape)
    if isinstance(shape, list):
        return isinstance(value, list) and all(_fits(item, shape[0]) for item in value)
    if isinstance(shape, dict):
        return isinstance(value, dict) and all(
            _fits(value[name], inner) if (name := key.rstrip("?")) in value else key != name
            for key, inner in shape.items()
        )
    if isinstance(shape, str):
        is_match = isinstance(value, str) and re.fullmatch(shape, value) is not None
        return is_match and (shape is not _TIME or bool(datetime.fromisoformat(value)))
    return isinstance(value, shape)


def _rank(record: Record) -> tuple[int, bool, str, str]:
    """Return a sort key for the versions of one decision that a merge kept, so every clone picks the same."""
    return record.revision, record.kind != REMOVED, str(record.fields.get("at", "")), record.line()


def _quoted(ref: str) -> str:
    """Return a ref as one word that cannot be taken for a comment or a conflict marker."""
    if ref.isascii() and ref.replace("/", "").replace("-", "").replace("_", "").isalnum():  # the hook's quick way
        return ref
    odd = r"""[\s%\x00-\x1f\x7f-\x9f]|^[!"#<=>|]"""
    return re.sub(odd, lambda found: "".join(f"%{byte:02X}" for byte in found[0].encode()), ref)


def _unquoted(word: str) -> str:
    escapes = r"(?:%[0-9A-F]{2})+"
    return (
        re.sub(escapes, lambda found: bytes.fromhex(found[0].replace("%", "")).decode(), word) if "%" in word else word
    )


def _escaped(found: re.Match[str]) -> str:
    return f"\\u{ord(found[0]):04x}"
