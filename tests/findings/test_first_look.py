"""The first scan of a large stash offers something before it has read every note."""

import psutil
import pytest

from tests.support.projects import source
from tests.support.stashes import only


@pytest.fixture
def large(stash):
    for number in range(220):
        link = " See [the plan](plan.md)." * (number in (3, 219))
        day = f"2026-0{1 + number // 28}-{1 + number % 28:02}"
        stash.add(f"note-{number}", f"Service{number} belongs to crew{number}.{link}", updated=day)
    return stash


def test_a_scan_that_is_stopped_early_has_the_findings_of_the_newest_notes(large, open_review):
    def stop_at_the_pairs(context):
        raise KeyboardInterrupt

    with pytest.MonkeyPatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr("reviewer.scan.run.CHECKS", [stop_at_the_pairs])
        open_review().scan()
    assert list(only(open_review().proposals()).refs) == ["note-219"]


def test_the_whole_scan_puts_the_whole_finding_in_place_of_the_early_one(large, open_review):
    review = open_review()
    review.scan()
    links = [each for each in review.proposals() if each.detector == "dead-link"]
    assert sorted(only(links).refs) == ["note-219", "note-3"]


class TestBesideAProject:
    @pytest.fixture
    def stash(self, project):
        project.commit("Add the pool", {"app/pool.py": source("pool")}, pool="The pool is set up in `app/pool.py`.")
        project.commit("Name it for its job", move={"app/pool.py": "app/connections.py"})
        return project.stash

    @pytest.fixture(autouse=True)
    def two_cores(self, monkeypatch):
        monkeypatch.setattr("os.cpu_count", lambda: 2)

    def moves(self, review):
        return [list(proposal.refs) for proposal in review.proposals() if proposal.detector == "moved-name"]

    def test_the_log_that_was_read_in_advance_is_not_read_again(self, open_review, monkeypatch):
        review = open_review()
        review.findings.prepare_first_scan()
        monkeypatch.setattr("reviewer.project.history._LOG", ("no-such-command",))
        review.scan()
        assert self.moves(review) == [["pool"]]

    def test_a_second_process_proves_the_citations(self, large, scanned, monkeypatch):
        monkeypatch.delattr("reviewer.project.repository.Repository.prove")  # in this process alone
        review = scanned()
        assert self.moves(review) == [["pool"]]
        assert review.findings.catch_up() is None

    @pytest.mark.parametrize("python", ["no-such-program", "git"], ids=["cannot start", "fails"])
    def test_the_scan_proves_them_itself_if_that_process_does_not(self, large, scanned, monkeypatch, python):
        monkeypatch.setattr("sys.executable", python)
        assert self.moves(scanned()) == [["pool"]]

    def test_a_scan_that_is_stopped_leaves_no_process(self, large, open_review, monkeypatch):
        started, earlier = [], psutil.Process().children()

        def stop(context):
            started.extend(child for child in psutil.Process().children() if child not in earlier)
            raise KeyboardInterrupt

        monkeypatch.setattr("reviewer.scan.run.CHECKS", [stop])
        with pytest.raises(KeyboardInterrupt):
            open_review().scan()
        assert not only(started).is_running()
