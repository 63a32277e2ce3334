"""Read a finding that an earlier release stored. Those kept its draft and the person's choices inside it."""

from typing import Any

Stored = dict[str, Any]

_REMEDIES_OF_VERSION_1 = {"duplicate": "retire", "overlap": "merge", "conflict": "conflict"}
_CATEGORIES = {
    "retire": "duplicate", "merge": "overlap", "repeat": "repeated-claim", "archive": "unwanted",
    "revive": "revivable", "promote": "promotion", "revise": "forgotten-claims", "condense": "condensed",
    "repoint": "renamed", "relink": "dead-link", "redate": "relative-date",
}  # fmt: skip
_SOURCES = {"requested": "person", "imported": "host", "host-queue": "host"}


def upgraded(old: Stored) -> tuple[Stored, Stored, Stored]:
    """Return the finding, its draft and the person's choices, as they are stored today."""
    if "version" not in old:
        old = _as_version_2(old)
    return _finding(old), _draft(old), _choice(old)


def _finding(old: Stored) -> Stored:
    details, external, judge = old.get("details", {}), old.get("external"), old.get("judge", "builtin")
    subject, _, now = details.get("fact", "").partition(" → ")
    source = "person" if old["remedy"] == "promote" else "rule" if judge == "builtin" else "model"
    evidence = [["note", *quote[:3]] for quote in old.get("evidence", ())]
    if details.get("commit"):
        evidence.append(["commit", details["commit"], 0, ""])
    if external:
        archives = external.get("archives", "").splitlines()
        external = [external["id"], external["path"], external["created"], archives, bool(external.get("retires"))]
    return old | {
        "category": _category(old, details),
        "origin": [old["detector"], _SOURCES.get(old["detector"], source), judge],
        "anchors": [_anchor(anchor, old, details) for anchor in old["anchors"]],
        "evidence": evidence,
        "unsure": old.get("unsure", False) or old["remedy"] == "gone",  # as a mark is today
        "subject": subject,
        "now": details.get("now") or now,
        "successor": old.get("winner", "") if old["remedy"] == "outdated" else "",
        "hosted": external or None,
    }


def _category(old: Stored, details: Stored) -> str:
    remedy: str = old["remedy"]
    if remedy == "hazard" or old.get("kind") == "index_disagrees":
        return str(old["kind"]).replace("_", "-")
    if remedy == "outdated":
        return str(old["detector"])
    if remedy == "conflict" and old.get("favoured") is not None:
        return "overtaken"
    if remedy == "conflict" and details.get("kind") == "contradict":
        return "contradiction"
    if details.get("expiry"):
        return "expired"
    return "moved-path" if remedy == "repoint" and details["cited"] == "path" else _CATEGORIES.get(remedy, remedy)


def _anchor(anchor: Stored, old: Stored, details: Stored) -> Stored:
    values = [details["key"]] if "key" in details else anchor.get("values", [])
    is_to_mend_as_gone = old["remedy"] == "gone" and not anchor.get("fixed")
    mends = ([name, details.get(f"to {anchor['ref']} {name}") or details.get(f"to {name}")] for name in values)
    return anchor | {
        "values": values,
        "mends": _marks(values, details) if is_to_mend_as_gone else [pair for pair in mends if pair[1]],
        "state": details.get("state", ""),
        "alone": anchor.get("alone", False) and old["detector"] != "old-name",
    }


def _marks(names: list[str], details: Stored) -> list[list[str]]:
    """Return the mark for each name that is gone. A finding did not store its marks then."""
    from reviewer.project.removal_phrases import mark_for

    return [[name, mark_for(details.get("commit", ""))] for name in names]


def _draft(old: Stored) -> Stored:
    by_person = old.get("drafted_by") == "you"
    return {
        "by": old.get("judge", "") if by_person else old.get("drafted_by", ""),
        "body": None if by_person else old.get("draft"),
        "base": _base(old),
        "corrections": old.get("corrections", {}),
        "hunks": [hunk[:4] for hunk in old.get("hunks", ())],
    }


def _choice(old: Stored) -> Stored:
    return {
        "winner": "" if old["remedy"] == "outdated" else old.get("winner", ""),
        "winning_text": old.get("winning_text", ""),
        "body": old.get("draft") if old.get("drafted_by") == "you" else None,
        "body_of": old.get("draft_of", ""),
        "base": _base(old),
        "plain": old.get("plain", False),
        "left": [number for number, hunk in enumerate(old.get("hunks", ()), 1) if not hunk[4]],
    }


def _base(old: Stored) -> dict[str, str]:
    """Return the text hashes of the notes that a drafted body would overwrite."""
    hashes = {anchor["ref"]: anchor["text_hash"] for anchor in old["anchors"] if anchor.get("text_hash")}
    if old.get("draft") is None:
        return {}
    return {old["draft_of"]: hashes[old["draft_of"]]} if old.get("draft_of") in hashes else hashes


def _as_version_2(old: Stored) -> Stored:
    """Convert a finding of version 1, which named whole notes, and called many guesses sure."""
    relation, own, kind = old["relation"], old.get("own", {}), old.get("kind") or ""
    anchors = [
        {"ref": ref, "text_hash": text_hash, "own": own.get(ref, ()), "copies": old.get("copies", {}).get(ref, 0)}
        for ref, text_hash in zip(old["refs"], old["wordings"], strict=True)
    ]
    provable = relation == "none" or (relation == "duplicate" and len(set(old["wordings"])) == 1)
    if relation == "conflict":
        anchors = [
            whole | {"text": clash[side], "values": [pair[side] for pair in clash[2]], "side": side, "slot": slot}
            for side, whole in enumerate({**anchor, "alone": not anchor["own"], "own": ()} for anchor in anchors)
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
