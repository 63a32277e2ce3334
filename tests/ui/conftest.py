import asyncio
from contextlib import asynccontextmanager

import pytest

from reviewer.ui.app import ReviewerApp


class Person:
    """Presses keys, and reads the screen."""

    def __init__(self, pilot):
        self.pilot, self.app = pilot, pilot.app
        self.main, self.review = self.app.main, self.app.main.review

    async def press(self, *keys, wait=True):
        for key in keys:
            await self.pilot.press(key)
            if wait:
                await self.until(lambda: not self.main.controller.background.unfinished)

    async def type(self, text):
        await self.pilot.press(*text)
        await self.press("enter")

    async def until(self, holds):
        async with asyncio.timeout(60):
            while not holds():
                await asyncio.sleep(0.01)
        await self.pilot.pause()

    @property
    def sees(self):
        return "\n".join(strip.text for strip in self.app.screen._compositor.render_strips())

    @property
    def reads(self):
        """The same, for text that may be wrapped."""
        return " ".join(self.sees.replace("│", " ").split())

    @property
    def on(self):
        return self.main.pane.item


@pytest.fixture
def sit(open_review):
    @asynccontextmanager
    async def sitting(size=(120, 40), keys=None, **changes):
        app = ReviewerApp(open_review(background=True, **changes), keys=keys)
        async with app.run_test(size=size) as pilot:
            person = Person(pilot)
            await person.until(lambda: app.main.controller.loaded and not app.main.controller.background.unfinished)
            yield person

    return sitting
