import json
import os
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st
from textual import events

from reviewer.errors import BadSetting
from reviewer.memory.model import Memory
from reviewer.memory.states import State
from reviewer.ui.actions import ACTIONS, EVERYWHERE, READER, Keymap
from reviewer.ui.memory_rows import short_name
from reviewer.ui.panes.groups import Groups
from tests.support.stashes import note, states

HOSTILE = "[/] [@click=app.quit]x[/] \x1b[31m 한글"
SHOWN = "[@click=app.quit]x[/] \\x1b[31m 한글"


async def test_it_opens_on_the_first_memory_under_groups_that_fold(sample, sit):
    async with sit(size=(80, 24)) as person:
        assert person.on.ref == "billing/fare-rounding" and "never half-up" in person.sees
        await person.press("k", "enter")
        assert "▸ asserted 11\n" in "\n".join(map(str.rstrip, person.sees.split("\n"))) and "▾ active 24" in person.sees


async def test_one_key_locks_the_same_key_unlocks_and_the_next_row_is_still_next(stash, sit):
    for ref in "abc":
        stash.add(ref, f"Fact {ref}.")
    async with sit() as person:
        await person.press("j", "l")
        assert (person.on.ref, person.on.seal) == ("b", "intact") and "locked by you" in person.sees
        await person.press("l")
        assert (person.on.ref, person.on.hot) == ("b", False)
        await person.press("j")
        assert person.on.ref == "c" and "asserted 1" in person.sees


async def test_contradict_takes_two_keys_where_the_suggestion_is_right_and_three_if_hot(sample, sit):
    async with sit() as person:
        await person.press("/")
        await person.type("staging-db-port")
        await person.press("c", "enter")
        assert person.review.memory("infra/staging-db-port").contradicted_by == ("infra/staging-db-moved",)
        await person.press("escape", "g", "j", "j", "j", "c", "enter")
        assert "is locked" in person.sees
        await person.press("y")
        assert person.review.memory("billing/refund-window").contradicted_by == ("billing/refund-cutoff",)
        assert person.on.ref == "busan/passenger-names"
        await person.press("u")
        assert (person.on.ref, person.on.state) == ("billing/refund-window", "asserted")


async def test_the_picker_names_none_or_writes_a_new_memory(stash, sit):
    stash.add_conflict()
    async with sit() as person:
        await person.press("c", "up", "up", "enter", "c")
        await person.type("Zq lives on a socket")
        assert {memory.ref: memory.successors for memory in person.review.memories()} == {
            "new": (), "old": ("zq-lives-on-a-socket",), "zq-lives-on-a-socket": (),
        }  # fmt: skip


async def test_the_picker_suggests_no_unrelated_memory(stash, sit):
    stash.add("port", "Staging listens on port 5432.")
    stash.add("watering", "Ines waters the plants.")
    async with sit() as person:
        await person.press("c", "enter")
        assert "What is true instead of port?" in person.sees
        assert person.review.memory("port").current


async def test_a_selection_is_one_operation(stash, sit):
    for ref in "abc":
        stash.add(ref, f"Fact {ref}.")
    async with sit() as person:
        await person.press("space", "space", "x")
        assert (states(person.review), person.on.ref) == ({"c": "active", "a": "archived", "b": "archived"}, "c")
        await person.press("u")
        assert set(states(person.review).values()) == {"active"}
        await person.press("ctrl+r", "G", "R")
        assert states(person.review)["b"] == "active"


async def test_text_typed_ahead_of_the_filter_never_runs_as_actions(sample, sit):
    before = sample.snapshot()
    async with sit() as person:
        for character in "/old-vpn x":
            person.app.post_message(events.Key(character, character))
        for key in ("backspace", "enter", "l"):
            person.app.post_message(events.Key(key, key if len(key) == 1 else None))
        await person.until(lambda: person.review.done)
        assert [path for path, data in sample.snapshot().items() if before[path] != data] == [
            "memories/infra/old-vpn.md"
        ]


async def test_the_chain_is_shown_followed_and_walked_back(sample, sit):
    async with sit() as person:
        await person.press("/")
        await person.type("day-tuesday")
        assert "↓ deploy/on-merge asserted" in person.reads
        await person.press("enter", "j", "enter")
        assert person.on.ref == "deploy/on-merge"
        await person.press("backspace")
        assert person.on.ref == "deploy/day-tuesday"


async def test_the_screen_follows_the_disk_and_keeps_its_cursor(stash, sit):
    stash.add("m", "Fact m.")
    stash.add("z", "Fact z.")
    async with sit() as person:
        await person.press("j")
        stash.add("sub/a", "Written meanwhile.")
        stash.add("z", "Edited meanwhile.")
        await person.until(lambda: "Changes 2" in person.sees and "sub/a" in person.sees)
        await person.until(lambda: person.on.description == "Edited meanwhile.")
        await person.press("3")
        await person.press(*["j"] * (person.on.ref != "z"), "r", "a")
        assert stash.read("z") == note("Fact z.") and "Nothing has changed" in person.sees


async def test_a_correction_that_was_put_back_is_one_key_away(stash, sit, open_review):
    stash.add("a", "Backups are kept for 14 days.")
    running = open_review()
    running.lock("a")
    keeper = running.locks.keep_seals()
    stash.write("a", stash.read("a").replace("14", "30"))
    keeper.finish()
    async with sit() as person:
        await person.press("3")
        assert "PUT BACK a" in person.sees and "30 days" in person.sees
        await person.press("T")
        assert "30 days" in stash.read("a") and person.review.memory("a").seal == "intact"


