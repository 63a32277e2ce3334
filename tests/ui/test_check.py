import threading


async def test_ask_answers_while_check_is_catching_up(stash, sit, monkeypatch):
    stash.write("ferries", "Ferries sail at noon.\n")
    go_on = threading.Event()
    async with sit() as person:
        monkeypatch.setattr(person.review.findings, "catch_up", lambda: go_on.wait(60))
        await person.press("5", "4", *"ferries", "enter", wait=False)
        await person.until(lambda: person.on)
        assert person.on.ref == "ferries" and not person.main.panes["check"].checked
        go_on.set()
