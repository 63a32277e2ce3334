"""Ledgers from before verdicts were stored take them, and keep all that they had."""

import json
import sqlite3
from contextlib import closing

import pytest

from reviewer.ledger import schema
from tests.released.conftest import call, released  # noqa: F401


@pytest.mark.parametrize(("stash", "state"), [("akm", ".akm/reviewer"), ("shop/.claude/memory", ".reviewer")])
def test_a_released_ledger_takes_verdicts(released, call, stash, state):  # noqa: F811
    def read(query):
        with closing(sqlite3.connect(released / stash / state / "ledger.sqlite")) as ledger:
            return ledger.execute(query).fetchall()

    assert read("PRAGMA user_version")[0][0] < 4
    operations = read("SELECT * FROM operations")
    claim = call("audit", "--next", "1", stash=stash)["notes"][0]["claims"][0]
    (released / "verdicts.json").write_text(json.dumps([{"id": claim["id"], "verdict": "record"}]))
    assert call("submit", str(released / "verdicts.json"), stash=stash) == {"taken": 1, "refused": []}
    assert [found["id"] for found in call("claims", "--verdict", "record", stash=stash)] == [claim["id"]]
    assert (read("PRAGMA user_version"), read("SELECT * FROM operations")) == ([(len(schema.MIGRATIONS),)], operations)
