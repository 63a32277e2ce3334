"""A reader's corrections: checking the wording that it sent, finding its place in a note, and applying it."""

import re
import textwrap
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Literal, NamedTuple

from reviewer.audit.note_text import KeyedClaim, NoteText
from reviewer.audit.verdict import Correction, Evidence
from reviewer.errors import Refused, Unreadable
from reviewer.markdown.claims import Claim, flat, split_claims
from reviewer.markdown.document import parse_document
from reviewer.markdown.edits import with_claims, wrapped_like
from reviewer.markdown.encoding import with_newline
from reviewer.markdown.passages import with_passage
from reviewer.text.secrets import MASK
from reviewer.text.visible import visible

if TYPE_CHECKING:
    from reviewer.text.guard import Flag

_FACTS = ("number", "name", "identifier", "path", "flag", "spelling", "command")  # as the guard calls them
_LIST_MARKER = re.compile(r"[ \t]*(?:>[ \t]*)*(?:[-*+•]|\d+[.)])[ \t]+")
_MARKS = re.compile(r"[ \t]*(?:(?:[-*+•>]|\d+[.)]|#{1,6}|\[.\])[ \t]+)+")
_STARTS_A_BLOCK = re.compile(r"\s*(?:[-*+•]\s|\d+[.)]\s|#{1,6}\s|[>|]|```|~~~)")
_FENCE = re.compile(r"^[ \t>]*(?:(?:[-*+]|\d+[.)]) +)?(?:```|~~~)(?!.*```)", re.M)


class PlacedCorrection(NamedTuple):
    """A correction at its place in a body."""

    correction: Correction
    start: int

    @property
    def end(self) -> int:
        return self.start + len(self.correction.old)

    def overlaps(self, other: "PlacedCorrection") -> bool:
        in_body = "field" not in (self.correction.scope, other.correction.scope)
        return in_body and self.start < other.end and other.start < self.end


def for_lines(note: NoteText, line: int, end: int, new: str) -> PlacedCorrection:
    """Return the correction that puts `new` in the place of whole lines of the body."""
    old, new = "\n".join(note.lines[line - 1 : end]), _tidied(new)
    marker = _LIST_MARKER.match(old)
    if marker and new and not _STARTS_A_BLOCK.match(new):
        new = marker[0] + new.lstrip()  # without its bullet, the text would run on from the item above
    return _checked(note, PlacedCorrection(Correction(old, new, "lines"), note.offset_of(line)))


def for_claim(note: NoteText, keyed: KeyedClaim, new: str) -> PlacedCorrection:
    """Return the correction that puts `new` in the place of one claim, or of the description."""
    claim, new = keyed.claim, _tidied(new)
    if keyed.field:
        return _checked(note, PlacedCorrection(Correction(claim.text, _field_value(keyed.field, new), "field"), 0))
    start = note.body.rfind("\n", 0, claim.start) + 1
    lead, rest = note.body[start : claim.start], note.body[claim.end :].partition("\n")[0]
    if _MARKS.fullmatch(lead) and (_STARTS_A_BLOCK.match(new) or (claim.kind == "heading" and not new)):
        # The reader sent the bullet, box or heading mark too, so that is replaced with the claim.
        indent = lead[: len(lead) - len(lead.lstrip())]
        whole = Correction(lead + claim.text + rest, new and indent + new.lstrip() + rest, "lines")
        return _checked(note, PlacedCorrection(whole, start))
    new = wrapped_like(claim.text, new) if new and claim.kind == "sentence" else new.strip()
    return _checked(note, PlacedCorrection(Correction(claim.text, new, "claim"), claim.start))


def place_of(note: NoteText, claims: Sequence[KeyedClaim]) -> PlacedCorrection:
    """Return a correction that changes nothing yet: of one claim, or of the lines that several fill."""
    first = claims[0]
    if len(claims) == 1:
        scope: Literal["field", "claim"] = "field" if first.field else "claim"
        return PlacedCorrection(Correction(first.claim.text, first.claim.text, scope), first.claim.start)
    lines = "\n".join(note.lines[first.claim.line - 1 : claims[-1].end])
    return PlacedCorrection(Correction(lines, lines, "lines"), note.offset_of(first.claim.line))


def reworded(note: NoteText, placed: PlacedCorrection, field: str, new: str) -> PlacedCorrection:
    """Return a correction with another wording. `field` is the header's key, if it corrects one."""
    new = _field_value(field, _tidied(new)) if field else _tidied(new)
    return _checked(note, placed._replace(correction=placed.correction._replace(new=new)))


def changed_by(note: NoteText, placed: PlacedCorrection, claims: Sequence[KeyedClaim]) -> list[KeyedClaim]:
    """Return those of the claims that a correction rewords. If it only adds to them, that is all of them."""
    if len(claims) > 1:
        start = note.body.rfind("\n", 0, min(placed.start, claims[0].claim.start)) + 1
        after = note.body[start : placed.start] + placed.correction.new + note.body[placed.end : claims[-1].claim.end]
        remaining = {(flat(claim.text), claim.box) for claim in split_claims(textwrap.dedent(after))}
        if changed := [keyed for keyed in claims if (flat(keyed.claim.text), keyed.claim.box) not in remaining]:
            return changed
    return list(claims)


