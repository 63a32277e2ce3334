import threading

from tests.ui.conftest import PATIENCE_SECONDS


async def test_ask_answers_while_check_is_catching_up(stash, sit, monkeypatch):
    stash.write("ferries", "Ferries sail at noon.\n")
    go_on = threading.Event()
    async with sit() as person:
        monkeypatch.setattr(person.review.findings, "catch_up", lambda: go_on.wait(PATIENCE_SECONDS))
        await person.press("5", "4", *"ferries", "enter", wait=False)
        await person.until(lambda: person.on)
        assert person.on.ref == "ferries" and not person.main.panes["check"].checked
        go_on.set()


async def test_accepting_the_dead_links_together_shows_what_needs_a_look(stash, sit, scanned):
    stash.write("a", "See [the rota](rota.md) for who sails.\n")
    stash.write("b", "Prices are in [the fare table](fares.md).\n")
    scanned()
    async with sit() as person:
        await person.press("2", "k")
        assert person.on.name == "Dead links"
        await person.press("a")
        assert "needs a look first" in person.reads and set(person.on.refs) == {"a", "b"}
