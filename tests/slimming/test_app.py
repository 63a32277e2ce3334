"""Slimming by keyboard."""

import threading
from functools import partial

from tests.slimming.test_indexes import PARAGRAPH, entries, notes
from tests.slimming.test_moving import HARBOUR, INDEX
from tests.ui.conftest import sit  # noqa: F401


async def test_an_offer_says_what_it_saves_and_leads_to_its_proposal(store, scanned, sit):  # noqa: F811
    root = store(entries([0], PARAGRAPH.strip()), **notes(1))
    scanned(root=root)
    async with sit(root=root) as person:
        await person.press("$")
        assert "What can go, and the tokens that it saves" in person.sees and "at start" in person.sees
        await person.press("enter")
        assert "tokens at every start" in person.reads
        await person.press("a")
        assert (root / "MEMORY.md").read_text().endswith(" …\n")


async def test_sort_by_size_move_a_section_and_put_a_note_away(store, sit):  # noqa: F811
    root = store(INDEX, harbour=HARBOUR.strip(), pier="It has a keeper.")
    async with sit(root=root) as person:
        await person.press(*"oooooo")
        assert person.on.ref == "harbour"
        assert "tokens at start" in person.sees
        await person.press("enter", "G", "m")
        assert (root / "fees.md").read_text().endswith("# Fees\n\nNone.\n")
        await person.press("left", "m")
        assert (root / "retired" / "harbour.markdown").exists()


async def test_quick_decisions_start_one_check_of_the_project_at_a_time(stash, sit, monkeypatch):  # noqa: F811
    stash.add("pier", "It has a keeper.")
    go_on, checks, served = threading.Event(), [], []
    async with sit() as person:
        monkeypatch.setattr(person.review, "freshness", lambda: checks.append(go_on.wait(60)) or {})
        for number in range(5):
            person.main.controller.check_freshness(partial(served.append, number))
        go_on.set()
        await person.until(lambda: len(served) == 5)
        assert len(checks) == 2
