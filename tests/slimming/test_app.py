"""Slimming by keyboard."""

from tests.slimming.test_indexes import PARAGRAPH, entries, notes
from tests.slimming.test_moving import HARBOUR, INDEX
from tests.ui.conftest import sit  # noqa: F401


async def test_an_offer_says_what_it_saves_and_leads_to_its_proposal(store, scanned, sit):  # noqa: F811
    root = store(entries([0], PARAGRAPH.strip()), **notes(1))
    scanned(root=root)
    async with sit(root=root) as person:
        await person.press("$")
        assert "at start" in person.sees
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
