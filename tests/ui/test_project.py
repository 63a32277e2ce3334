import pytest

from tests.support.projects import source


@pytest.fixture
def stash(project):
    return project.stash


async def test_the_stalest_note_sorts_first_and_its_mend_shows_the_commit(project, stash, sit, scanned):
    project.commit(
        "Start", {"lib/a.py": source("a"), "lib/b.py": source("b")}, fine="`lib/b.py`", worn="See `lib/a.py`."
    )
    project.commit("Tidy [b]up", move={"lib/a.py": "app/a.py"})
    scanned()
    async with sit() as person:
        await person.press("o", "o")
        assert person.on.ref == "worn" and "0 of 1 cited name still exists" in person.reads
        await person.press("2")
        assert "a.py lib/ → app/" in person.reads and "[b]up" in person.reads
        await person.press("a")
        assert stash.read("worn") == "See `app/a.py`.\n"


async def test_the_reader_shows_a_stale_claim_with_its_commit_and_the_code_at_its_new_place(project, sit, scanned):
    project.commit("Start", {"lib/a.py": source("a")}, worn="Ferries sail.\n\nSee `lib/a.py:2`.")
    project.commit("Tidy up", move={"lib/a.py": "app/a.py"})
    scanned()
    async with sit(size=(140, 40)) as person:
        await person.press("o", "o", "enter", "]", "i")
        await person.until(lambda: "Cited code app/a.py" in person.reads)
        assert (
            "×▌ See" in person.sees and "Tidy up" in person.reads and source("a").split("\n")[1].strip() in person.sees
        )


async def test_a_secret_is_not_shown_and_accepting_leads_to_its_purge(stash, sit, scanned):
    stash.write("box", "The box is in the attic.\n\nIts password is Wd4kettle9z.\n")
    scanned()
    async with sit() as person:
        for tab in "52":
            await person.press(tab)
            assert "looks like a secret" in person.reads and "kettle" not in person.sees
        await person.press("a")
        await person.type("box")
        assert "attic" in stash.read("box") and "kettle" not in stash.read("box")
