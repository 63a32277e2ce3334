"""Findings as text. Keys that a later release adds are ignored, and what cannot be read is left out."""

import json
from dataclasses import MISSING, fields
from typing import Any

from reviewer.findings.finding import Anchor, Evidence, Finding
from reviewer.markdown.passages import Hunk

VERSION = 2
_DEFAULTS = {each.name: each.default for each in fields(Finding)}
_REMEDIES_OF_VERSION_1 = {"duplicate": "retire", "overlap": "merge", "conflict": "conflict"}


def encode(finding: Finding) -> str:
    stored = {key: value for key, value in vars(finding).items() if value != _DEFAULTS[key] and value != {}}
    stored["anchors"] = [
        {key: value for key, value in anchor._asdict().items() if value != Anchor._field_defaults.get(key, MISSING)}
        for anchor in finding.anchors
    ]
    return json.dumps({"version": VERSION, **stored}, ensure_ascii=False)


def decode(data: str | None) -> Finding | None:
    try:
        stored = json.loads(data or "null")
        return _finding(stored if "version" in stored else _upgraded(stored))
    except (ValueError, TypeError, LookupError, AttributeError):
        return None


def _finding(stored: dict[str, Any]) -> Finding:
    known = {key: value for key, value in stored.items() if key in _DEFAULTS}
    known["anchors"] = tuple(map(_anchor, stored["anchors"]))
    known["evidence"] = tuple(Evidence(*each[: len(Evidence._fields)]) for each in stored.get("evidence", ()))
    hunks = (Hunk(*each[: len(Hunk._fields)]) for each in stored.get("hunks", ()))
    known["hunks"] = tuple(hunk._replace(later=tuple(hunk.later)) for hunk in hunks)
    return Finding(**known)


def _anchor(stored: dict[str, Any]) -> Anchor:
    known: dict[str, Any] = {key: value for key, value in stored.items() if key in Anchor._fields}
    known |= {key: tuple(known.get(key, ())) for key in ("values", "own")}
    return Anchor(**known)


def _upgraded(old: dict[str, Any]) -> dict[str, Any]:
    """Version 1 named whole notes, and called many guesses sure."""
    relation, own, kind = old["relation"], old.get("own", {}), old.get("kind") or ""
    anchors = [
        {"ref": ref, "text_hash": text_hash, "own": own.get(ref, ()), "copies": old.get("copies", {}).get(ref, 0)}
        for ref, text_hash in zip(old["refs"], old["wordings"], strict=True)
    ]
    provable = relation == "none" or (relation == "duplicate" and len(set(old["wordings"])) == 1)
    if relation == "conflict":
        anchors = [
            whole | {"text": clash[side], "values": [pair[side] for pair in clash[2]], "side": side, "slot": slot}
            for side, whole in enumerate({**each, "alone": not each["own"], "own": ()} for each in anchors)
            for slot, clash in enumerate(old["clashes"])
        ]
    return old | {
        "detector": "earlier-release",
        "remedy": "hosted" if old.get("external") else _REMEDIES_OF_VERSION_1.get(relation, kind),
        "anchors": anchors,
        "unsure": old.get("unsure", False) or not provable,
        "kind": "",
        "details": {"kind": kind, "state": old.get("state", ""), "expiry": "yes" if old.get("expiry") else ""},
    }
