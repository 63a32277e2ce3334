import random
import re
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reviewer.errors import ReviewerError
from reviewer.ledger import deltas, versions
from reviewer.ledger.database import Ledger, LedgerError
from reviewer.memory.digests import digest_of
from tests.released.conftest import released  # noqa: F401

PIECES = st.sampled_from([b"\n", b".", b"\r\n", b"\0", b"ok", b"The port is 5432", b"- reran the flaky suite\n"])
CONTENTS = st.lists(PIECES | st.binary(max_size=20), max_size=30).map(b"".join)


@given(CONTENTS, CONTENTS)
def test_a_delta_gives_back_the_exact_bytes(base, data):
    assert deltas.apply(base, deltas.between(base, data)) == data


@pytest.mark.parametrize("place", ["end", "anywhere"])
def test_the_ledger_stays_under_ten_times_a_note_that_grows_line_by_line(stash, open_review, place):
    chance, lines, written = random.Random(0), [], []
    review = open_review()
    review.stash.ledger.rows("PRAGMA synchronous = OFF")
    for _ in range(300):
        row = len(lines) if place == "end" else chance.randint(0, len(lines))
        lines.insert(row, f"- {chance.randbytes(100).hex()}\n")
        written.append("".join(lines).encode())
        stash.write("log", written[-1])
        review.refresh(["memories/log.md"])
    ledger = review.stash.ledger
    assert ledger.path.stat().st_size < 10 * len(written[-1])
    assert [ledger.blob(version.digest) for version in versions.of_ref(ledger, "log")] == written


def test_a_damaged_version_is_named_and_later_ones_do_not_build_on_it(tmp_path):
    ledger, first = Ledger(tmp_path, False), b"A line that is long enough to copy.\n" * 9
    ledger.store([(first, None)])
    ledger.rows("UPDATE blobs SET content = x'00'")
    ledger.store([(first + b"More.", digest_of(first))])
    assert ledger.blob(digest_of(first + b"More.")) == first + b"More."
    with pytest.raises(LedgerError, match="damaged"):
        ledger.blob(digest_of(first))


@pytest.mark.parametrize("read_only", [False, True])
@pytest.mark.parametrize("state", ["akm/.akm/reviewer", "claude/.reviewer"])
def test_format_1_is_migrated_with_every_row_and_every_byte(released, state, read_only):  # noqa: F811
    with closing(sqlite3.connect(released / state / "ledger.sqlite")) as old:
        assert old.execute("PRAGMA user_version").fetchone() == (1,)
        names = [name for (name,) in old.execute("SELECT name FROM sqlite_master WHERE type = 'table'")]
        tables = {name: old.execute(f"SELECT * FROM {name}").fetchall() for name in names}
    ledger, contents = Ledger(released / state, read_only), dict(tables.pop("blobs"))
    assert contents and {digest: ledger.blob(digest) for digest in contents} == contents
    for name, rows in tables.items():
        width = len(rows[0]) if rows else None  # a later format may add columns
        assert [row[:width] for row in ledger.rows(f"SELECT * FROM {name}")] == rows


def test_the_script_in_the_manual_prints_every_version(stash, open_review):
    texts = ["The first line is long enough to be copied.\n" * 3 + "More.\n" * count for count in range(5)]
    for text in texts:
        stash.write("a", text)
        ledger = open_review().stash.ledger
    manual = (Path(__file__).parents[2] / "docs/ledger.md").read_text(encoding="utf-8")
    script = re.search(r"```python\n(.*?)```", manual, re.S)[1]
    assert ledger.value("SELECT count(base) FROM blobs") == 4
    assert subprocess.check_output([sys.executable, "-c", script, ledger.path, "a"]).decode() == "".join(texts)


def test_an_sqlite_that_is_too_old_is_named(open_review, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 31, 1))
    with pytest.raises(ReviewerError, match="needs 3.35.0"):
        open_review()
