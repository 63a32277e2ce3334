"""A proposal in a few words: what it changes, and the cause that it shares with others."""

import posixpath
from typing import NamedTuple

from reviewer.findings.finding import Anchor
from reviewer.findings.proposal import Proposal
from reviewer.markdown.claims import flat
from reviewer.text.visible import counted

_WORDS_BEFORE = 4
_LONGEST_QUOTE = 200
_BY_FINDING = {
    "secret": "Secrets", "hidden_instruction": "Hidden instructions", "merge_markers": "Unfinished merges",
    "dead_link": "Dead links", "relative_date": "Dates that drift", "index_disagrees": "The index disagrees",
    "moved-name": "Moved in the project", "gone-name": "Gone from the project", "mostly-gone": "Notes on what is gone",
    "model-done": "Done since",
    "called-outdated": "Called outdated", "requested": "Requested", "imported": "From akm", "host-queue": "From akm",
}  # fmt: skip
_BY_RELATION = {"conflict": "Conflicts", "duplicate": "Said twice", "overlap": "Notes that overlap", "none": "Upkeep"}


class Fact(NamedTuple):
    """Read as "subject old → new". Either may be empty."""

    subject: str
    old: str = ""
    new: str = ""
    is_open: bool = False  # nobody has chosen between the two


def cause_of(proposal: Proposal) -> str:
    finding = proposal.finding
    if cause := _BY_FINDING.get(finding.kind) or _BY_FINDING.get(finding.detector):
        return cause
    if finding.relation == "conflict" and finding.favoured is not None:
        return "Overtaken by a later claim"
    return _BY_RELATION[finding.relation]


def fact_of(proposal: Proposal) -> Fact:
    """It reads no file, so a long queue costs little to draw."""
    finding = proposal.finding
    if stated := finding.details.get("fact"):
        old, arrow, new = stated.partition(" → ")
        return _of_move(old, new) if arrow else Fact(stated)
    if finding.external:
        return Fact(finding.external["path"])
    if finding.relation == "conflict":
        return _of_conflict(proposal)
    said = next((each.said for each in finding.anchors if each.text), "")
    subject = _quote(said or (proposal.winner or proposal.memories[0]).description)
    if proposal.winner and len(names := set(proposal.refs)) > 1:
        return Fact(subject, counted(len(names), "note"), "1")
    return Fact(subject or proposal.refs[0])


def _of_conflict(proposal: Proposal) -> Fact:
    anchors = proposal.finding.anchors
    holding = proposal.winning[0] if proposal.winning else anchors[-1]
    rivals = [edit.anchor for edit in proposal.edits] or [each for each in anchors if each.side != holding.side]
    losing = next((each for each in rivals if each.slot == holding.slot), rivals[0] if rivals else holding)
    if losing.values and holding.values and losing.values[0] in losing.said:
        old, new = (", ".join(each.values) for each in (losing, holding))
        return Fact(_words_before(losing), old, new, proposal.undecided)
    if proposal.finding.favoured is not None or not holding.text:
        return Fact(_quote(losing.said) or proposal.memories[0].description)
    return Fact("", _quote(losing.said), _quote(holding.said), proposal.undecided)


def _words_before(anchor: Anchor) -> str:
    """Or, where the value opens the sentence, the words after it."""
    before, _, after = anchor.said.partition(anchor.values[0])
    words = before.replace("`", "").replace("*", "").split()
    return " ".join(words[-2 * _WORDS_BEFORE :]) if words else f"… {' '.join(after.split()[:_WORDS_BEFORE])}"


def _of_move(old: str, new: str) -> Fact:
    """A file that kept its name is told by its two folders. Of any other, the folders that both share are left out."""
    (old_folder, old_name), (new_folder, new_name) = posixpath.split(old), posixpath.split(new)
    if old_name and old_name == new_name:
        return Fact(old_name, f"{old_folder or '.'}/", f"{new_folder or '.'}/")
    shared = posixpath.commonprefix([old.rstrip("/"), new.rstrip("/")]).rfind("/") + 1
    return Fact("", old[shared:], new[shared:])


def _quote(text: str) -> str:
    return flat(text[:_LONGEST_QUOTE])
