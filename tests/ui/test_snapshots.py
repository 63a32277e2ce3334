import pytest

from reviewer.ui.app import ReviewerApp
from tests.ui.conftest import Person


@pytest.mark.parametrize(
    ("keys", "size", "theme"), [("j", (80, 24), "dark"), ("2jj", (140, 30), "light")], ids=["memories", "proposals"]
)
def test_the_look_of_the_main_screens(sample, scanned, open_review, snap_compare, keys, size, theme):
    scanned()
    app = ReviewerApp(open_review(background=True), theme)

    async def settle(pilot):
        person = Person(pilot)
        await person.until_loaded()
        await person.press(*keys)

    assert snap_compare(app, terminal_size=size, run_before=settle)
