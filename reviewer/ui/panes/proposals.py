"""The Proposals tab: the queue, grouped by cause. One key decides a proposal, and the cursor goes on to the next."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import partial
from typing import NamedTuple

from textual.content import Content

from reviewer.errors import Refused
from reviewer.markdown.encoding import as_text
from reviewer.review import Outcome, Proposal, cause_of
from reviewer.text.visible import counted
from reviewer.ui import drafting
from reviewer.ui.controller import Controller
from reviewer.ui.dialogs import Confirm
from reviewer.ui.editor import edited
from reviewer.ui.hunks import Hunks, open_hunks, word_hunk
from reviewer.ui.panes.pane import HEADING_KEY, DiffPane, heading_row
from reviewer.ui.proposal_view import corrections_detail, proposal_detail, proposal_row, spent_detail
from reviewer.ui.purge import start_purge
from reviewer.ui.text import ACCENT, BLANK, HEADING, MUTED, WARNING, Block, line


class Cause(NamedTuple):
    """A heading of the queue, with the proposals under it."""

    name: str
    proposals: list[Proposal]


class ProposalsPane(DiffPane[Cause | Proposal]):
    tab = "proposals"
    noun = "proposal"

    def __init__(self, controller: Controller) -> None:
        super().__init__(controller)
        self._causes: dict[str, list[Proposal]] = {}
        self._folded: set[str] = set()
        self._ids_before_reload: set[str] = set()
        self._at_start = True  # until the first key, the cursor keeps to the first proposal while a scan adds more

    def key_of(self, item: Cause | Proposal) -> str:
        return HEADING_KEY + item.name if isinstance(item, Cause) else item.finding.id

    def row(self, item: Cause | Proposal, width: int) -> Content:
        if isinstance(item, Cause):
            return heading_row(item.name, len(item.proposals), item.name in self._folded, HEADING)
        return proposal_row(item, self.key_of(item) in self.selected, width)

    def describe(self, item: Cause | Proposal) -> Iterable[Block]:
        if isinstance(item, Cause):
            return self._describe_cause(item)
        if item.has_corrections:
            size = self.detail.size.with_width(self.detail.text_width)
            return corrections_detail(self.controller, item, size, self.folds_context)
        preview = self.review.findings.decisions.preview(item)
        if item.is_from_reader and not item.hunks:
            return spent_detail(self.controller, item, preview)
        return proposal_detail(self.controller, item, preview, self.folds_context)

    def _describe_cause(self, cause: Cause) -> Iterator[Block]:
        notes = len({ref for proposal in cause.proposals for ref in proposal.refs})
        guesses = sum(proposal.unsure or proposal.undecided for proposal in cause.proposals)
        yield line((cause.name, "bold"), f": {counted(len(cause.proposals), 'proposal')} on {counted(notes, 'note')}.")
        accept, fold = self.key("accept"), self.key("open")
        if guesses == len(cause.proposals):
            yield line(("Each is a guess, marked ?, so each is decided by itself.", MUTED))
            action = f"{accept} goes to the first"
        else:
            if guesses:
                yield line((f"A bulk accept leaves out the {guesses:,} marked ?.", MUTED))
            action = f"{accept} accepts those that have no warning"
        verb = "unfolds" if cause.name in self._folded else "folds"
        yield from (BLANK, line((f"{action}; {fold} {verb} the group.", ACCENT)))

    def when_empty(self) -> str:
        scan = self.review.findings.last_scan()
        if self.controller.scanning:
            return "The notes are being checked. Proposals appear here as they are found."
        if scan is None:
            return f"Nothing is pending. Press {self.key('scan')} to scan in depth. A scan changes no memory."
        if scan.failed:
            return "\n".join(
                [f"The last scan FAILED on {scan.failed} calls, so there may be more to find.", *scan.failures]
            )
        if self.controller.has_unread:
            return f"Nothing is pending, but some claims are unread. {self.key('audit')} has them checked."
        return f"Nothing is pending. {self.key('scan')} scans again; {self.key('show_check')} checks before a long run."

    def reload(self) -> None:
        self._ids_before_reload = {pending.finding.id for pending in self._pending()}
        causes: defaultdict[str, list[Proposal]] = defaultdict(list)
        for proposal in self.review.proposals() if self.controller.loaded else []:
            causes[cause_of(proposal)].append(proposal)
        # Once the person is at work, the causes keep their order, but for one that must always lead.
        leading = [name for name, proposals in causes.items() if proposals[0].finding.category.first]
        order = [*leading, *(() if self._at_start else self._causes), *causes]
        self._causes = {name: causes[name] for name in order}
        self._show(self._key_to_show())

    def _key_to_show(self) -> str:
        """Return the key of the row under the cursor, or else of the next proposal that is still pending."""
        rows = self._rows()
        keys, cursor = set(map(self.key_of, rows)), self.rows.cursor
        if not self._at_start and self._shown_key in keys:
            return self._shown_key
        near = [] if self._at_start else [*self.items[cursor:], *reversed(self.items[:cursor])]
        return next(
            (key for row in (*near, *rows) if isinstance(row, Proposal) and (key := self.key_of(row)) in keys), ""
        )

    def _rows(self) -> list[Cause | Proposal]:
        rows: list[Cause | Proposal] = []
        for name, proposals in self._causes.items():
            rows += [Cause(name, proposals), *(() if name in self._folded else proposals)] if proposals else []
        return rows

    def _show(self, key: str) -> None:
        self.show_items(self._rows(), key)

    def _pending(self) -> list[Proposal]:
        return [proposal for proposals in self._causes.values() for proposal in proposals]

    def cursor_moved(self) -> None:
        self._at_start = False
        super().cursor_moved()

    def reveal(self, key: str) -> None:
        self._at_start = False
        self._folded -= {cause_of(proposal) for proposal in self._pending() if proposal.finding.id == key}
        self._show(key)

    def reveal_returned(self) -> None:
        self.reveal(
            next(
                (key for key in map(self.key_of, self._pending()) if key not in self._ids_before_reload),
                self._shown_key,
            )
        )

    def _chosen(self) -> list[Proposal]:
        """Return the selected proposals, or else the one or the group under the cursor."""
        self._at_start = False
        if selected := [proposal for proposal in self._pending() if proposal.finding.id in self.selected]:
            return selected
        return item.proposals if isinstance(item := self.require_item(), Cause) else [item]

    def _require_proposal(self) -> Proposal:
        self._at_start = False
        if isinstance(item := self.require_item(), Cause):
            raise Refused("This is a heading. Move to one of its proposals.")
        return item

    async def do_accept(self, lock: bool = False) -> None:
        chosen = self._chosen()
        is_group = len(chosen) > 1 or (not self.selected and isinstance(self.item, Cause))
        if is_group and all(proposal.warnings for proposal in chosen):
            self._go_to_first_of(chosen)
            return
        if len(chosen) == 1 and chosen[0].has_corrections and not any(hunk.has_edit for hunk in chosen[0].hunks):
            await self._word(chosen[0])
            return
        if len(chosen) == 1 and not self.selected and chosen[0].undecided:
            raise Refused(f"No winner is suggested. Press {self.key('swap')} to pick one.")
        if len(chosen) == 1 and chosen[0].kind == "purge":
            place = chosen[0].finding.quotes[0]
            await start_purge(self.controller, place.ref, place.line)
            return

        def accept(force: bool) -> Outcome:
            return self.review.accept(*chosen, lock=lock, force=force)

        run = partial(self.controller.perform, accept, self.clear_selection)
        question = self.review.findings.decisions.bulk_question(chosen, lock) if len(chosen) > 1 else ""
        await (self.controller.open(Confirm(question, run)) if question else run())

    def _go_to_first_of(self, proposals: list[Proposal]) -> None:
        """Show the first of some proposals that may not be accepted unseen, and say how to go on."""
        self.clear_selection()
        self.reveal(proposals[0].finding.id)
        what = "This one needs" if len(proposals) == 1 else f"Each of these {len(proposals):,} needs"
        keys = f"{self.key('accept')} accepts the one shown, and {self.key('reject')} rejects it."
        self.controller.display.say(f"{what} a look first. {keys}", WARNING)

    async def _word(self, proposal: Proposal) -> None:
        def worded(_: Proposal) -> None:
            self.reload()
            self.controller.display.say(f"{self.key('accept')} writes your wording.", ACCENT)

        await word_hunk(self.controller, proposal, proposal.hunks[0], worded)

    async def do_accept_lock(self) -> None:
        await self.do_accept(lock=True)

    async def do_reject(self, both_true: bool = False) -> None:
        chosen = self._chosen()
        await self.controller.perform(
            lambda force: self.review.reject(*chosen, both_true=both_true, force=force), self.clear_selection
        )

    async def do_both_true(self) -> None:
        await self.do_reject(both_true=True)

    async def do_swap(self) -> None:
        proposal, decisions = self._require_proposal(), self.review.findings.decisions
        if decisions.wins_by_lock(proposal):
            await self.controller.perform(partial(decisions.overrule, proposal))
        else:
            decisions.choose_winner(proposal, None)
            self.reload()

    async def do_redraft(self) -> None:
        await drafting.ask_again(self.controller, self._require_proposal(), partial(open_hunks, self.controller))

    def do_plain(self) -> None:
        self.review.findings.decisions.toggle_plain(self._require_proposal())
        self.reload()

    async def do_edit_draft(self) -> None:
        proposal, decisions = self._require_proposal(), self.review.findings.decisions
        if proposal.has_corrections:
            await (self._word(proposal) if len(proposal.hunks) == 1 else self.do_open())
            return
        draft = decisions.draft(proposal)

        def edit() -> None:
            with edited(self.review, draft.encode()) as content:
                if as_text(content) != draft:
                    decisions.set_draft(proposal, as_text(content))

        self.controller.run_suspended(edit)
        self.reload()

    def do_select(self) -> None:
        if isinstance(item := self.require_item(), Cause):
            self.toggle(set(map(self.key_of, item.proposals)))
        else:
            super().do_select()

    def do_select_all(self) -> None:
        self.toggle({self.key_of(item) for item in self.items if isinstance(item, Proposal)})

    async def do_open(self) -> None:
        if isinstance(item := self.require_item(), Cause):
            self._folded ^= {item.name}
            self._show(self._shown_key)
        elif self.review.drafts.hunks(item):
            self._at_start = False
            await self.controller.open(Hunks(self.controller, item))
        else:
            self.do_read()

    def do_read(self) -> None:
        if not (proposal := self._require_proposal()).memories:
            raise Refused("This proposal writes a new file, so there is no memory to go to.")
        memory = proposal.memories[0]
        edited_here = [edit.anchor.text for edit in proposal.edits if edit.anchor.ref == memory.ref]
        quotes = [quoted for quoted in proposal.finding.quotes if quoted.ref == memory.ref]
        quote = next((quoted for quoted in quotes if quoted.text in edited_here), quotes[0] if quotes else None)
        self.controller.display.read(memory, quote.line if quote else 0, quote=quote.text if quote else "")
