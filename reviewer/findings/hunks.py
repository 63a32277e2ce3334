"""The parts of a proposal that the person can take or leave: a condensed passage, a mend or a correction."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from reviewer.markdown.passages import Hunk
from reviewer.text.visible import counted

if TYPE_CHECKING:
    from reviewer.audit.status import WrongPassage
    from reviewer.audit.verdict import Verdict
    from reviewer.text.guard import Flag


class PlacedHunk(NamedTuple):
    """A hunk with its place in the note, and whether the person takes it."""

    number: int  # from 1
    hunk: Hunk
    start: int
    line: int
    taken: bool
    passage: "WrongPassage | None" = None  # of a reader's correction
    ref: str = ""  # of a rule's mend: the note that it stands in
    is_own: bool = False  # the person worded it

    @property
    def verdict(self) -> "Verdict | None":
        """Who found the passage wrong, why, and with which evidence."""
        return self.passage.verdict if self.passage else None

    @property
    def has_edit(self) -> bool:
        """Whether there is a wording to take. A reader may call a claim wrong without giving one."""
        return self.passage is None or self.passage.edit is not None

    @property
    def is_left(self) -> bool:
        """Whether it has a wording that the person has left out."""
        return self.has_edit and not self.taken

    @property
    def flags(self) -> "list[Flag]":
        """What the guard finds dropped or invented."""
        if self.ref or self.is_own:
            return []
        if self.passage is None:
            from reviewer.text import rewording

            return rewording.flags(self.hunk.old, self.hunk.new, self.hunk.later)
        from reviewer.audit import correction

        edit = self.passage.edit
        return correction.flags(edit.correction, self.passage.verdict.evidence) if edit else []

    @property
    def is_safe(self) -> bool:
        """Whether condensing drops only history, or a correction is sure and invents nothing."""
        if self.passage is None:
            return all(flag.of_record for flag in self.flags)
        return (self.is_own or self.passage.verdict.sure) and all(flag.change == "drops" for flag in self.flags)


def hunks_summary(hunks: Sequence[PlacedHunk]) -> str:
    """Say how many hunks are taken, and how many of those deserve a closer look."""
    taken = [placed for placed in hunks if placed.taken]
    flagged = sum(not placed.is_safe for placed in taken)
    if any(placed.passage for placed in hunks):
        worded = sum(placed.has_edit for placed in hunks)
        parts = [f"Accepting writes {len(taken)} of {counted(worded, 'correction')}."] * bool(worded)
        parts += [f"In {flagged} the reader is unsure, or brings in what its evidence lacks."] * bool(flagged)
        parts += [f"{counted(len(hunks) - worded, 'passage')} with no wording."] * (worded < len(hunks))
        return " ".join(parts)
    if any(placed.ref for placed in hunks):
        return f"{len(taken)} of {counted(len(hunks), 'hunk')} taken."
    saved = sum(len(placed.hunk.old.encode()) - len(placed.hunk.new.encode()) for placed in taken)
    doubt = f"The guard flags more than history in {flagged} of them." if flagged else "Only history goes."
    return f"{len(taken)} of {counted(len(hunks), 'hunk')} taken, {counted(saved, 'byte')} saved. {doubt}"
