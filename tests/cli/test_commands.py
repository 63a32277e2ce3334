import json
import sys

import pytest
from click.testing import CliRunner

from reviewer.cli.main import cli
from tests.checks.test_claims_compared import FILLER
from tests.support.stashes import note, only

HOSTILE = "[/] [@click=app.quit]x[/] \x1b[31m\x1b]0;title\x07 \x9b 한글"


def test_the_json_has_the_promised_keys(stash, run):
    stash.add_conflict()
    listed = run("list").data[0]
    assert listed.items() >= {"ref": "new", "path": "memories/new.md", "state": "active", "hot": False}.items()
    assert listed.keys() >= {"description", "contradicted_by", "superseded_by", "problems"}
    counts = run("scan", "--judge", "builtin").data
    assert [
        counts[key] for key in ("memories", "pairs_judged", "model_calls", "judged_no_action", "failed", "proposals")
    ] == [2, 1, 0, 0, 0, 1]
    proposal = only(run("proposals").data)
    assert (
        proposal.items()
        >= {"kind": "supersede", "relation": "conflict", "refs": ["old", "new"], "retires": ["old"]}.items()
    )
    assert (proposal["successor"], proposal["judge"], proposal["warnings"], len(proposal["evidence"])) == (
        "new",
        "builtin",
        [],
        2,
    )
    assert "+beliefState: superseded\n" in proposal["diff"]
    assert run("accept", proposal["id"]).data.items() >= {"operation": 1, "changed": ["memories/old.md"]}.items()
    shown = run("show", "memory:old").data
    assert (shown["chain"], shown["body"]) == (["old", "new"], "The staging database listens on port 5433.\n")
    assert [event["kind"] for event in run("log", "old").data] == ["accept", "first seen"]
    assert [memory["ref"] for memory in run("list", "--as-of", "2026-02-01").data] == ["old"]


def test_ask_reads_a_question_a_line(stash, run):
    stash.add_conflict()
    replies = map(json.loads, run("ask", "-", input="Which staging port?\n\nWhat of cats?\n").stdout.splitlines())
    assert [(reply["view"], len(reply["rows"])) for reply in replies] == [
        ("neutral", 2),
        ("neutral", 0),
        ("neutral", 0),
    ]


def test_accept_all_takes_a_kind_and_says_what_it_left(sample, run):
    run("scan", "--judge", "builtin")
    assert len(run("accept", "--all", "--kind", "retire").data["changed"]) == 2  # the reworded one is unsure
    assert "This is a guess" in run("accept", "--all").stderr
    left = only(
        [
            proposal
            for proposal in run("proposals").data
            if proposal["relation"] == "conflict" and not proposal["successor"]
        ]
    )
    run("accept", left["id"], status=1)
    assert run("accept", left["id"], "--winner", "team/review-rules").data["changed"] == [
        "memories/team/review-approvals.md"
    ]


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        (["lock", "olf"], 1, "no one memory has this ref"),
        (["contradict", "hot"], 1, "--force"),
        (["supersede", "old", "--by", "old"], 1, "itself"),
        (["accept", "ffffffff"], 1, "no one proposal"),
        (["undo"], 1, "nothing to undo"),
        (["purge", "old"], 1, "Nothing was purged"),
        (["revert", "old"], 1, "no unseen change"),
        (["supersede", "old"], 2, "--by"),
        (["accept"], 2, "--all"),
        (["list", "--as-of", "01/02/2026"], 2, "day/month"),
        (["scan", "--host", "http://bad host"], 2, "not an address"),
    ],
)
def test_a_refusal_exits_1_and_bad_usage_2_with_a_message_and_no_change(stash, run, words, status, message):
    stash.add_conflict()
    stash.add("hot", "Fact.", hot=True)
    before, result = stash.snapshot(), run(*words, status=status)
    assert (message in result.stderr, result.stdout, stash.snapshot()) == (True, "", before)


def test_no_command_prints_a_raw_control_character(stash, run):
    name = HOSTILE.replace("/", "_") if sys.platform != "win32" else "plain"
    stash.add(name, f"The port is 1. {HOSTILE}", "2026-01-01", description=HOSTILE, beliefState=None)
    stash.add("odd", "x", state=f'"{HOSTILE}"')
    run("list")
    stash.add("rival", f"The port is 2. {HOSTILE}", "2026-02-01", description=HOSTILE)
    commands = [["scan", "--judge", "builtin"], ["list"], ["show", name], ["proposals", "--diff"], ["changes"],
                ["ask", "port"], ["lock", name], ["log", name], ["check"], ["show", HOSTILE]]  # fmt: skip
    for as_json in (False, True):
        said = "".join(
            run(*words, as_json=as_json, status=int(words == ["check"] or HOSTILE in words)).output
            for words in commands
        )
        assert not set(said) & set("\x1b\x07\x9b") and "[@click=app.quit]x[/]" in said


