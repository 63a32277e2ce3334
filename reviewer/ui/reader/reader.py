"""The base of the reader: showing a note, moving in it, and following its links."""

import re
from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from textual.app import ComposeResult
from textual.containers import Container
from textual.content import Content
from textual.widgets import Static

from reviewer.errors import Refused
from reviewer.markdown.claims import Claim
from reviewer.memory.model import Memory
from reviewer.text.visible import counted
from reviewer.ui.actions import READER
from reviewer.ui.controller import Controller
from reviewer.ui.dialogs import Option, Picker
from reviewer.ui.memory_view import status_line
from reviewer.ui.panes.pane import TabView
from reviewer.ui.prose import quoted
from reviewer.ui.reader import aside, outline
from reviewer.ui.reader.verdicts import NoteVerdicts
from reviewer.ui.remark_view import STYLES, pressing_first, sign_of, tally
from reviewer.ui.text import ACCENT, MUTED, Block, line
from reviewer.ui.verdict_view import tally_line, verdict_line, verdict_sign
from reviewer.ui.widgets.note_view import NoteView, ScreenRow
from reviewer.ui.widgets.text_pane import TextPane

if TYPE_CHECKING:
    from reviewer.review import Excerpt, Mention, Remark
    from reviewer.review.audit import ClaimStatus


class _Visit(NamedTuple):
    """A place that the person left by a link, and can return to."""

    ref: str
    place: int
    top: ScreenRow


