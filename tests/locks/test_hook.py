"""`reviewer hook`, on events of the shapes that Claude Code documents."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

from reviewer.cli.main import cli
from reviewer.ledger.claim_locks import is_lost, lock_for, missing_from
from reviewer.locks.skim import skim
from reviewer.markdown.claims import flat, split_claims
from tests.locks.conftest import LOG, PORT, RULE
from tests.support.stashes import Stash, only


def event(file, name="PreToolUse", **call):
    tool = "Write" if "content" in call else "MultiEdit" if "edits" in call else "Edit"
    common = {"session_id": "s1", "transcript_path": "t.jsonl", "cwd": str(file.parent), "tool_use_id": "t1"}
    call = {"file_path": str(file), **call}
    return json.dumps(common | {"hook_event_name": name, "tool_name": tool, "tool_input": call})


def answer(text):
    result = CliRunner().invoke(cli, ["hook"], input=text)
    assert result.exit_code == 0
    return json.loads(result.stdout)["hookSpecificOutput"] if result.stdout else None


def edit(old, new, **more):
    return {"old_string": old, "new_string": new, **more}


@pytest.mark.parametrize(
    ("ref", "call"),
    [
        ("rule", {"content": "Fares are rounded up.\n"}),
        ("rule", edit("half-to-even", "up")),
        ("rule", edit("hot", "background")),
        ("rule", edit("asserted", "archived")),
        ("log", edit("5433", "6432")),
        ("log", edit("- The staging", "- Never assume: The staging")),
        ("log", edit("# Staging", "```")),
        ("log", edit("e", "E", replace_all=True)),
        ("log", {"edits": [edit("night", "week"), edit(f"- {PORT}\n", "")]}),
    ],
)
def test_a_change_to_sealed_text_is_denied_with_what_and_when_and_is_listed(stash, sealed, ref, call):
    before = stash.snapshot()
    reply = answer(event(stash.path(ref), **call))
    assert (reply["hookEventName"], reply["permissionDecision"]) == ("PreToolUse", "deny")
    assert all(text in reply["permissionDecisionReason"] for text in ("2026-12-01", RULE if ref == "rule" else PORT))
    change = only(sealed.history.changes())
    assert (change.ref, change.stopped, stash.snapshot()) == (ref, "denied", before)


@pytest.mark.parametrize(
    ("ref", "call"),
    [
        ("log", edit("night", "week")),
        ("log", {"content": f"{LOG}- More.\n".replace("\n", "\r\n")}),
        ("log", edit("listens on", "listens\n  on")),
        ("log", edit("5433.", "5433. It is small.")),
        ("log", edit("not in the file", "x")),
        ("rule", edit("name: rule", "name: 'rule'\nmodified: 2026-12-02")),
        ("new", {"content": "Anything.\n"}),
        ("../elsewhere", {"content": "Anything.\n"}),
    ],
)
def test_it_abstains_on_any_other_write(stash, sealed, ref, call):
    assert (answer(event(stash.path(ref), **call)), sealed.history.changes()) == (None, [])


def test_a_denied_correction_can_be_taken_and_a_write_that_mends_a_seal_is_let_through(stash, sealed, run):
    answer(event(stash.path("log"), **edit("5433", "6432")))
    record = only(run("changes").data)
    assert (record["stopped"], "+- The staging database listens on port 6432." in record["diff"]) == ("denied", True)
    run("changes", "log", "--take")
    assert (stash.read("log"), run("changes").data) == (LOG.replace("5433", "6432"), [])
    text = stash.read("rule")
    stash.write("rule", "Broken by a shell.\n")
    assert answer(event(stash.path("rule"), content=text)) is None


def test_the_stash_is_found_from_the_file_in_any_layout_encoding_or_link(tmp_path, open_review):
    akm = Stash(tmp_path / "akm")
    akm.write("team/café", "\ufeffWe say “tea” at 4.\r\n".encode("utf-16-le"))
    open_review(akm.root).lock_claim("team/café", 1)
    (tmp_path / "link").symlink_to(akm.folder)
    assert answer(event(tmp_path / "link/team/café.md", **edit('"tea" at 4', "tea at 5")))


def test_the_agent_is_told_when_its_new_text_disputes_a_sealed_claim(stash, sealed):
    def told(ref, **call):
        return (answer(event(stash.path(ref), "PostToolUse", **call)) or {}).get("additionalContext", "")

    assert PORT in told("new", content="---\nname: new\n---\nThe staging database listens on port 6432.\n")
    stash.write("new", "Intro.\n\nFares are not rounded half-to-even.\n")
    assert all(text in told("new", **edit("are", "are not")) for text in (RULE, "in rule on 2026-12-01"))
    retired = "---\nbeliefState: archived\n---\nThe staging database listens on port 1.\n"
    apart = (retired, retired.replace("beliefState", "scope_user"))
    for harmless in (PORT, *apart, "The mail relay listens on port 25.", "It is reset each week.", "Unrelated."):
        stash.write("new", harmless)
        assert told("new", content=harmless) == ""


@pytest.mark.parametrize("text", ["", "[]", "{", '{"hook_event_name": "PreToolUse", "tool_name": "Edit"}'])
def test_a_faulty_event_lets_the_call_through(text):
    assert answer(text) is None


def test_a_damaged_ledger_lets_the_call_through_and_is_left_alone(stash, sealed):
    (ledger := stash.root / ".reviewer/ledger.sqlite").write_bytes(b"junk" * 100)
    assert (answer(event(stash.path("rule"), content="x")), ledger.read_bytes()) == (None, b"junk" * 100)


def test_the_common_answers_load_no_parser_and_stray_arguments_block_nothing(stash, sealed):
    code = "import sys; from reviewer.__main__ import main; main(); print(*sys.modules, file=sys.stderr)"
    events = [
        event(stash.path("rule"), content="x"),
        event(stash.path("log"), **edit("5433", "1")),
        event(stash.path("log"), content=f"{LOG}- More.\n"),
        event(stash.path("new"), "PostToolUse", content="Unrelated."),
    ]
    for text in events:
        words, project = [sys.executable, "-c", code, "hook", "--typo"], Path(__file__).parents[2]
        done = subprocess.run(words, input=text, capture_output=True, text=True, check=True, cwd=project)
        assert not {"click", "yaml", "markdown_it", "reviewer.compare"} & set(done.stderr.split())


def test_a_dispute_is_found_without_a_markdown_parser(stash, sealed):
    code = "import sys; from reviewer.__main__ import main; main(); print(*sys.modules, file=sys.stderr)"
    text = event(stash.path("new"), "PostToolUse", content=f"## Ports\n\n- {PORT.replace('5433', '1')}\n")
    words, project = [sys.executable, "-c", code, "hook"], Path(__file__).parents[2]
    done = subprocess.run(words, input=text, capture_output=True, text=True, check=True, cwd=project)
    assert PORT in done.stdout
    assert not {"yaml", "markdown_it", "hashlib"} & set(done.stderr.split())


@pytest.mark.parametrize(
    "body",
    [
        "# Ports\n\nOne is used. Two, e.g. the\nrelay's, is not.\n## Mail\nIt is slow.",
        "- [x] Moved the relay.\n- [ ] Move the queue,\n  then the cache.\n  1. First `a. b`.\n\n> Quoted. Twice.",
        "Before.\n````md\n```\n- Port 1 is used.\n```\n````\nAfter.\n~~~\nCode.\n~~~",
        "**Why:** it broke.\n**How to apply:** wait.\n\nOwner: Ada\nTeam: mail",
    ],
)
def test_a_skim_reads_the_sentences_that_the_parser_does(body):
    parsed = [claim for claim in split_claims(body) if claim.kind == "sentence"]
    skimmed = skim(f"---\nname: ports\n---\n{body}")
    assert [(claim.text, claim.heading, claim.box) for claim in skimmed] == [
        (flat(claim.text), claim.heading, claim.box) for claim in parsed
    ]


LINES = st.sampled_from(
    ["", "", "- Other.", "more words", "  indented", "# Head", "```", "~~~", "> Quote", "| a | b |", "|---|---|", "==="]
)
HOLDERS = st.sampled_from(["{}", "- {}", "- First. {} Last.", "  {}", "1. {}", "- See e.g. {}", "- {}5", "# {}"])


@given(HOLDERS, HOLDERS, st.sampled_from(["Port 1 is used.", "Port 1"]), *[st.lists(LINES, max_size=2)] * 4)
def test_the_quick_reading_agrees_with_the_parser(holder, holder_now, claim, above, below, above_now, below_now):
    line = holder.format(claim)
    edits = [[*above_now, *above, line, *below], [*above, line, *below_now], [*above_now, line, *below]]
    for lines in (*edits, [*above, holder_now.format(claim), *below]):
        old, new = "\n".join([*above, line, *below]), "\n".join(lines)
        for found in split_claims(old):
            lock = lock_for(found, old, "", 0)
            if lock.text == claim and not missing_from(old, [lock]):
                assert is_lost(lock, old, new) == bool(missing_from(new, [lock])), (old, new)
