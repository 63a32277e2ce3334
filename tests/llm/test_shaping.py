"""A draft keeps the Markdown of what it replaces, and holds no value of its own."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reviewer.llm.selection import connect
from reviewer.llm.shaping import LostLink, plain_lines, shaped_like
from reviewer.llm.writer import UnfaithfulDraft, Writer
from reviewer.markdown.claims import split_claims
from tests.support.ollama_stub import data_of


@pytest.mark.parametrize(
    ("old", "draft", "shaped"),
    [
        ("7. Rotate the keys, as we found out", "1. Rotate the keys", "7. Rotate the keys"),
        ("  * [ ] Drain the broker some day", "- Drain the broker", "  * [ ] Drain the broker"),
        ("> Mail is signed, we think", "- Mail is signed", "> Mail is signed"),
        ("- **Mail:** it is signed, we think", "It is signed", "- **Mail:** It is signed"),
        ("- **Mail**: it is signed, we think", "Mail: signed", "- **Mail**: signed"),
        ("3. Tag it now\n4. We waited\n5. Push it now", "Tag it\nPush it", "3. Tag it\n5. Push it"),
        ("- Keys go stale\n  - Ops rotates them", "* Keys stale\n* Ops rotates", "- Keys stale\n  - Ops rotates"),
        ("- [Tides](sea/tides.md) — the tables", "- [Tides](tides.md) — tables", "- [Tides](sea/tides.md) — tables"),
        ("See [the runbook](ops.md) for it", "See the runbook", "See [the runbook](ops.md)"),
        ("See [[cost-rules]] for all that", "See cost-rules.", "See [[cost-rules]]."),
        ("Tag it, and then push it.", "- Tag it\n- Push it", "- Tag it\n- Push it"),
    ],
)
def test_a_draft_takes_its_bullets_labels_and_links_from_the_original(old, draft, shaped):
    assert shaped_like(old, draft) == shaped


def test_a_link_that_cannot_be_put_back_spoils_the_draft():
    with pytest.raises(LostLink, match=r"ops\.md"):
        shaped_like("Drain first, as [the runbook](ops.md) says.", "Drain first.")


@given(st.text("ab-# \n\r\x0b\x85\u2028\0>|`", max_size=30))
def test_no_line_break_or_control_character_breaks_the_splitting_of_claims(text):
    assert not set(plain_lines(text)) & set("\r\x0b\x85\u2028\0")
    assert all(claim.text == text[claim.start : claim.end] for claim in split_claims(text))


@pytest.fixture
def writer(stash, ollama, open_review):
    return Writer(connect(open_review(judge="ollama").stash))


@pytest.mark.parametrize("invention", ["30 seconds", "`retry_all`", "`src/retry.py`"])
def test_a_draft_that_invents_a_value_is_asked_for_again_and_then_dropped(writer, ollama, invention):
    faithful, invented = "The hook is retried 5 times.", f"The hook is retried 5 times, with {invention}."
    ollama.reply = lambda request: faithful if "Your last answer invented" in data_of(request) else invented
    assert writer.merge("The hook is retried 5 times.", "Hooks are retried.") == faithful
    ollama.reply = lambda request: invented
    with pytest.raises(UnfaithfulDraft, match="invented"):
        writer.merge("The hook is retried 5 times.", "We retry hooks.")
    assert len(ollama.chats) == 4


def test_a_value_from_the_evidence_or_the_guidance_is_no_invention(writer, ollama):
    ollama.reply = lambda request: "Seats are held for 25 minutes."
    assert "25" in writer.correction("Seats are held for 10 minutes.", ["HOLD_MINUTES = 25"])
    assert "25" in writer._replace(guidance="It is 25 now.").correction("Seats are held for 10 minutes.", ["x"])


@pytest.mark.parametrize("draft", ["Open it read/write.", "Open it to read 5 times.", "[b]Open[/b] it."])
def test_another_spelling_is_no_invention(writer, ollama, draft):
    ollama.reply = lambda request: draft
    assert writer.merge("Open it to read or write.", "Open it five times.") == draft


@pytest.mark.parametrize("draft", ["make check\nmake dist", "```\nmake check\nmake dist\n```"])
def test_a_corrected_code_block_keeps_its_fence(writer, ollama, draft):
    ollama.reply = lambda request: draft
    corrected = writer.correction("```sh\nmake test\nmake dist\n```", ["The target test is now check"])
    assert corrected == "```sh\nmake check\nmake dist\n```"


def test_a_carriage_return_in_a_draft_is_a_line_break(stash, ollama, run):
    stash.add(
        "n", "The importer reads the ferry timetable each night, and we spent a long week on it before it worked."
    )
    ollama.reply = lambda request: "The importer reads the ferry timetable\reach night."
    run("accept", run("condense", "n").data[0]["id"])
    assert stash.read("n").endswith("The importer reads the ferry timetable\neach night.\n")
