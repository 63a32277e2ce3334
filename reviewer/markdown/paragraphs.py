"""A file as a reader sees it. Only the part that is looked at is parsed, so a long note opens like a short one."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from functools import cached_property
from typing import Literal, NamedTuple

from reviewer.markdown.claims import Claim, flat, split_claims
from reviewer.markdown.sections import section_span
from reviewer.markdown.structure import Span, Structure, structure_of

ParagraphKind = Literal["prose", "heading", "code", "row", "header", "other"]

_WORDS_LOOKED_FOR = 24
_PART = 2500  # characters, at the least
_LANDMARK = re.compile(
    r"""^(?:[ ]{0,3}(?P<fence>`{3,}(?=[^`\n]*$)|~{3,})(?P<info>.*)
    |(?P<hashes>\#{1,6})[ ]+(?P<heading>.+)
    |(?P<opening>(?<=\n\n)(?=\S)|[-*+][ ](?=\S)|\d{1,9}\.[ ](?=\S))(?:\*\*(?P<lead>[^*]{4,200})\*\*)?)""",
    re.M | re.X,
)


class Paragraph(NamedTuple):
    """One or more whole lines of a file. Only prose has more than one: those that its writer wrapped."""

    kind: ParagraphKind
    start: int
    end: int  # before its line end
    line: int
    text_start: int  # past its indent and marker


class Section(NamedTuple):
    level: int
    title: str
    start: int


class _Part(NamedTuple):
    paragraphs: list[Paragraph]
    claims: list[Claim]
    headings: list[Claim]


class Paragraphs:
    """The paragraphs and claims of one file. Every place, a claim's too, counts from the top of the file."""

    def __init__(self, text: str, body_start: int = 0) -> None:
        self.text = text.rstrip("\n")
        self.body_start = min(body_start, len(self.text))
        self._parts: dict[int, _Part] = {}

    def at(self, place: int) -> Paragraph:
        paragraphs = self._part(self._part_at(place)).paragraphs
        return paragraphs[max(0, bisect_right(paragraphs, place, key=lambda paragraph: paragraph.start) - 1)]

    def line_at(self, place: int) -> Paragraph:
        """Return the one line that holds this place, as a paragraph of its own."""
        whole, start = self.at(place), self.text.rfind("\n", 0, place) + 1
        line = whole.line + self.text.count("\n", whole.start, start)
        return Paragraph(whole.kind, start, self._line_end(start, whole.end), line, start)

    def after(self, paragraph: Paragraph) -> Paragraph | None:
        return self.at(paragraph.end + 1) if paragraph.end < len(self.text) else None

    def before(self, paragraph: Paragraph) -> Paragraph | None:
        return self.at(paragraph.start - 1) if paragraph.start else None

    def onward(self, place: int) -> Iterator[Paragraph]:
        paragraph: Paragraph | None = self.at(place)
        while paragraph:
            yield paragraph
            paragraph = self.after(paragraph)

    def claims_from(self, place: int) -> Iterator[Claim]:
        """Yield the claim that holds this place, and all later ones. A heading is no claim."""
        for number in range(self._part_at(place), len(self._cuts)):
            claims = self._part(number).claims
            yield from claims[bisect_right(claims, place, key=lambda claim: claim.end) :]

    def claim_before(self, place: int) -> Claim | None:
        for number in range(self._part_at(place), -1, -1):
            claims = self._part(number).claims
            if found := bisect_left(claims, place, key=lambda claim: claim.start):
                return claims[found - 1]
        return None

    def claim_near(self, place: int) -> Claim | None:
        return next(self.claims_from(place), None) or self.claim_before(place)

    def heading_on(self, place: int) -> Claim | None:
        """Return the heading on the line that starts at this place, or holds it."""
        headings = self._part(self._part_at(place)).headings
        return next((heading for heading in headings if self.at(heading.start).start <= place <= heading.end), None)

    def heading_over(self, claim: Claim) -> Claim | None:
        """Return the heading of the section that a claim, or another heading, stands in."""
        block = self._structure.block_at(claim.start - self.body_start)
        above = [step for step in (block.ancestors() if block else ()) if step.kind == "heading"]
        return self.heading_on(self.body_start + above[-1].text_start) if above else None

    def heading_beside(self, heading: Claim, direction: int) -> Claim | None:
        """Return the next heading, or with a negative direction the one before."""
        starts = [self.body_start + block.text_start for block in self._structure.blocks if block.kind == "heading"]
        beyond = (start for start in starts[::direction] if (start - heading.start) * direction > 0)
        return next(filter(None, map(self.heading_on, beyond)), None)

    def section_of(self, heading: Claim) -> Span:
        """Return where this heading's section starts and ends."""
        in_body = heading._replace(start=heading.start - self.body_start, end=heading.end - self.body_start)
        start, end = section_span(self.body, in_body)
        return self.body_start + start, self.body_start + end

    def claim_at(self, span: Span) -> Claim | None:
        """Return the claim or heading that is exactly this stretch of the body."""
        start, end = (self.body_start + offset for offset in span)
        found = self.heading_on(start) or self.claim_near(start)
        return found if found and (found.start, found.end) == (start, end) else None

    @cached_property
    def body(self) -> str:
        return self.text[self.body_start :]

    @property
    def _structure(self) -> Structure:
        return structure_of(self.body)

    def claims_saying(self, text: str) -> list[Claim]:
        """Return the claims that have this text, however it is wrapped now."""
        said = flat(text)
        words = said.split()[:_WORDS_LOOKED_FOR]
        opening = r"\s+".join(map(re.escape, words))
        found = (self.claim_near(match.start()) for match in re.finditer(opening, self.text)) if said else ()
        return list(dict.fromkeys(claim for claim in found if claim and flat(claim.text) == said))

    def place_of(self, quote: str, line: int = 0) -> int | None:
        """Return where a quote starts, choosing the one nearest to `line`.

        It may be one claim however it is wrapped, or several as they stand.
        """
        if saying := self.claims_saying(quote):
            return min(saying, key=lambda claim: abs(claim.line - line)).start
        found = self.text.find(quote, self.body_start) if quote else -1
        return found if found >= 0 else None

    def start_of_line(self, line: int) -> int:
        *above, _ = self.text.split("\n", max(0, line - 1))
        return sum(map(len, above)) + len(above)

    @cached_property
    def line_count(self) -> int:
        return self.text.count("\n") + 1

    @cached_property
    def outline(self) -> list[Section]:
        """The file's headings. Many notes have none, so paragraphs that open in bold then count instead."""
        marks = self._landmarks
        headings = [Section(len(mark["hashes"]), mark["heading"], mark.start()) for mark in marks if mark["heading"]]
        if len(headings) > 1:
            return headings
        leads = [Section(2, flat(mark["lead"]), mark.start()) for mark in marks if mark["lead"]]
        titles = [lead for lead in leads if not lead.title.endswith(":")]
        return sorted([*headings, *titles], key=lambda section: section.start)

    @cached_property
    def _landmarks(self) -> list[re.Match[str]]:
        """Lines outside code at which a heading, a paragraph or an item starts at the left edge."""
        found, fence = [], ""
        for landmark in _LANDMARK.finditer(self.text, self.body_start):
            if not landmark["fence"]:
                found += [] if fence else [landmark]
            elif not fence:
                fence = landmark["fence"]
            elif landmark["fence"].startswith(fence) and not landmark["info"].strip():
                fence = ""
        return found

    @cached_property
    def _cuts(self) -> list[int]:
        cuts = sorted({0, self.body_start} - {len(self.text)}) or [0]
        for landmark in self._landmarks if len(self.text) > _PART else ():
            if landmark.start() - cuts[-1] >= _PART and not self._may_go_on_a_sentence(landmark):
                cuts.append(landmark.start())
        return cuts

    def _may_go_on_a_sentence(self, landmark: re.Match[str]) -> bool:
        """Tell whether this may be a wrapped line that only happens to start with a number and a full stop."""
        above = self.text.rfind("\n", 0, landmark.start() - 1) + 1
        return landmark[0][:1].isdigit() and not self.text[above].isspace()

    def _part_at(self, place: int) -> int:
        return max(0, bisect_right(self._cuts, place) - 1)

    def _part(self, number: int) -> _Part:
        if number not in self._parts:
            start = self._cuts[number]
            end = self._cuts[number + 1] - 1 if number + 1 < len(self._cuts) else len(self.text)
            line, in_header = self.text.count("\n", 0, start) + 1, start < self.body_start
            claims = [
                claim._replace(start=claim.start + start, end=claim.end + start, block=claim.block + start)
                for claim in ([] if in_header else split_claims(self.text[start:end], line))
            ]
            paragraphs = self._paragraphs(start, end, line, claims, "header" if in_header else "other")
            said = [claim for claim in claims if claim.kind != "heading"]
            self._parts[number] = _Part(list(paragraphs), said, [claim for claim in claims if claim.kind == "heading"])
        return self._parts[number]

    def _paragraphs(
        self, start: int, end: int, line: int, claims: list[Claim], otherwise: ParagraphKind
    ) -> Iterator[Paragraph]:
        last_of_block = {claim.block: claim for claim in claims}
        while start <= end:
            stop, kind, text_start = self._line_end(start, end), otherwise, start
            position = bisect_right(claims, start, key=lambda claim: claim.end)
            claim = claims[position] if position < len(claims) and claims[position].start < stop + 1 else None
            if claim and claim.kind == "sentence":
                stop = self._line_end(last_of_block[claim.block].end, end)
                kind, text_start = "prose", max(start, claim.block)
            elif claim and claim.kind == "heading":
                kind, text_start = "heading", max(start, claim.start)
            elif claim:
                kind = "code" if claim.kind == "code" else "row"
            elif otherwise == "other" and self.text[start:stop].lstrip().startswith("|"):
                kind = "row"
            yield Paragraph(kind, start, stop, line, text_start)
            start, line = stop + 1, line + 1 + self.text.count("\n", start, stop)

    def _line_end(self, place: int, limit: int) -> int:
        found = self.text.find("\n", place, limit)
        return limit if found < 0 else found