def place(note: NoteText, correction: Correction, first: KeyedClaim) -> PlacedCorrection | None:
    """Return where a correction applies now, given the first of its claims. None if its lines have changed."""
    placed = PlacedCorrection(correction, first.claim.start + correction.offset)
    if correction.scope == "field":
        return placed._replace(correction=correction._replace(old=first.claim.text))
    if placed.start < 0 or not note.body.startswith(correction.old, placed.start):
        return None
    edges = (note.body[max(0, placed.start - 1) : placed.start], note.body[placed.end : placed.end + 1])
    return placed if correction.scope == "claim" or all(edge in ("", "\n") for edge in edges) else None


def is_applied(note: NoteText, correction: Correction, placed: PlacedCorrection | None) -> bool:
    """Tell whether the note has the new wording already, though a claim of the verdict still stands."""
    return bool(correction.new) and correction.new in note.body and (placed is None or correction.old in correction.new)


def corrected(body: str, corrections: Iterable[PlacedCorrection]) -> str:
    """Return a body with these corrections, which must not overlap. One of the description is skipped."""
    for placed in sorted(corrections, key=lambda placed: -placed.start):
        old, new, scope, _ = placed.correction
        if scope == "lines":
            body = with_passage(body, placed.start, placed.end, new)
        elif scope == "claim":
            body = with_claims(body, [(Claim(old, placed.start, placed.end, ""), new)])
    return body


def flags(correction: Correction, evidence: Sequence[Evidence]) -> "list[Flag]":
    """Name what a correction drops, and each value or name that stands in neither the old text nor the evidence."""
    from reviewer.text import guard

    old, new = textwrap.dedent(correction.old), textwrap.dedent(correction.new)
    if not new:
        return [guard.Flag("drops", "claim", claim.text) for claim in split_claims(old)]
    shown = flat(" ".join([old, *(str(value) for item in evidence for value in _shown_by(item))])).casefold()

    def is_shown(text: str) -> bool:
        return bool(re.search(rf"(?<![^\W_]){re.escape(flat(text).casefold())}(?![^\W_])", shown))

    def is_invented(flag: "Flag") -> bool:
        # Code seldom writes an amount beside its unit: `CACHE_SECONDS = 45` shows "45 seconds".
        parts = flag.text.split() if flag.what == "number" else [flag.text]
        return flag.what in _FACTS and not all(map(is_shown, parts))

    found = [flag for flag in guard.flags([old], new) if flag.change == "drops" or is_invented(flag)]
    # The guard names both `2026-03-old-plan` and its parts. The whole is enough.
    wholes = [flag for flag in found if flag.what in ("spelling", "claim")]
    return [flag for flag in found if not any(_is_part(flag, whole) for whole in wholes)]


def _is_part(flag: "Flag", whole: "Flag") -> bool:
    return flag.change == whole.change and flag.text != whole.text and flag.text in whole.text


def _shown_by(evidence: Evidence) -> Iterable[object]:
    """Return what a correction may take from a piece of evidence. A commit's id is mostly written short."""
    return [*evidence.record().values(), str(evidence)]


def _tidied(new: str) -> str:
    return with_newline(new, "\n").strip("\n") if new.strip() else ""


def _field_value(field: str, new: str) -> str:
    """Return the description in `new`, which may be the header's whole line or only its value."""
    if not new:
        raise Refused(f"The {field} cannot be cut. Give its new wording in `new`.")
    if not (key := re.match(rf"\s*[\"']?{field}[\"']?\s*[:=]\s*", new)):
        return flat(new)
    value = new[key.end() :]
    if re.search(r"\n\S", value):
        raise Refused(f"`new` may replace only the {field}, and no other key of the header.")
    if value.startswith(("'", '"', ">", "|")):
        try:
            value = parse_document(f"---\n{field}: {value.rstrip(',')}\n---\n").scalar(field)
        except Unreadable:
            raise Refused(f"The new {field} cannot be read. Give it as one plain line.") from None
    return flat(value) or _field_value(field, "")


def _checked(note: NoteText, placed: PlacedCorrection) -> PlacedCorrection:
    """Refuse a correction that changes nothing, or that would damage the note."""
    from reviewer.markdown.soundness import what_breaks
    from reviewer.stash.hazards import hazards_in

    old, new, scope, _ = placed.correction
    if flat(old) == flat(new):
        raise Refused("The new wording is the same as the old. Correct it, or leave it out.")
    if note.masked(old) != old or new.count(MASK) > old.count(MASK):
        raise Refused("These lines hold a secret, which only a purge removes. Give no new wording for them.")
    if note.masked(new) != new or visible(new) != new and visible(old) == old:
        raise Refused("The new wording holds a secret or invisible characters. Write plain text.")
    if len(hazards_in(new)) > len(hazards_in(old)):
        raise Refused("The new wording holds a secret, a hidden instruction or merge markers. Write plain text.")
    if scope == "field":
        return placed
    if len(_FENCE.findall(old)) % 2 != len(_FENCE.findall(new)) % 2:
        raise Refused("This would leave a code fence open. Keep both of its ``` lines, or replace both.")
    body = corrected(note.body, [placed])
    if not body.strip():
        raise Refused("This would cut the whole note. If nobody needs it, give it the verdict `spent`.")
    if body.lstrip().startswith(("---", "+++", "{")) and not note.body[: placed.start].strip():
        raise Refused("The new wording cannot start a header. Correct only the note's text.")
    if broken := what_breaks(body, [note.body]):  # accepting would be refused, with the note's other corrections
        raise Refused(f"This would leave {broken}. Replace the lines that hold both ends, or keep each end.")
    return placed
