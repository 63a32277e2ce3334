"""The mode and extended attributes that each file last had, so that a deleted one comes back with them."""

import json
from collections.abc import Mapping

from reviewer.disk.attributes import Attributes
from reviewer.ledger.database import Ledger

_PERMISSIONS = 0o777  # a ledger may come from anyone, so it grants no more than these


def remember(ledger: Ledger, found: Mapping[str, Attributes | None]) -> None:
    query = "SELECT path, mode, extended FROM attributes WHERE path IN (SELECT value FROM json_each(?))"
    known = set(ledger.rows(query, json.dumps(list(found))))
    rows = {
        (path, attributes.mode, _extended_as_json(attributes.extended))
        for path, attributes in found.items()
        if attributes
    }
    if changed := rows - known:
        ledger.many("INSERT OR REPLACE INTO attributes VALUES (?, ?, ?)", sorted(changed))


def recall(ledger: Ledger, path: str) -> Attributes | None:
    for mode, extended in ledger.rows("SELECT mode, extended FROM attributes WHERE path = ?", path):
        values = {name: bytes.fromhex(value) for name, value in json.loads(extended).items()}
        return Attributes(mode & _PERMISSIONS, values)
    return None


def _extended_as_json(extended: dict[str, bytes]) -> str:
    return json.dumps({name: value.hex() for name, value in sorted(extended.items())}) if extended else "{}"