async def test_the_past_is_read_only(sample, sit):
    async with sit() as person:
        await person.press("t", "enter")
        await person.type("2025-10-01")
        assert (
            "What was true on 2025-10-01" in person.sees
            and "day-tuesday" in person.sees
            and "freeze" not in person.sees
        )
        await person.press("l")
        assert "The past is read-only" in person.sees and not person.review.done
        await person.press("escape")
        assert "freeze" in person.sees


async def test_edit_and_history(stash, sit, monkeypatch):
    stash.add("a", "Before.")
    monkeypatch.setenv("EDITOR", f""""{sys.executable}" -c "import sys; open(sys.argv[1], 'w').write('After.')" """)
    async with sit() as person:
        await person.press("e")
        assert stash.read("a") == "After."
        await person.press("h", "j", "enter")
        assert stash.read("a") == note("Before.")


async def test_banners_say_when_akm_is_at_work_or_the_agent_cannot_see_marks(stash, sit):
    stash.add("a", "Fact.")
    async with sit(states="ledger") as person:
        assert "The agent does not see them" in person.sees
        (stash.root / ".akm/improve.lock").write_text(json.dumps({"pid": os.getpid()}))
        await person.until(lambda: "akm improve is running" in person.sees)


async def test_markup_and_escape_codes_are_text_on_every_screen(stash, sit, scanned):
    name = HOSTILE.replace("/", "_")
    stash.add(name, f"{HOSTILE}\n\nThe port is 1.", "2026-01-01", description=HOSTILE)
    scanned()
    stash.add(f"{name}2", f"{HOSTILE}\n\nThe port is 2.", "2026-02-01", description=HOSTILE)
    scanned()
    async with sit(size=(200, 40)) as person:
        for keys in (
            [],
            ["c"],
            ["escape", "h"],
            ["escape", "2"],
            ["3"],
            ["5"],
            ["4", *"port", "enter"],
            ["1", "l"],
            ["L"],
        ):
            await person.press(*keys)
            assert SHOWN in person.sees and "\x1b" not in person.sees, keys
        await person.press("escape", "x")
        assert "[@click=app.quit]x[_] \\x1b[31m" in person.reads and "Really archive it?" in person.reads


@pytest.mark.parametrize("filled", [False, True])
async def test_every_key_in_every_tab_acts_or_says_why(stash, sit, monkeypatch, filled):
    monkeypatch.setenv("EDITOR", "no-such-editor")
    if filled:
        stash.add_conflict()
    tried = [action for action in ACTIONS if action.id not in ("quit", "palette", "scan")]
    async with sit(size=(80, 24)) as person:
        for tab in EVERYWHERE if filled else EVERYWHERE[:-1]:
            for action in (action for action in tried if tab in action.tabs):
                person.main.go_to(tab if tab != READER else "memories")
                if tab == READER:
                    person.main.read(person.review.memory("new"))
                await person.main.attempt(lambda action=action: person.main.run(action))
                await person.until(lambda: not person.main.controller.background.unfinished)
                while person.app.screen is not person.main:
                    await person.press("escape")
        await person.press("escape", "1", "w")
        assert "w (winner) works in Proposals" in person.sees


async def test_keys_can_be_changed(stash, sit):
    stash.add("a", "Fact.")
    async with sit(keys={"lock": "f2"}) as person:
        await person.press("f2")
        assert person.on.hot and "f2 lock" in person.sees


@pytest.mark.parametrize(
    ("keys", "message"), [({"lok": "l"}, "not an action"), ({"lock": "hyper"}, "not a key"), ({"lock": "c"}, "both")]
)
def test_a_bad_key_setting_is_refused(keys, message):
    with pytest.raises(BadSetting, match=message):
        Keymap(keys)


@given(
    st.lists(
        st.tuples(st.sampled_from(["a", "a.derived", "a-b", "b"]), st.sampled_from([None, *State]), st.booleans()),
        max_size=12,
    )
)
def test_groups_that_are_updated_equal_groups_that_are_built_anew(steps):
    memories, groups = {}, Groups({}, set())
    for ref, state, hold in steps:
        memories.pop(ref, None)
        if state:
            memories[ref] = Memory(ref, "", "", "", "", state, parent="a" if ref == "a.derived" else "")
        groups.update({ref}, memories, ref if hold else "")
    groups.update(set(), memories)
    assert list(groups) == list(Groups(memories, set()))
    assert list(groups.narrowed("b")) == list(Groups(memories, set()).narrowed("b"))
    assert all(groups[groups.position_of(ref)].ref == ref for ref in memories)


async def test_the_list_groups_by_folder_and_sorts_by_findings(stash, sit, scanned):
    stash.add("api/quiet", "Nothing to see.")
    stash.add("db/old", "The staging database listens on port 5433.", "2026-01-01")
    stash.add("db/new", "The staging database listens on port 6432.", "2026-06-01")
    scanned()
    async with sit() as person:
        await person.press("b")
        assert "▾ api 1" in person.sees and "▾ db 2" in person.sees and person.on.ref == "api/quiet"
        await person.press("o")
        assert person.on.ref == "db/new" and "●1" in person.sees and "sorted by findings" in person.sees


def test_the_picker_preselects_no_look_alike_and_no_older_rival(sample, open_review):
    review = open_review()
    assert not review.notes.successors([review.memory("infra/staging-db-moved")]).suggested


@pytest.mark.parametrize(
    ("ref", "shown"),
    [
        ("frontend-designer/MEMORY", "frontend-desi…/MEMORY"),
        ("api-dev/project_stop_deadline_cap", "api-…/stop_deadline_…"),
    ],
)
def test_a_short_name_keeps_its_telling_part(ref, shown):
    assert short_name(ref, 21).plain == shown
