"""The list of what can go, each offer with the tokens that it saves."""

from collections.abc import Iterator
from functools import cache, partial

from textual.content import Content

from reviewer.errors import Refused
from reviewer.memory.model import Memory
from reviewer.review import Proposal, verb_of
from reviewer.review.slimming import Saving
from reviewer.text.visible import counted
from reviewer.ui.controller import Controller
from reviewer.ui.dialogs import Option, Picker
from reviewer.ui.memory_rows import short_name
from reviewer.ui.proposal_view import proposal_detail
from reviewer.ui.text import ACCENT, BLANK, GOOD, MUTED, Block, line, paragraphs


async def show_offers(controller: Controller) -> None:
    """Open the list of proposals that make the memory smaller."""
    # It must open at once, or the next key would land elsewhere. So a saving is worked out when its row is drawn.
    if not controller.loaded:
        raise Refused("The stash is still being read. Try again in a moment.")
    slimming = controller.review.slimming
    options = [_option(controller, proposal) for proposal in slimming.proposals()]
    if archived := slimming.archived_in_reach():
        options.append(_put_away_option(controller, archived))
    if not options:
        audit = controller.keys.key("audit")
        raise Refused(f"No proposal makes the memory smaller. {audit} has a reader look for spent notes.")
    hint = "j k move   enter goes to it   esc closes"
    await controller.open(Picker("What can go, and the tokens that it saves", hint, options))


def _option(controller: Controller, proposal: Proposal) -> Option:
    saving = cache(partial(controller.review.slimming.saving, proposal))

    async def go_to_proposal() -> None:
        controller.display.go_to("proposals", proposal.finding.id)

    def detail() -> Iterator[Block]:
        preview = controller.review.findings.decisions.preview(proposal)
        return proposal_detail(controller, proposal, preview, folded=True)

    return Option(lambda width: _row(proposal, saving(), width), detail, go_to_proposal)


def _row(proposal: Proposal, saving: Saving, width: int) -> Content:
    """Return a row with the saving at every start, or else the saving in notes."""
    at_start, on_demand = saving
    saved = line((f"{at_start:>6,} at start", GOOD) if at_start > 0 else f"{max(0, on_demand):>6,} in notes")
    verb = line((f" {verb_of(proposal)} ", MUTED))
    room = max(4, width - saved.cell_length - verb.cell_length - 4)
    return line(saved, "  ", short_name(proposal.refs[0], room).truncate(room, pad=True), verb)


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
