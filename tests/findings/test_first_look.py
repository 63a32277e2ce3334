"""The first scan of a large stash offers something before it has read every note."""

import pytest

from tests.support.stashes import only


@pytest.fixture
def large(stash):
    for number in range(220):
        link = " See [the plan](plan.md)." * (number in (3, 219))
        day = f"2026-0{1 + number // 28}-{1 + number % 28:02}"
        stash.add(f"note-{number}", f"Service{number} belongs to crew{number}.{link}", updated=day)
    return stash


def test_a_scan_that_is_stopped_early_has_the_findings_of_the_newest_notes(large, open_review):
    def stop_at_the_pairs(survey):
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
