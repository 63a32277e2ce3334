"""Findings, drafts and choices as stored text. Unknown keys are ignored, and an unreadable finding is left out."""

import json
from collections.abc import Mapping
from typing import Any

from reviewer.findings import categories
from reviewer.findings.case import Case, Choice, Draft
from reviewer.findings.finding import AbsentName, Anchor, CodeQuote, Finding, HostProposal, NoteQuote, Origin
from reviewer.findings.upgrades import upgraded
from reviewer.ledger.findings import Row
from reviewer.markdown.passages import Hunk
from reviewer.project.history import Commit

VERSION = 3
_EVIDENCE: dict[str, Any] = {"note": NoteQuote, "code": CodeQuote, "commit": Commit, "absent": AbsentName}
_TAGS = {kind: tag for tag, kind in _EVIDENCE.items()}


def encode(case: Case) -> Row:
    finding = case.finding
    stored = vars(finding) | {
        "version": VERSION,
        "category": finding.category.name,
        "anchors": [_set_fields(anchor) for anchor in finding.anchors],
        "evidence": [[_TAGS[type(item)], *item] for item in finding.evidence],
    }
    return Row(_to_json(stored), _to_json(_set_fields(case.draft)), _to_json(_set_fields(case.choice)))


def decode(row: Row) -> Case | None:
    try:
        finding, draft, choice = map(json.loads, row)
        if finding.get("version", 1) < VERSION:
            finding, draft, choice = upgraded(finding)
        hunks = tuple(_from_list(Hunk, hunk) for hunk in draft.get("hunks", ()))
        return Case(_finding(finding), _from_dict(Draft, draft)._replace(hunks=hunks), _from_dict(Choice, choice))
    except (ValueError, TypeError, LookupError, AttributeError):
        return None


def _finding(stored: dict[str, Any]) -> Finding:
    fields = {key: value for key, value in stored.items() if key in Finding.__dataclass_fields__}
    fields["category"] = categories.BY_NAME[stored["category"]]
    fields["origin"] = _from_list(Origin, stored["origin"])
    fields["anchors"] = tuple(_from_dict(Anchor, anchor) for anchor in stored["anchors"])
    fields["evidence"] = tuple(
        _from_list(_EVIDENCE[tag], item) for tag, *item in stored["evidence"] if tag in _EVIDENCE
    )
    fields["hosted"] = stored["hosted"] and _from_list(HostProposal, stored["hosted"])
    return Finding(**fields)


def _set_fields(record: Anchor | Draft | Choice) -> dict[str, Any]:
    """Return the fields that differ from their defaults."""
    defaults = record._field_defaults
    return {key: value for key, value in record._asdict().items() if key not in defaults or value != defaults[key]}


def _to_json(stored: Mapping[str, Any]) -> str:
    return json.dumps(stored, ensure_ascii=False)


def _from_dict(record: Any, stored: Mapping[str, Any]) -> Any:
    return record(**{key: _as_tuples(value) for key, value in stored.items() if key in record._fields})


def _from_list(record: Any, stored: list[Any]) -> Any:
    return record(*map(_as_tuples, stored[: len(record._fields)]))


def _as_tuples(value: Any) -> Any:
    return tuple(map(_as_tuples, value)) if isinstance(value, list) else value
