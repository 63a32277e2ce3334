"""The reader's actions that change a note: locking, editing, cutting, and deciding a proposal."""

from collections.abc import Awaitable, Callable, Iterator
from functools import partial

from textual.content import Content

from reviewer.errors import Refused
from reviewer.markdown.claims import Claim, flat
from reviewer.memory.model import Memory
from reviewer.review import Filter, Proposal
from reviewer.text.visible import visible
from reviewer.ui import pickers
from reviewer.ui.dialogs import Option, SearchPicker
from reviewer.ui.hunks import Hunks
from reviewer.ui.panes.memory_pane import edit_in_editor
from reviewer.ui.prose import quoted
from reviewer.ui.purge import start_purge
from reviewer.ui.reader.searching import SearchingReader
from reviewer.ui.text import ACCENT, BAD, BLANK, GOOD, MUTED, Block, Hanging, line

_IN_NO_SECTION = "This claim stands under no heading, so it is in no section."


class ClaimReader(SearchingReader):
    """The whole reader. Its keys act on the claim, heading or section under the cursor."""

    def _writable(self) -> Memory:
        """Return the note, or refuse if it is outside the stash."""
        if self.shown.outside:
            raise Refused(f"{self.shown.ref} is outside this stash, so it is only read here.")
        return self.shown

    def do_select_section(self) -> None:
        """Select the section around the cursor, then the one around that, and at last a claim again."""
        note, claim = self.note, self.require_claim()
        is_on_heading = claim.kind == "heading" and not note.section
        if heading := claim if is_on_heading else note.page.heading_over(claim):
            note.select(heading, whole_section=True)
        elif note.section:
            note.go_to(claim.start)
        else:
            raise Refused(_IN_NO_SECTION)

    def do_select_heading(self) -> None:
        note, claim = self.note, self.require_claim()
        if heading := claim if note.section else note.page.heading_over(claim):
            note.select(heading, whole_section=False)
        else:
            raise Refused("No heading stands above this.")

    async def do_lock(self) -> None:
        memory, claim, section = self._writable(), self.require_claim(), bool(self.note.section)
        await self.controller.perform(lambda _: self.review.reading.toggle_claim_lock(memory, claim, section))

    async def do_archive(self) -> None:
        await self._edit(self._writable(), self.require_claim(), bool(self.note.section), "")

    async def do_move_section(self) -> None:
        memory, claim = self._writable(), self.require_claim()
        heading = claim if claim.kind == "heading" else self.note.page.heading_over(claim)
        if heading is None:
            raise Refused(_IN_NO_SECTION)
        await self.controller.perform(lambda force: self.review.slimming.move_section(memory, heading.line, force))

    async def do_edit(self) -> None:
        memory, claim, section = self._writable(), self.require_claim(), self.note.section
        title = f"Edit the {'section' if section else 'heading' if claim.kind == 'heading' else 'claim'}"
        await self._open_editor(title, section or claim, partial(self._edit, memory, claim, bool(section)))

    async def do_contradict(self) -> None:
        """Ask what is true instead of the claim: a new wording, nothing, a rival claim or another note."""
        memory, claim = self._writable(), self.require_claim()
        if claim.kind == "heading":
            raise Refused(
                f"Only a claim can be wrong. {self.key('edit')} edits this, and {self.key('archive')} cuts it."
            )
        replace = partial(self._replace, memory, claim)
        rivals = [
            Option(
                partial(_row, line(f"  {rival.ref}:{rival.line}  "), rival.text),
                partial(_replacement_preview, claim, "", f"{rival.ref} says instead:", rival.text),
                partial(replace, None if rival.ref == memory.ref else self.review.reading.look_up(rival.ref)),
            )
            for remark in self.remarks_here()
            for rival in remark.rivals
            if remark.kind == "disputed"
        ]
        loses = not any(remark.wins for remark in self.remarks_here())
        others = Filter([other for other in self.review.memories() if other.current and other.ref != memory.ref])

        def options(typed: str) -> tuple[list[Option], int]:
            new = typed if claim.kind == "sentence" else ""  # a row or a block of code has a form to keep
            write = partial(replace, None, new)
            reword = partial(self._open_editor, "What is true instead?", claim, partial(replace, None))
            label = f"  Replace it with: {new}" if new else "  Correct its wording…"
            first = Option(
                partial(_row, line((label, ACCENT)), ""),
                partial(_replacement_preview, claim, new),
                write if new else reword,
            )
            cut = Option(
                partial(_row, line(("  No successor", ACCENT)), ""),
                partial(_replacement_preview, claim, ""),
                partial(replace, None),
            )
            found = pickers.memory_options(self.controller, others.apply(typed), replace) if typed else []
            return [first, cut, *rivals, *found], 2 if rivals and loses and not typed else 0

        title = f"Contradict line {claim.line}. What is true instead?"
        hint = "type it, or the name of a note   ↑↓ move   enter picks   esc cancels"
        await self.controller.open(SearchPicker(title, hint, options, "Type what is true"))

    async def do_accept(self) -> None:
        proposal = self._require_proposal()
        if proposal.kind == "purge":
            await self.do_purge()
            return
        if await self._opens_hunks(proposal):
            return
        if not self.shows_evidence:
            self.do_evidence()
            self.controller.display.say(f"This is what accepting writes. {self.key('accept')} again accepts.", ACCENT)
            return
        await self.controller.perform(lambda force: self.review.accept(proposal, force=force))

    async def do_reject(self) -> None:
        proposal = self._require_proposal()
        if not await self._opens_hunks(proposal, leave=True):
            await self.controller.perform(lambda force: self.review.reject(proposal, force=force))

    async def _opens_hunks(self, proposal: Proposal, leave: bool = False) -> bool:
        """Open a proposal's hunks at this claim if it has several, and return whether it did."""
        # A key on one claim must not decide the note's other corrections unseen.
        placed = proposal.hunk_on(self.note.claim) if self.note.claim else None
        if placed is None or len(proposal.hunks) == 1:
            return False
        if leave:
            left = {other.number for other in proposal.hunks if other.is_left}
            proposal = self.review.drafts.leave_hunks(proposal, left | {placed.number})
        await self.controller.open(Hunks(self.controller, proposal, placed.number))
        return True

    async def do_edit_file(self) -> None:
        await edit_in_editor(self.controller, self._writable())

    async def do_history(self) -> None:
        await pickers.show_history(self.controller, self._writable().ref)

    async def do_purge(self) -> None:
        ref = self._writable().ref
        leaks = (
            remark.proposal for remark in self.remarks_here() if remark.proposal and remark.proposal.kind == "purge"
        )
        lines = (quote.line for proposal in leaks for quote in proposal.finding.quotes if quote.ref == ref)
        await start_purge(self.controller, ref, next(lines, None))

    def _require_proposal(self) -> Proposal:
        if proposal := next((remark.proposal for remark in self.remarks_here() if remark.proposal), None):
            return proposal
        raise Refused(f"No proposal is about this claim. {self.key('next_finding')} goes to the next finding.")

    async def _open_editor(self, title: str, claim: Claim, then: Callable[[str], Awaitable[object]]) -> None:
        from reviewer.ui.reader.claim_editor import ClaimEditor

        if visible(claim.text) != claim.text:
            raise Refused(f"It holds invisible characters. Cut it, or press {self.key('edit_file')} for your editor.")
        await self.controller.open(
            ClaimEditor(title, flat(claim.text) if claim.kind == "sentence" else claim.text, then)
        )

    async def _edit(self, memory: Memory, claim: Claim, section: bool, text: str) -> None:
        await self.controller.perform(lambda force: self.review.reading.edit_claim(memory, claim, text, force, section))

    async def _replace(self, memory: Memory, claim: Claim, by: Memory | None, new: str = "") -> None:
        await self.controller.perform(lambda force: self.review.reading.replace_claim(memory, claim, by, new, force))


def _row(label: Content, text: str, width: int) -> Content:
    return line(label, quoted(text[: width * 2], MUTED))


def _replacement_preview(claim: Claim, new: str, remark: str = "", rival: str = "") -> Iterator[Block]:
    yield Hanging(line(("- ", BAD)), line((flat(claim.text), BAD)))
    if new:
        yield Hanging(line(("+ ", GOOD)), line((new, GOOD)))
    if remark:
        yield from (BLANK, line((remark, MUTED)), quoted(rival))
    yield from (BLANK, line(("The log keeps the old text.", MUTED)))