class Reader(TabView):
    """Shows one note. `SearchingReader` and then `ClaimReader` add the other keys."""

    tab = READER

    def __init__(self, controller: Controller) -> None:
        super().__init__(controller)
        self.note = NoteView(self._cursor_moved, self._calm_sign)
        self.aside = TextPane()
        self.memory: Memory | None = None
        self.remarks: list[Remark] = []
        self.verdicts = NoteVerdicts(controller, self._show_marks)
        self._tally = Static(id="tally")
        self.shows_evidence = False
        self._mentions: list[Mention] | None = None
        self._code: tuple[Claim | None, list[Excerpt]] = None, []
        self._looks_up_code = False
        self._trail: list[_Visit] = []
        self._aside_subject: object = None  # the claim or section that the aside shows. None has it drawn anew

    def compose(self) -> ComposeResult:
        yield self._tally
        yield Container(self.note, self.aside, classes="reading")

    def start(
        self, memory: Memory, line_number: int = 0, pattern: re.Pattern[str] | None = None, quote: str = ""
    ) -> None:
        """Open a note at the first match, or else at that quote or line."""
        self._trail, self.note.pattern = [], pattern
        self._show_evidence(False)
        page = self.controller.page_of(memory)
        match = pattern.search(page.text, page.body_start) if pattern else None
        place = match.start() if match else page.place_of(quote, line_number) or page.start_of_line(line_number)
        self._load(memory, place)

    @property
    def shown(self) -> Memory:
        assert self.memory
        return self.memory

    @property
    def has_newer_tally(self) -> bool:
        """Whether the note's verdicts were found to differ from what the list says."""
        return self.verdicts.tally not in (None, (self.controller.tallies or {}).get(self.shown.ref))

    def require_claim(self) -> Claim:
        if self.note.claim is None:
            raise Refused(f"This note has no claim. {self.key('edit_file')} opens it in your editor.")
        return self.note.claim

    def to_audit(self) -> list[str]:
        return [] if self.shown.outside else [self.shown.ref]

    def remarks_here(self) -> "list[Remark]":
        return pressing_first(remark for remark in self.remarks if remark.claim and remark.claim == self.note.claim)

    def reload(self) -> None:
        """Show the note as it is now. If it was edited, the cursor stays with its claim."""
        now, claim, old = self.review.reading.look_up(self.shown.ref), self.note.claim, self.note.page
        if now is None:
            self.controller.display.close_reader()
            self.controller.display.say(f"{self.shown.ref} is gone. If it was deleted, Changes can bring it back.")
        elif now.digest != self.shown.digest:
            page, place = self.controller.page_of(now), self.note.place
            same = sorted(page.claims_saying(claim.text if claim else ""), key=lambda other: abs(other.start - place))
            shift = same[0].start - place if same else page.body_start - old.body_start
            top = self.note.top._replace(origin=max(0, self.note.top.origin + shift) if self.note.top.origin else 0)
            self._load(now, place + shift, top)
        else:
            self.memory = now
            self._read_remarks()

    def _load(self, memory: Memory, place: int, top: ScreenRow | None = None) -> None:
        if self.memory is None or memory.ref != self.memory.ref:
            self._mentions = None
        self.memory, self.remarks = memory, []
        self.verdicts.clear()
        self.note.show(self.controller.page_of(memory), place, top)
        self._read_remarks()
        self.call_after_refresh(
            self.controller.with_bodies,
            partial(self.review.reading.mentions, memory),
            partial(self._mentions_arrived, memory),
        )

    def _read_remarks(self) -> None:
        self.remarks = self.review.reading.remarks(
            self.shown, self.note.page, self.controller.freshness.get(self.shown.ref)
        )
        self.call_after_refresh(self._look_up_verdicts)  # its thread would hold up the paint
        self._show_marks()

    def _look_up_verdicts(self) -> None:
        self.verdicts.look_up(self.shown, self.note.page)

    def _show_marks(self) -> None:
        """Give each claim the sign of its most pressing remark, or else of its verdict."""
        signs = [(remark.claim, sign_of(remark.kind)) for remark in pressing_first(self.remarks) if remark.claim]
        signs += [(claim, verdict_sign(status)) for claim, status in self.verdicts.needing_attention.items()]
        self.note.signs = {}
        for claim, sign in signs:
            self.note.signs.setdefault(claim, sign)
        self._tally.update(tally_line(self.verdicts.tally) if self.verdicts.tally else "", layout=False)
        self.note.border_title = line(
            (f" {self.shown.ref}  ", "bold"), status_line(self.shown, self.controller.now), " "
        )
        self.note.redraw()
        self._aside_subject = None
        self._cursor_moved()

    def _calm_sign(self, claim: Claim) -> Content | None:
        status = self.verdicts.status_of(claim) if self.verdicts.tally and self.verdicts.tally.read else None
        return verdict_sign(status) if status and status.reading else None

    def _mentions_arrived(self, memory: Memory, mentions: "list[Mention]") -> None:
        if memory.ref == self.shown.ref:
            self._mentions, self._aside_subject = mentions, None
            self._cursor_moved()

    def _cursor_moved(self) -> None:
        if self.memory is None:
            return
        note = self.note
        where = f"line {note.claim.line} of {note.page.line_count} · " if note.claim else ""
        position = line(tally(self.remarks), (f"{where}{note.share_read():.0%}", MUTED))
        self.controller.display.show_hint(line() if self.shows_evidence else self._hint(), position)
        is_about_claim = self.shows_evidence or self.remarks_here() or self._status_here()
        subject = (note.claim if is_about_claim else outline.section_at(note.page, note.place),)
        if subject != self._aside_subject:
            self._aside_subject = subject
            self.aside.show(self._aside_blocks)

    def _hint(self) -> Content:
        """Return what the status line says of the claim, heading or section under the cursor."""
        note, remarks, status = self.note, self.remarks_here(), self._status_here()
        hint = verdict_line(status) if status else line()
        if remarks and not (status and remarks[0].kind == "wrong"):
            kind = remarks[0].kind
            hint = line((f"{kind.capitalize()}: ", STYLES[kind]), quoted(remarks[0].message))
        if note.claim and note.claim.kind == "heading" and (note.section or not hint):
            lines = note.section.text.count("\n") + 1 if note.section else 1
            what = f"The section, {counted(lines, 'line')}" if note.section else "The heading alone"
            keys = f"{self.key('lock')} locks, {self.key('edit')} edits, {self.key('archive')} cuts"
            hint = line((f"{what}: ", ACCENT), f"{keys}, {self.key('escape')} leaves it.")
        return hint

    def _status_here(self) -> "ClaimStatus | None":
        return self.verdicts.status_of(self.note.claim) if self.note.claim else None

    def _aside_blocks(self) -> Iterator[Block]:
        status = self._status_here()
        if self.shows_evidence:
            yield from aside.evidence(self.controller, self._cited_code(), self.remarks_here(), status)
        else:
            yield from aside.brief(self.controller, self.remarks_here(), status)
        yield from aside.header_verdicts(self.controller, self.verdicts.in_header)
        yield from aside.about(self.controller, self.shown, self.remarks, self._mentions)
        yield from outline.outline_blocks(self.note.page, self.note.place)

    def _cited_code(self) -> "list[Excerpt]":
        """Return the code that the current claim cites.

        It is empty until it has been looked up, one claim at a time.
        """
        claim = self.note.claim

        def arrived(code: "list[Excerpt]") -> None:
            self._code, self._looks_up_code = (claim, code), False
            self.aside.show(self._aside_blocks, keep_place=True)

        if claim and claim != self._code[0] and not self._looks_up_code:
            self._looks_up_code, freshness = True, self.controller.freshness.get(self.shown.ref)
            self.controller.background.run_in_thread(partial(self.review.reading.cited_code, claim, freshness), arrived)
        return self._code[1] if claim == self._code[0] else []

    def _show_evidence(self, shown: bool) -> None:
        self.shows_evidence, self._aside_subject = shown, None
        self.set_class(shown, "-evidence")
        self.aside.border_title = line(" Evidence " if shown else " About ")

    def do_evidence(self) -> None:
        self._show_evidence(not self.shows_evidence)
        self._cursor_moved()

    def do_source(self) -> None:
        self.note.toggle_source()

    def do_down(self) -> None:
        self.note.step(1)

    def do_up(self) -> None:
        self.note.step(-1)

    def do_page_down(self) -> None:
        self.note.scroll_pages(1)

    def do_page_up(self) -> None:
        self.note.scroll_pages(-1)

    do_next_page, do_previous_page = do_page_down, do_page_up

    def do_detail_down(self, direction: int = 1) -> None:
        if self.shows_evidence:
            self.aside.scroll_by(direction)
        else:
            self.note.scroll_pages(direction / 2)

    def do_detail_up(self) -> None:
        self.do_detail_down(-1)

    def do_top(self) -> None:
        self.note.go_to(0, to_top=True)

    def do_bottom(self) -> None:
        self.note.go_to(len(self.note.page.text))

    def do_next_finding(self, direction: int = 1) -> None:
        if not self.note.signs:
            raise Refused("No claim of this note is marked as wrong, due, disputed, stale, locked or new.")
        self._jump(sorted(claim.start for claim in self.note.signs), self.note.place, direction)

    def do_previous_finding(self) -> None:
        self.do_next_finding(-1)

    def _go_to(self, place: int) -> None:
        self.note.go_to(place)
        if heading := self.note.page.heading_on(place):
            self.note.select(heading, whole_section=False)

    def _jump(self, places: list[int], after: int, direction: int) -> int:
        """Go to the next of these places, wrapping round at the end, and return its index."""
        passed = sum(place <= after if direction > 0 else place < after for place in places)
        number = (passed - (direction < 0)) % len(places)
        self._go_to(places[number])
        return number

    async def do_outline(self) -> None:
        async def to_section(place: int) -> None:
            self.note.go_to(place, to_top=True)

        async def to_mention(mention: "Mention") -> None:
            page = self.controller.page_of(mention.memory)
            await self.visit(mention.memory, page.start_of_line(page.line_count + 1 - mention.line_from_end))

        await self.controller.open(
            outline.picker(self.note.page, self.note.place, self._mentions or [], to_section, to_mention)
        )

    async def do_open(self) -> None:
        """Follow one of the claim's links, or go to a note that disputes it. With neither, show its evidence."""
        links = self.review.reading.links_in(self.shown, self.require_claim())
        targets = {memory.ref: (memory, "") for memory in links.values() if memory}
        for rival in (rival for remark in self.remarks_here() for rival in remark.rivals):
            if memory := self.review.reading.look_up(rival.ref):
                targets[f"{rival.ref}:{rival.line}"] = memory, rival.text
        options = [self._link_option(name, *target) for name, target in targets.items()]
        if len(options) > 1:
            await self.controller.open(Picker("Follow which?", "j k move   enter goes there   esc closes", options))
        elif options:
            await options[0].choose()
        elif links:
            raise Refused(f"No note is named {next(iter(links))}. {self.key('edit')} edits the link.")
        else:
            self.do_evidence()

    def _link_option(self, name: str, memory: Memory, quote: str) -> Option:
        page = self.controller.page_of(memory)
        place = page.place_of(quote) or 0
        detail = partial(outline.preview, page, place)
        return Option(lambda _: line(name), detail, partial(self.visit, memory, place))

    async def visit(self, memory: Memory, place: int) -> None:
        self._trail.append(_Visit(self.shown.ref, self.note.place, self.note.top))
        self._load(memory, place)
        self.controller.display.say(f"{self.key('back')} returns to {self._trail[-1].ref}.", MUTED)

    def do_back(self) -> None:
        while self._trail:
            ref, place, top = self._trail.pop()
            if memory := self.review.reading.look_up(ref):
                self._load(memory, place, top)
                return
        self.do_close()

    def do_escape(self) -> None:
        if self.note.claim and self.note.claim.kind == "heading":
            self.note.go_to(self.note.claim.start)
        elif self.shows_evidence:
            self.do_evidence()
        else:
            self.do_close()

    def do_close(self) -> None:
        self.controller.display.close_reader()
