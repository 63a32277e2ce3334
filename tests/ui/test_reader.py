import random

import pytest
from textual import events

from reviewer.ui.actions import ACTIONS, READER, Keymap
from tests.support.stashes import Stash, note

GUIDE = """# Harbour guide

The **north** pier takes ferries up to `90 m`. It closes in a gale, when the
wind passes force eight. See [[tides]].

- Tickets are checked at the gate. <!-- ask Ines -->
- Dogs travel free\u200b.

## Fuel

| Pier | Pump |
|---|---|
| North | `diesel` |

```sh
refuel --slow
```
"""


def long_note(paragraphs):
    sentence = "Crossing {0} leaves from berth {0}, and its crew signs the log before the ramp is raised."
    return "\n\n".join(f"**Part {n}.** {sentence.format(n)}\n{sentence.format(n + 1000)}" for n in range(paragraphs))


@pytest.fixture
def harbour(stash):
    stash.folder.rmdir()
    stash = Stash(stash.root, "")
    stash.add("guide", GUIDE.rstrip())
    stash.add("tides", "High water is at noon.", name="tides")
    stash.write("MEMORY", "- [Guide](guide.md) — piers and fuel\n- [Tides](tides.md) — the water\n")
    return stash


async def read(person, name="guide"):
    await person.press("/")
    await person.type(name)
    await person.press("escape", "enter")
    return person.main.pane


async def test_text_is_styled_and_rewrapped_but_hides_nothing_and_one_key_shows_the_source(harbour, sit):
    async with sit(size=(140, 40)) as person:
        await read(person)
        await person.until(lambda: "Index line" in person.sees)
        assert "The north pier takes ferries up to 90 m. It closes in a gale, when the wind" in person.sees
        for text in ("<!-- ask Ines -->", "free\\u200b", "North │ diesel", "— piers and", "Outline"):
            assert text in person.sees
        await person.press("v")
        assert " 5 The **north** pier takes ferries up to `90 m`." in person.sees


async def test_each_key_acts_on_the_one_claim_under_the_cursor(harbour, sit):
    async with sit(size=(80, 24)) as person:
        await read(person)
        await person.press("l")
        assert person.review.memory("guide").sealed_claims == ("The **north** pier takes ferries up to `90 m`.",)
        assert "■▌ The north" in person.sees
        await person.press("j", "e", *["backspace"] * 6)
        await person.type("nine.")
        assert "in a gale, when the\nwind passes force nine. See" in harbour.read("guide")
        await person.press("j", "x", "c")
        await person.type("Tickets are checked on board.")
        assert "force nine.\n\n- Tickets are checked on board. <!--" in harbour.read("guide")
        await person.press("g", "x")
        assert "is locked. Really cut it?" in person.reads
        await person.press("n", "u", "u", "u", "u")
        assert harbour.read("guide") == note(GUIDE.rstrip()) and not person.review.memory("guide").sealed_claims


async def test_a_link_is_followed_and_returned_from_and_what_links_here_is_in_the_outline(harbour, sit):
    async with sit() as person:
        reader = await read(person)
        await person.press("j", "j", "enter")
        assert reader.shown.ref == "tides" and "← guide" in person.sees
        await person.press("backspace")
        assert (reader.shown.ref, reader.note.claim.text) == ("guide", "See [[tides]].")
        await person.press("o")
        await person.type("fuel")
        assert "North" in reader.note.claim.text
        await person.press("o")
        await person.type("memory")
        assert reader.shown.ref == "MEMORY" and "[Guide]" in reader.note.claim.text
        await person.press("escape")
        assert person.on.ref == "guide"


async def test_ten_kilobytes_are_read_in_fifteen_keys_with_no_line_missed(stash, sit):
    stash.add("log", body := long_note(53))
    async with sit(size=(80, 24)) as person:
        seen = ""
        for key in ["enter", *["space"] * 14]:
            await person.press(key)
            seen += person.reads
        assert len(body) > 10_000 and all(f"Part {n}." in seen for n in range(53)) and "100%" in person.sees


async def test_a_search_finds_a_phrase_across_a_line_end_and_goes_round(stash, sit):
    stash.add("log", long_note(400))
    stash.add("other", "Nothing of the kind.")
    async with sit(size=(80, 24)) as person:
        await person.press("/")
        await person.type('"raised. Crossing 1377"')
        assert len(person.main.pane.items) == 2 and person.sees.count("Crossing 1377") == 3  # field, row and detail
        await person.press("enter")
        assert "berth 377," in person.main.pane.note.claim.text
        await person.press("/")
        await person.type("berth 139")
        found = [person.main.pane.note.claim.text.split()[1]]
        for key in "NNn":
            await person.press(key)
            found.append(person.main.pane.note.claim.text.split()[1])
        assert found == ["1390", "139", "1399", "139"]


