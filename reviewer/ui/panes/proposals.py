"""The Proposals tab: one key decides each, and the cursor is then on the next."""

from collections.abc import Iterable, Sequence

from textual.content import Content

from reviewer.editor import edited
from reviewer.errors import Refused
from reviewer.markdown.encoding import as_text
from reviewer.review import Proposal
from reviewer.ui.panes.pane import Pane
from reviewer.ui.proposal_view import proposal_detail, proposal_row
from reviewer.ui.text import Block


class ProposalsPane(Pane[Proposal]):
    tab = "proposals"
    noun = "proposal"
    _before: Sequence[Proposal] = ()

    def key_of(self, item: Proposal) -> str:
        return item.finding.id

    def row(self, item: Proposal, width: int) -> Content:
        return proposal_row(item, self.key_of(item) in self.selected)

    def describe(self, item: Proposal) -> Iterable[Block]:
        preview = self.review.decisions.preview(item)
        return proposal_detail(self.review, item, preview, self.controller.keys, self.detail.size.height)

    def when_empty(self) -> str:
        keys, scan = self.controller.keys, self.review.last_scan()
        if self.controller.scanning:
            return "The scan is running. Proposals appear here as they are found."
        if scan is None:
            return f"Press {keys.key('scan')} to scan for duplicates and conflicts. A scan changes no memory."
        if scan.failed:
            return f"The last scan FAILED on {scan.failed} calls, so there may be more to find.\n" + "\n".join(
                scan.failures
            )
        return f"Nothing is pending. {keys.key('scan')} scans again; {keys.key('show_check')} checks before a long run."

    def reload(self) -> None:
        self._before = self.items
        self.show_items(self.review.proposals() if self.controller.loaded else [])

    def reveal_returned(self) -> None:
        known = set(map(self.key_of, self._before))
        self.reveal(next((key for key in map(self.key_of, self.items) if key not in known), self._shown_key))

    async def do_accept(self, lock: bool = False) -> None:
        chosen = self.targets()
        if len(chosen) == 1 and chosen[0].undecided:
            raise Refused(f"No winner is suggested. Press {self.controller.keys.key('swap')} to pick one.")
        await self.controller.perform(
            lambda force: self.review.accept(*chosen, lock=lock, force=force), self.clear_selection
        )

    async def do_accept_lock(self) -> None:
        await self.do_accept(lock=True)

    async def do_reject(self, both_true: bool = False) -> None:
        chosen = self.targets()
        await self.controller.perform(
            lambda force: self.review.reject(*chosen, both_true=both_true, force=force), self.clear_selection
        )

    async def do_both_true(self) -> None:
        await self.do_reject(both_true=True)

    def do_swap(self) -> None:
        self.review.decisions.choose_winner(self.require_item(), None)
        self.reload()

    def do_plain(self) -> None:
        self.review.decisions.toggle_plain(self.require_item())
        self.reload()

    def do_edit_draft(self) -> None:
        proposal, decisions = self.require_item(), self.review.decisions
        draft = decisions.draft(proposal)

        def edit() -> None:
            with edited(self.review, draft.encode()) as content:
                if as_text(content) != draft:
                    decisions.set_draft(proposal, as_text(content))

        self.controller.outside_screen(edit)
        self.reload()

    def do_open(self) -> None:
        if not (refs := self.require_item().refs):
            raise Refused("This proposal writes a new file, so there is no memory to go to.")
        self.controller.display.go_to("memories", refs[0])
