"""Selecting a heading or a whole section in the reader."""

import pytest

from tests.support.stashes import Stash
from tests.ui.test_reader import read

GUIDE = "# Piers\n\nTwo are in use.\n\n## North\n\n- It takes ferries.\n- It has a crane.\n\n## South\n\nIt is shut.\n"


@pytest.fixture
def harbour(stash):
    stash.folder.rmdir()
    stash = Stash(stash.root, "")
    stash.write("guide", GUIDE)
    return stash


async def test_a_section_is_selected_widened_and_left(harbour, sit):
    async with sit(size=(100, 24)) as person:
        note = (await read(person)).note
        await person.press("j", "s")
        assert note.section.text == "## North\n\n- It takes ferries.\n- It has a crane."
        assert "The section, 4 lines" in person.sees and person.sees.count("▌") >= 4
        await person.press("j")
        assert note.section.text == "## South\n\nIt is shut."
        await person.press("s")
        assert note.section.text == GUIDE.rstrip()
        await person.press("escape")
        assert (note.section, note.claim.text) == (None, "Two are in use.")


async def test_a_section_is_locked_edited_and_cut(harbour, sit):
    async with sit(size=(100, 24)) as person:
        await read(person)
        await person.press("j", "s", "l")
        assert person.review.memory("guide").sealed_claims == ("North", "It takes ferries.", "It has a crane.")
        assert "■▌ ## North" in person.sees and "has been changed" not in person.sees
        await person.press("x")
        assert "holds locked text. Really cut it?" in person.reads
        await person.press("n", "l", "e", *["backspace"] * 6)
        await person.type("ramp.")
        assert (harbour.read("guide"), person.review.memory("guide").sealed_claims) == (
            GUIDE.replace("crane", "ramp"),
            (),
        )
        await person.press("s", "x")
        assert harbour.read("guide") == "# Piers\n\nTwo are in use.\n\n## South\n\nIt is shut.\n"


async def test_a_heading_is_edited_alone(harbour, sit):
    async with sit(size=(100, 24)) as person:
        await read(person)
        await person.press("j", "#", "e")
        await person.type(" pier")
        assert harbour.read("guide") == GUIDE.replace("North", "North pier")
