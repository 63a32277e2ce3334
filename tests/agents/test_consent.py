"""No agent starts unasked, and nothing in a project or a stash can ask for the person."""

import json
import os
import shutil

import pytest
from click.testing import CliRunner

from reviewer import Review, Settings
from reviewer.cli.config import consent_folder, load_config
from reviewer.cli.main import cli
from reviewer.errors import NeedsConfirmation, Refused
from reviewer.settings import AgentSettings
from tests.support.projects import Project

ANSWERS = "print(json.dumps([WRONG, HOLDS]))"
AUDIT = ("audit", "--agent", "mine")


def opened(project):
    return Review(project.stash.root, load_config(project.stash.root).settings)


def test_the_first_audit_asks_and_later_ones_do_not(shop, stand_in, in_shop, tmp_path):
    stand_in(ANSWERS)
    refusal = in_shop(*AUDIT, status=1).stderr
    assert f"the notes and the code of {shop.root}" in refusal and "--yes" in refusal
    assert not (tmp_path / "started").exists()
    assert in_shop(*AUDIT, "--yes").data["read"] == 2
    assert in_shop(*AUDIT).data["left"] == 0


def test_a_no_starts_nothing_and_is_not_kept(shop, stand_in, tmp_path):
    stand_in(ANSWERS)
    with opened(shop) as review:
        with pytest.raises(Refused, match="nothing was sent"):
            review.audit.reader(agent="mine", confirm=lambda question: False)
        with pytest.raises(NeedsConfirmation):
            review.audit.reader(agent="mine")
    assert not (tmp_path / "started").exists()


def test_the_app_can_ask_first_and_start_later(shop, stand_in, tmp_path):
    stand_in(ANSWERS)
    with opened(shop) as review:
        assert "only its own flags keep it from writing" in review.agents.question("mine")
        review.agents.consent("mine")
        assert review.agents.question("mine") is None and not (tmp_path / "started").exists()
        assert [status.name for status in review.agents.available() if status.consented] == ["mine"]
        assert review.audit.run(review.audit.reader(agent="mine")).read == 2


def test_another_command_or_project_is_asked_about_again(shop, stand_in, in_shop, tmp_path):
    stand_in(ANSWERS)
    in_shop(*AUDIT, "--yes")
    with opened(Project(tmp_path / "other")) as review:
        assert review.agents.question("mine")
    stand_in(ANSWERS, arguments=["--provider", "elsewhere"])
    assert "--provider elsewhere" in in_shop(*AUDIT, status=1).stderr


def test_a_consent_is_listed_and_can_be_withdrawn(shop, stand_in, in_shop):
    stand_in(ANSWERS)
    in_shop(*AUDIT, "--yes")
    (consent_folder() / "damaged.json").write_text("[1")
    assert [(consent["agent"], consent["project"]) for consent in in_shop("consents").data] == [
        ("mine", str(shop.root))
    ]
    assert CliRunner().invoke(cli, ["consents", "--withdraw", "mine"]).output == "Withdrew 1 consent to mine.\n"
    in_shop(*AUDIT, status=1)


def test_no_other_command_starts_an_agent_that_has_consent(stand_in, shop, in_shop, tmp_path):
    stand_in(ANSWERS)
    with opened(shop) as review:
        review.agents.consent("mine")
    for words in (["scan"], ["check"], ["claims"], ["audit", "--next", "1"], ["audit"], ["doctor"]):
        CliRunner().invoke(cli, [*words, "--stash", str(shop.stash.root)], catch_exceptions=False)
    assert not (tmp_path / "started").exists()


@pytest.mark.parametrize("place", ["config.toml", ".claude/memory/.reviewer/config.toml"])
@pytest.mark.parametrize("through_a_link", [False, True])
def test_a_config_file_in_the_project_names_no_command(
    shop, stand_in, in_shop, home, tmp_path, monkeypatch, place, through_a_link
):
    stand_in(ANSWERS)
    in_shop("list")
    shutil.move(home / "config.toml", shop.root / place)
    if through_a_link:
        (home / "config.toml").symlink_to(shop.root / place)
    else:
        monkeypatch.setenv("REVIEWER_CONFIG", str(shop.root / place))
    assert "may not set up an agent" in in_shop(*AUDIT, "--yes", status=2).stderr
    assert not (tmp_path / "started").exists()


def test_a_config_file_does_not_leave_the_project_by_naming_another(shop, stand_in, in_shop, home, monkeypatch):
    stand_in(ANSWERS)
    shop.write({"config.toml": f"project = {json.dumps(str(home))}\n" + (home / "config.toml").read_text()})
    monkeypatch.setenv("REVIEWER_CONFIG", str(shop.root / "config.toml"))
    assert "may not set up an agent" in in_shop(*AUDIT, "--yes", status=2).stderr


def test_a_home_that_is_a_repository_still_holds_the_persons_own_files(stand_in, home):
    stand_in(ANSWERS)
    with opened(Project(home)) as review:
        review.agents.consent("mine")
        assert review.agents.question("mine") is None


def test_a_consent_that_lies_in_the_project_counts_for_nothing(shop, stand_in, in_shop, monkeypatch):
    stand_in(ANSWERS)
    in_shop(*AUDIT, "--yes")
    shutil.copytree(consent_folder(), shop.root / "consents")
    monkeypatch.setattr("reviewer.cli.config.consent_folder", lambda: shop.root / "consents")
    assert "Allow that for this project?" in in_shop(*AUDIT, status=1).stderr


def test_a_program_is_not_looked_for_in_the_project(shop, in_shop, home, monkeypatch):
    shop.write({"claude": "#!/bin/sh\n"})
    (shop.root / "claude").chmod(0o755)
    monkeypatch.chdir(shop.root)
    monkeypatch.setenv("PATH", os.pathsep.join([".", ""]))
    assert "is not installed" in in_shop("audit", "--agent", "claude", "--yes", status=1).stderr
    (home / "config.toml").write_text('[agents.mine]\ncommand = ["./claude"]\n')
    assert "its full path" in in_shop(*AUDIT, "--yes", status=2).stderr


def test_a_program_without_a_consent_folder_is_asked_every_time(shop):
    with Review(shop.stash.root, Settings(agents={"mine": AgentSettings(["git"])})) as review:
        review.agents.consent("mine")
        assert review.agents.question("mine")


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ('command = "my-agent -p"', "`agents.mine.command` must be a list of words"),
        ('command = ["git"]\ntimeout_seconds = "long"', "`agents.mine.timeout_seconds` must be a number"),
        ('command = ["git"]\nconsent = true', "`agents.mine` must be a table of command"),
        ("command = []", "`agents.mine` needs a `command`"),
    ],
)
def test_a_bad_agent_in_the_config_is_named(in_shop, home, table, message):
    (home / "config.toml").write_text(f"[agents.mine]\n{table}\n")
    assert message in in_shop(*AUDIT, "--yes", status=2).stderr


def test_a_stash_adds_its_agents_to_the_others(shop, home):
    place = json.dumps(str(shop.stash.root))
    (home / "config.toml").write_text(f'agents.one.command = ["a"]\n[stash.{place}.agents.two]\ncommand = ["b"]\n')
    assert list(load_config(shop.stash.root).settings.agents) == ["one", "two"]
