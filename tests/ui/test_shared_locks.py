"""The app, while others change the shared file."""


async def test_a_removed_lock_is_listed_in_changes_and_can_be_set_again(stash, open_review, sit):
    stash.write("rule", "Never deploy on a Friday.\n")
    review = open_review()
    review.lock_claim("rule", 1)
    review.sharing.start()
    file = stash.folder / ".reviewer-shared"
    async with sit() as person:
        pulled = stash.root / ".pulled"  # so that the app never reads a half-written file
        pulled.write_text("".join(line for line in file.read_text().splitlines(True) if " lock " not in line))
        pulled.replace(file)
        await person.press("3")
        await person.until(lambda: "LOCK REMOVED" in person.sees)
        assert "Never deploy on a Friday." in person.sees
        await person.press("r")
        await person.until(lambda: " lock " in file.read_text())
        assert "LOCK REMOVED" not in person.sees
