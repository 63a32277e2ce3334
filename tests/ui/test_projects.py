import json

import pytest
from click.testing import CliRunner

from reviewer.cli.main import cli
from reviewer.cli.stashes import Stashes
from reviewer.ui.app import ReviewerApp
from reviewer.ui.chooser import Chooser
from tests.support.stashes import Stash
from tests.ui.conftest import Person, settle


@pytest.fixture
def projects(home, monkeypatch, open_review):
    """One with a broken lock and a proposal, and one that has never been opened."""
    monkeypatch.chdir(home)
    ferry, quay = (Stash(home / f".claude/projects/{name}/memory", "") for name in ("ferry", "quay"))
    ferry.add_conflict()
    ferry.add("fare", "Fares are net.")
    quay.add("crane", "The crane is blue.")
    review = open_review(ferry.root)
    review.scan()
    review.lock("fare")
    ferry.add("fare", "Fares are gross.")
    return ferry, quay


async def test_the_start_screen_says_what_waits_in_each_stash_and_writes_to_no_new_one(projects):
    async with (chooser := Chooser(Stashes({}))).run_test() as pilot:
        while chooser.screen.background.unfinished:
            await pilot.pause(0.02)
        await settle(pilot)
        rows = [" ".join(strip.text.split()) for strip in chooser.screen._compositor.render_strips()]
        for text in ("ferry 1 broken lock 1 proposal", "quay not opened yet", "3 The demo"):
            assert any(text in row for row in rows), rows
        await pilot.press("2")
    assert chooser.return_value == projects[1].root and not (projects[1].root / ".reviewer").exists()


async def test_opening_catches_up_and_two_keys_switch(projects, open_review):
    ferry, quay = projects
    quay.add_conflict()
    app = ReviewerApp(open_review(quay.root, background=True), at_start="catch up", stashes=Stashes({}))
    async with app.run_test() as pilot:
        person = Person(pilot)
        await person.until(lambda: "Press 2 to decide 1 proposal." in person.sees)
        await person.press("0", "enter", wait=False)
    assert app.return_value == ferry.root


def test_a_stash_that_was_opened_by_name_is_listed_until_it_is_forgotten(stash, home, monkeypatch):
    monkeypatch.chdir(home)
    Stashes({}).remember(stash.root)
    assert [listed.path for listed in Stashes({}).all()] == [stash.root]
    Stashes({}).forget(stash.root)
    assert not Stashes({}).all()


def test_check_all_covers_every_stash_even_past_one_that_cannot_be_opened(projects, home):
    ferry, quay = projects
    damaged = Stash(home / ".claude/projects/damaged/memory", "")
    damaged.add("a", "Fact.")
    (damaged.root / ".reviewer/ledger.sqlite").mkdir(parents=True)
    result = CliRunner().invoke(cli, ["check", "--all", "--json"], catch_exceptions=False)
    report = json.loads(result.stdout)
    assert result.exit_code == 1 and [checked["ok"] for checked in report["stashes"]] == [False, False, True]
    assert ("broken_seal", str(ferry.root)) in {(finding["kind"], finding["stash"]) for finding in report["findings"]}
    assert CliRunner().invoke(cli, ["check", "--all", "--stash", str(quay.root)]).exit_code == 2
