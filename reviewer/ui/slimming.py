"""The list of what can go, each offer with the tokens that it saves."""

from collections.abc import Iterator
from functools import partial

from textual.content import Content

from reviewer.errors import Refused
from reviewer.memory.model import Memory
from reviewer.review import fact_of
from reviewer.review.slimming import Offer
from reviewer.text.visible import counted
from reviewer.ui.controller import Controller
from reviewer.ui.dialogs import Option, Picker
from reviewer.ui.memory_rows import short_name
from reviewer.ui.proposal_view import proposal_detail
from reviewer.ui.text import ACCENT, BLANK, GOOD, MUTED, Block, line, paragraphs

_NAME_WIDTH = 34


def show_offers(controller: Controller) -> None:
    """Work the savings out off the screen's thread, and then open the list."""
    slimming = controller.review.slimming

    def arrived(offers: list[Offer]) -> None:
        archived = slimming.archived_in_reach()
        options = [*([_put_away_option(controller, archived)] if archived else []), *map(option, offers)]
        if not options:
            audit = controller.keys.key("audit")
            controller.display.say(f"No proposal makes the memory smaller. {audit} has a reader look for spent notes.")
            return
        hint = "j k move   enter goes to it   esc closes"
        controller.open_later(Picker("What can go, and the tokens that it saves", hint, lambda _: (options, 0)))

    def option(offer: Offer) -> Option:
        async def go() -> None:
            controller.display.go_to("proposals", offer.proposal.finding.id)

        def detail() -> Iterator[Block]:
            preview = controller.review.findings.decisions.preview(offer.proposal)
            return proposal_detail(controller, offer.proposal, preview, folded=True)

        return Option(partial(_row, offer), detail, go)

    if not controller.loaded:
        raise Refused("The stash is still being read. Try again in a moment.")
    controller.background.apart(slimming.offers, arrived)


def _row(offer: Offer, width: int) -> Content:
    proposal, (at_start, on_demand) = offer
    saved = (f"{at_start:>6,} at start", GOOD) if at_start > 0 else (f"{on_demand:>6,} in notes", "")
    name = short_name(proposal.refs[0], _NAME_WIDTH).truncate(_NAME_WIDTH, pad=True)
    fact = "spent" if proposal.is_from_reader else fact_of(proposal).subject
    return line(saved if max(at_start, on_demand) > 0 else " " * 15, "  ", name, (f"  {fact}", MUTED))


def _put_away_option(controller: Controller, archived: list[Memory]) -> Option:
    def detail() -> Iterator[Block]:
        yield from paragraphs(
            "An agent that searches its folder still finds these. Enter moves them to retired/, where it does not. "
            f"{controller.keys.key('restore')} restores one, as before."
        )
        yield from (BLANK, *(line((memory.ref, MUTED)) for memory in archived))

    label = line((f"Put {counted(len(archived), 'archived note')} out of the agent's reach", ACCENT))
    put_away = partial(controller.perform, lambda force: controller.review.slimming.put_away(*archived, force=force))
    return Option(lambda _: label, detail, put_away)