def test_a_file_name_that_is_not_utf8_is_listed_with_its_cause(stash, run):
    stash.add("fine", "Fact.")
    try:
        stash.add("caf\udce9", "Fact.")
    except (OSError, UnicodeError):
        pytest.skip("this file system takes only valid names")
    assert [memory["problems"] for memory in run("list").data] == [
        ["Its name is not valid UTF-8. Rename the file."],
        [],
    ]
    assert run("scan", "--judge", "builtin").data["memories"] == 2


def editor(monkeypatch, tmp_path, code):
    (tmp_path / "editor.py").write_text(f"import pathlib, sys\ncopy = pathlib.Path(sys.argv[1])\n{code}")
    monkeypatch.setenv("EDITOR", f'"{sys.executable}" "{tmp_path / "editor.py"}"')


def test_edit_is_one_operation(stash, run, monkeypatch, tmp_path):
    stash.add("a", "Before.")
    editor(monkeypatch, tmp_path, "copy.write_bytes(copy.read_bytes().replace(b'Before', b'After'))")
    run("edit", "a")
    assert stash.read("a") == note("After.")
    run("undo")
    assert (stash.read("a"), list(stash.root.rglob("unsaved-*"))) == (note("Before."), [])


def test_an_edit_that_loses_a_race_with_the_agent_is_kept_beside_it(stash, run, monkeypatch, tmp_path):
    stash.add("a", "Before.")
    editor(monkeypatch, tmp_path, f"copy.write_text('Mine.'); open({str(stash.path('a'))!r}, 'w').write('The agent.')")
    message = run("edit", "a", status=1).stderr
    kept = only(list(stash.root.rglob("unsaved-*")))
    assert (stash.read("a"), kept.read_text(), str(kept) in message) == ("The agent.", "Mine.", True)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("judge = 'best'", "`judge` must be one of auto"),
        ("modle = 'x'", "`modle`"),
        ("context_tokens = '8k'", "a number"),
        ("[policy]\ndefault = 'oldest'", "newest, evidence"),
        ("[policy.for]\n'deploy' = 'ask'", "tag:NAME"),
        ("[stash.'/x']\nstates = 1", 'stash."/x".states'),
        ("host = ", "Correct the file"),
    ],
)
def test_a_bad_config_value_names_the_file_the_key_and_what_is_allowed(run, home, text, message):
    (home / "config.toml").write_text(text)
    said = run("list", status=2).stderr
    assert "config.toml" in said and message in said


def test_the_config_sets_a_policy_for_one_stash(stash, run, home):
    stash.add_conflict()
    (home / "config.toml").write_text(f"akm = ''\njudge = 'builtin'\n[stash.'{stash.root}'.policy]\ndefault = 'ask'\n")
    run("scan")
    assert only(run("proposals").data)["retires"] == []


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        (["--version"], 0, "0.1.0"),
        (["--help"], 0, "Proposals:"),
        (["list"], 2, "--stash DIR"),
        (["lsit"], 2, "No such command"),
        (["demo"], 1, "needs a terminal"),
        (["--json", "list"], 2, "after the command"),
        (["./absent"], 2, "does not exist"),
    ],
)
def test_the_bare_command(words, status, message):
    result = CliRunner().invoke(cli, words)
    assert result.exit_code == status and message in result.output


def test_an_unexpected_fault_is_one_line(run, monkeypatch):
    monkeypatch.delenv("REVIEWER_DEBUG")
    monkeypatch.setattr("reviewer.review.Review.memories", lambda *_: 1 / 0)
    assert run("list", status=1).stderr.startswith("reviewer: an unexpected fault (ZeroDivisionError")


def test_the_shell_completes_commands():
    asked = {"_REVIEWER_COMPLETE": "bash_complete", "COMP_WORDS": "reviewer cont", "COMP_CWORD": "1"}
    assert CliRunner().invoke(cli, [], env=asked, prog_name="reviewer").output.strip() == "plain,contradict"


def test_a_listing_follows_an_edit_that_leaves_its_proposal_standing(stash, run):
    stash.add("old", "The staging database listens on port 5433.\nAna set it up.", "2026-01-01")
    stash.add("new", "The staging database listens on port 6432.", "2026-06-01")
    run("scan", "--judge", "builtin")
    first = only(run("proposals").data)
    assert run("proposals").data == [first]
    stash.write("old", stash.read("old").replace("Ana", "Rui"))
    assert "Ana" in first["diff"] and "Rui" in only(run("proposals").data)["diff"]


def test_the_text_says_mark_as_the_app_does_and_the_json_keeps_its_kind(stash, run):
    top, update = "The cache is shared by all kiosks.", 'My line "the cache is shared by all kiosks" was wrong.'
    stash.add("cache", f"# Cache\n\n{top}\n\n{FILLER}\n\n# Update\n\n{update}")
    run("scan", "--judge", "builtin")
    assert {proposal["kind"] for proposal in run("proposals").data} == {"revise"}
    text = run("proposals", as_json=False).stdout
    assert "  mark 1 claim in cache  [" in text
