"""Have a model write a draft, show its text as it comes, and offer to download a missing model."""

import threading
from collections.abc import Callable, Iterator
from functools import partial

from textual.app import ComposeResult

from reviewer.errors import ModelMissing
from reviewer.review import Proposal
from reviewer.ui.background import Stopping
from reviewer.ui.controller import Controller
from reviewer.ui.dialogs import Confirm, Dialog, Prompt
from reviewer.ui.text import BLANK, GOOD, MUTED, WARNING, Block, line, paragraphs
from reviewer.ui.widgets.text_pane import TextPane

Watch = Callable[[str], object]
Write = Callable[[Watch], Proposal]


class Writing(Dialog):
    """A dialog that shows a model's text as it is written."""

    hint = "enter goes on in the background   esc stops; what is finished is kept"

    def __init__(self, title: str) -> None:
        super().__init__(title)
        self.stopped = threading.Event()
        self._pane = TextPane()
        self.show("", "")

    def body(self) -> ComposeResult:
        yield self._pane

    def show(self, stage: str, text: str) -> None:
        def blocks() -> Iterator[Block]:
            yield line((stage if text else "Waiting for the model. Loading one can take minutes.", MUTED))
            yield BLANK
            yield from paragraphs(text)

        self._pane.show(blocks)

    async def take_key(self, key: str) -> bool:
        if key in ("escape", "ctrl+c"):
            self.stopped.set()
        if key in ("escape", "ctrl+c", "enter"):
            self.close()
        return True


async def write(controller: Controller, title: str, job: Write, then: Callable[[Proposal], object]) -> None:
    """Run a drafting job, and show its text as it comes.

    `then` is called only if the person is still watching. Otherwise they are told where the result is.
    """
    dialog, background, display = Writing(title), controller.background, controller.display

    def watch(text: str) -> None:
        if dialog.stopped.is_set() or background.stopping.is_set():
            raise Stopping
        controller.hold_scan()
        background.deliver(partial(dialog.show, controller.stage, text))

    def run() -> None:
        result, missing_model = None, ""
        try:
            result = job(watch)
        except ModelMissing as missing:
            missing_model = missing.model
        finally:
            background.deliver(partial(ended, result, missing_model))

    def ended(proposal: Proposal | None, missing_model: str) -> None:
        is_watched = dialog.is_attached and dialog.is_active
        if is_watched:
            dialog.close()
        display.clear_progress()
        controller.sync()
        if proposal and is_watched:
            display.go_to("proposals", proposal.finding.id)
            then(proposal)
        elif proposal:
            display.say(f"The draft is under Proposals: {proposal.headline}.", GOOD)
        elif missing_model:
            offer_pull(controller, missing_model)
        elif dialog.stopped.is_set():
            display.say("Stopped. Asking again goes on from there.", WARNING)

    controller.stage = ""
    await controller.open(dialog)
    background.run_in_thread(run)


async def ask_again(
    controller: Controller, proposal: Proposal, then: Callable[[Proposal], object], hunk: int | None = None
) -> None:
    """Ask the person for guidance, and have the model draft a proposal or one of its hunks anew."""

    async def guided(guidance: str) -> None:
        job = partial(controller.review.drafts.redraft, proposal, guidance, hunk=hunk)
        await write(controller, f"Drafting: {proposal.headline}", job, then)

    title = "What should the model do differently?" if proposal.case.drafted_by else "Any guidance for the model?"
    await controller.open(Prompt(title, guided, "keep the reason; use the new name"))


def offer_pull(controller: Controller, model: str, next_step: str = "") -> None:
    """Ask whether to download a model, and do so in the background."""

    def pull() -> None:
        try:
            controller.review.drafts.pull(model)
        finally:
            controller.background.deliver(controller.display.clear_progress)

    def arrived(_: object) -> None:
        scan = f"Press {controller.keys.key('scan')} to test it and scan."
        controller.display.say(f"{model} is there. {next_step or scan}", GOOD)

    async def start() -> None:
        controller.background.run_in_thread(pull, arrived)

    question = f"Download {model}?\nOllama is running, but lacks it. It takes several GB, and you can go on meanwhile."
    controller.open_later(Confirm(question, start))
