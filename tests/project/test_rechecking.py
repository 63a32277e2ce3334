"""After a change to the project only the notes that it touches are checked again, and the results are the same."""

import random

import pytest

from reviewer.disk.cache import Cache
from reviewer.memory.dates import day
from reviewer.project.history import History
from reviewer.project.repository import Repository
from reviewer.stash import verifier
from reviewer.stash.claim_dates import ClaimDates
from reviewer.stash.notes import load_notes
from reviewer.stash.verifier import Verifier
from tests.support.projects import source

FILES = {
    "lib/rows.py": "def load_rows(): ...\nMAX_ROWS = 50\n",
    "lib/cli.py": "parser.add_argument('dry-run')\n",
    "docs/plan.md": "A plan.\n",
    "Makefile": "build:\n\ttrue\n",
    **{f"jobs/{name}.py": source(name) for name in ("sweep", "mailer", "archive")},
}
NOTES = {
    "symbol": "Call `load_rows` first.",
    "value": "`MAX_ROWS` is 50 in `lib/rows.py`.",
    "path": "See `jobs/sweep.py`.",
    "prose": "See `docs/plan.md`.",
    "count": "There are 3 files in `jobs/`.",
    "flag": "Pass `--dry-run` to try it.",
    "planned": "`send_digest` will live in `jobs/digest.py`.",
    "request": "PR #12 is still open.",
    "script": "Run `make build` first.",
    "beside": "`load_rows` is in `lib/rows.py`.",
    "mute": "Lunch is at noon.",
}
WRITES = [
    {"lib/rows.py": "def read_rows(): ...\nMAX_ROWS = 50\n"},
    {"lib/rows.py": "def load_rows(): ...\nMAX_ROWS = 80\n"},
    {"lib/cli.py": "pass\n"},
    {"lib/other.py": "def load_rows(): ...\ndry_run = True\n"},
    {"lib/other.py": "def send_digest(): ...\n"},
    {"lib/other.py": None},
    {"jobs/sweep.py": None, "tasks/sweep.py": source("sweep")},
    {"tasks/sweep.py": None, "tasks/broom.py": source("sweep")},
    {"tasks/broom.py": None},
    {"jobs/digest.py": source("digest")},
    {"jobs/mailer.py": source("post")},
    {"docs/plan.md": None},
    {"Makefile": "rebuild:\n\ttrue\n"},
]


@pytest.fixture
def checked(monkeypatch):
    """The refs of the notes that were checked against the project, and not taken from the cache."""
    refs, cited_by = [], verifier.cited_by
    monkeypatch.setattr(verifier, "cited_by", lambda stash, memory: refs.append(memory.ref) or cited_by(stash, memory))
    return refs


@pytest.fixture
def proved(monkeypatch):
    """The names that were looked for in the project, and not taken from the cache."""
    names, prove = [], Repository._prove

    def recording(repository, asked, proofs):
        names.extend(question.name for question in asked)
        return prove(repository, asked, proofs)

    monkeypatch.setattr(Repository, "_prove", recording)
    return names


@pytest.fixture
def review(project, open_review):
    project.commit("Start", FILES, **NOTES)
    project.commit("Go on")
    return open_review()


def freshness(review):
    review.refresh()
    return Verifier(review.stash).of_current()


def test_a_commit_has_only_the_notes_checked_that_it_touches(project, review, checked):
    freshness(review)
    checked.clear()
    project.commit("Tune", {"jobs/sweep.py": source("sweeper")})
    assert freshness(review)["path"].commits == 1
    assert "path" in checked and not {"symbol", "value", "prose", "count", "planned", "mute"} & set(checked)


def test_an_edit_to_a_note_has_only_its_new_names_proved(project, review, proved):
    project.commit("Drop", {"jobs/sweep.py": None})
    before = freshness(review)["path"]
    proved.clear()
    project.stash.write("path", f"{NOTES['path']}\n\nSee `jobs/mailer.py` too.\n")
    after = freshness(review)["path"]
    assert set(proved) == {"jobs/mailer.py"}
    assert (after.stale, after.holding) == (before.stale, before.holding + 1)


def test_a_commit_has_only_the_names_proved_that_it_touches(project, review, proved):
    project.commit("Note", both="Call `load_rows` first.\n\nThen see `jobs/mailer.py`.")
    project.commit("Go on")
    freshness(review)
    proved.clear()
    project.commit("Rename", {"lib/rows.py": "def read_rows(): ...\nMAX_ROWS = 50\n"})
    assert [stale.name for stale in freshness(review)["both"].stale] == ["load_rows"]
    assert "load_rows" in proved and "jobs/mailer.py" not in proved


def test_a_line_keeps_its_date_across_commits_until_its_file_changes(project, review, monkeypatch):
    def dated():
        review.refresh()
        (note,) = load_notes(review.stash, [review.memory("mute")])
        return [day(ClaimDates(review.stash).of(note, claim).since) for claim in note.claims]

    assert dated() == ["2026-01-02"]
    project.commit("Elsewhere", {"lib/cli.py": "pass\n"})
    with monkeypatch.context() as patch:
        patch.delattr("reviewer.stash.claim_dates.line_dates")
        assert dated() == ["2026-01-02"]
    project.commit("More", mute=f"{NOTES['mute']}\n\nTea is at four.")
    project.commit("Elsewhere again", {"lib/cli.py": "\n"})
    assert dated() == ["2026-01-02", "2026-01-05"]


def test_a_change_to_a_manifest_has_every_note_checked(project, review, checked):
    freshness(review)
    checked.clear()
    project.write({"package.json": "{}"})
    freshness(review)
    assert set(checked) == set(NOTES)


@pytest.mark.parametrize("seed", range(8))
def test_what_is_carried_over_equals_a_check_from_nothing(project, review, monkeypatch, seed):
    chance = random.Random(seed)
    freshness(review)
    for write in chance.sample(WRITES, len(WRITES)):
        project.write({path: text for path, text in write.items() if text or (project.root / path).exists()})
        if chance.random() < 0.5:
            project.commit(chance.choice(["Work", "Work", "Finish it (#12)"]))
        if chance.random() < 0.5:
            ref = chance.choice(sorted(NOTES))
            project.stash.write(ref, f"{project.stash.read(ref)}\n{chance.choice(sorted(NOTES.values()))}\n")
        carried = freshness(review)
        with monkeypatch.context() as patch:
            patch.setattr(review.stash, "cache", Cache(None, "empty"))
            assert carried == Verifier(review.stash).of_current(), write


def test_an_extended_log_equals_the_whole_one(project):
    cache = Cache(None, "test")

    def assert_same():
        head = project.git("rev-parse", "HEAD")
        extended, whole = (History.read(project.root, kept, head, "") for kept in (cache, Cache(None, "empty")))
        assert (extended.commits, extended.changes) == (whole.commits, whole.changes)

    first = project.commit("Start", FILES)
    assert_same()
    project.commit("Nothing")
    project.commit("Move", move={"jobs/sweep.py": "tasks/sweep.py"})
    assert_same()
    assert [commit.subject for commit in History.since(project.root, first).commits] == ["Nothing", "Move"]
    project.git("commit", "--amend", "--message", "Reworded")
    assert_same()
    project.git("checkout", "-b", "side", first)
    project.commit("Aside", {"side.py": "pass\n"})
    assert_same()
    project.git("merge", "--no-edit", "main")
    assert_same()
    assert History.since(project.root, first) is None
