import asyncio
from contextlib import asynccontextmanager

import pytest
from textual import events
from textual.keys import _character_to_key

from reviewer.ui.app import ReviewerApp

# It only ends a test that hangs. A scan runs at a low priority, so on a busy machine it can take minutes.
PATIENCE_SECONDS = 300


class Person:
    """Presses keys, and reads the screen.

    It waits for conditions alone. Textual's pilot takes a pause in the use of the processor as the end of the work,
    which on a busy machine comes too early.
    """

    def __init__(self, pilot):
        self.pilot, self.app = pilot, pilot.app
        self.main, self.review = self.app.main, self.app.main.review

    async def press(self, *keys, wait=True):
        """Press each key, and with `wait` let the background work that it starts come to an end."""
        for key in keys:
            character = " " if key == "space" else key if len(key) == 1 else None
            self.app.post_message(events.Key(_character_to_key(key) if len(key) == 1 else key, character))
            await self.until(lambda: not (wait and self.main.controller.background.unfinished))

    async def type(self, text):
        await self.press(*text, wait=False)
        await self.press("enter")

    async def until_loaded(self):
        await self.until(lambda: self.main.controller.loaded and not self.main.controller.background.unfinished)

    async def until(self, holds):
        """Wait until the screen is up to date, and the condition holds."""
        try:
            async with asyncio.timeout(PATIENCE_SECONDS):
                await settle(self.pilot)
                while not holds():
                    assert self.app.is_running, "The app has ended."
                    await asyncio.sleep(0.01)
                    if holds():
                        await settle(self.pilot)
        except TimeoutError:
            pytest.fail(f"The wait did not end. The screen shows:\n{self.sees}")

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


async def settle(pilot):
    """Wait until every message has been handled, and the screen is painted."""
    app, quiet_rounds = pilot.app, 0
    while app.is_running and not app._exit and quiet_rounds < 2:
        await pilot.pause(0)
        screen = app.screen
        has_messages = any(node.message_queue_size for node in (app, *screen.walk_children(with_self=True)))
        is_busy = has_messages or screen._layout_required or screen._dirty_widgets or screen._callbacks
        quiet_rounds = 0 if is_busy else quiet_rounds + 1


@pytest.fixture
def sit(open_review):
    @asynccontextmanager
    async def sitting(size=(120, 40), keys=None, **changes):
        app = ReviewerApp(open_review(background=True, **changes), keys=keys)
        async with app.run_test(size=size) as pilot:
            person = Person(pilot)
            await person.until_loaded()
            yield person

    return sitting