async def test_the_margin_leads_to_a_dispute_whose_rival_is_offered_as_the_successor(stash, sit, scanned):
    stash.add("log", f"{long_note(20)}\n\nThe staging database listens on port 5433.", "2026-01-01")
    stash.add("new", "The staging database listens on port 6432.", "2026-06-01")
    scanned()
    async with sit(size=(80, 24)) as person:
        await person.press("enter", "G", "k", "]")
        assert "≠▌ The staging" in person.sees
        await person.press("a")
        assert "listens on port 6432" in person.reads and "5433" in stash.read("log")  # the diff first
        await person.press("a")
        assert "port 6432" in stash.read("log")
        await person.press("u", "G", "c", "enter")
        assert "staging" not in stash.read("log") and person.review.history.log()[0].summary.endswith("by new")


async def test_neither_a_claim_that_agrees_nor_one_that_loses_is_preselected_as_the_successor(stash, sit, scanned):
    stash.add("a", "The staging database listens on port 5433. Ines owns it.", "2026-01-01")
    stash.add("b", "The staging database listens on port 5433. It has a pooler.", "2026-01-02")
    stash.add("c", "The staging database listens on port 6432.", "2026-06-01")
    scanned()
    async with sit() as person:
        await person.press("enter")
        disputes = [remark for remark in person.main.pane.remarks_here() if remark.kind == "disputed"]
        assert {rival.ref for remark in disputes for rival in remark.rivals} == {"c"}
        await person.press("escape", "G", "enter", "c")
        assert "› Correct its wording" in person.reads


async def test_what_an_agent_writes_meanwhile_is_marked_new_and_the_cursor_keeps_its_claim(harbour, sit):
    async with sit(size=(80, 24)) as person:
        reader = await read(person)
        await person.press("j", "j", "j")
        harbour.add("guide", GUIDE.replace("guide\n", "guide\n\nThe café is shut.\n").rstrip())
        await person.until(lambda: "+  The café is shut." in person.sees)
        assert reader.note.claim.text == "Tickets are checked at the gate." and "+ 1 new" in person.sees
        harbour.path("guide").unlink()
        await person.until(lambda: "guide is gone" in person.sees)


async def test_tabs_and_footer_take_clicks(harbour, sit):
    async with sit() as person:
        footer = person.sees.split("\n")[-1]
        await person.pilot.click("#footer", offset=(footer.index("lock"), 0))
        await person.until(lambda: person.review.done)
        await person.pilot.click("#tabs", offset=(person.sees.split("\n")[1].index("Changes"), 0))
        await person.until(lambda: person.main.tab == "changes")


def test_a_key_that_the_config_gives_away_is_taken_from_a_newer_action():
    keys = Keymap({"lock": "z", "accept": "x"})
    assert (keys.find("memories", "z").id, keys.find(READER, "x").id) == ("lock", "accept")
    assert [action.keys for action in keys.in_tab("memories") if action.id == "read"] == ["right"]


PASTES = ["pier", "[/] [b]\x1b[31m", "two\r\nlines", "한글 " * 40, '"', "*", "\\", "x" * 3000]
SIZES = [(80, 24), (140, 40), (110, 12), (30, 8), (10, 3), (200, 60)]
LEFT_OUT = {"quit", "palette", "scan", "doctor", "rewrite", "answer"}


@pytest.mark.parametrize("seed", range(3))
async def test_random_keys_pastes_and_resizes_break_nothing_and_all_can_be_undone(
    harbour, sit, scanned, monkeypatch, seed
):
    monkeypatch.setenv("EDITOR", "no-such-editor")
    harbour.add_conflict()
    harbour.add("deep/log", long_note(30) + "\n\n" + "word" * 200)
    harbour.write("empty", "")
    harbour.write("damaged", "---\nname: x\n")
    scanned()
    before, chance = harbour.snapshot(), random.Random(seed)
    usable = [action for action in ACTIONS if action.id not in {*LEFT_OUT, "purge"}]
    async with sit(size=(80, 24)) as person:
        for _ in range(120):
            luck, main = chance.random(), person.main
            if luck < 0.07:
                await person.pilot.resize_terminal(*chance.choice(SIZES))
            elif luck < 0.14:
                person.app.post_message(events.Paste(chance.choice(PASTES)))
            elif person.app.screen is not main or main.focused:
                await person.press(chance.choice(["enter", "enter", "escape", "down", "y", "e"]))
            elif luck < 0.4 and main.tab != READER:
                await person.press(chance.choice(["z", "j", "1", "2"]))
            else:
                await person.press(chance.choice([action for action in usable if main.tab in action.tabs]).key)
            assert "\x1b" not in person.sees
        for event in person.review.history.log():
            if event.operation and event.status == "done" and event.kind not in ("undo", "redo"):
                person.review.undo(event.operation)
    assert harbour.snapshot() == before


@pytest.mark.parametrize(
    ("typed", "shown"),
    [("harbour", "Edit the heading"), ("pier", "The match is in no claim"), ("tickle", "Ferries sail daily.")],
    ids=["heading", "header", "no match"],
)
async def test_a_key_after_a_search_never_acts_on_the_claim_beside_the_match(stash, sit, typed, shown):
    stash.write(
        "a", "---\ndescription: The pier\n---\nFerries sail daily.\n\n## Harbour\n\n- Tickets are sold aboard.\n"
    )
    async with sit(size=(80, 24)) as person:
        await person.press("z", "/")
        await person.type(typed)
        await person.press("e")
        foot = " ".join(person.sees.split("\n")[-8:])
        assert shown in foot and "Tickets" not in foot
