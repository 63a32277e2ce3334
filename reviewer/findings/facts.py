"""A proposal in a few words: what it changes, and the cause that it shares with others."""

import posixpath
from typing import NamedTuple

from reviewer.findings.finding import Anchor
from reviewer.findings.proposal import Proposal
from reviewer.markdown.claims import flat
from reviewer.text.visible import counted

_WORDS_BEFORE = 4
_LONGEST_QUOTE = 200
_HEADINGS_BY_SOURCE = {"person": "Requested", "host": "From akm"}


class Fact(NamedTuple):
    """The words of a queue row, read as "subject old → new". Any part may be empty."""

    subject: str
    old: str = ""
    new: str = ""
    is_open: bool = False  # nobody has chosen between the two


def cause_of(proposal: Proposal) -> str:
    """Return the heading under which the queue lists a proposal."""
    finding = proposal.finding
    return _HEADINGS_BY_SOURCE.get(finding.origin.source, finding.category.heading)


def fact_of(proposal: Proposal) -> Fact:
    """Return what a proposal's row says. It reads no file, so a long queue costs little to draw."""
    finding = proposal.finding
    if finding.subject:
        return _of_move(finding.subject, finding.now) if finding.now else Fact(finding.subject)
    if finding.hosted:
        return Fact(finding.hosted.path)
    if finding.relation == "conflict":
        return _of_conflict(proposal)
    said = next((anchor.said for anchor in finding.anchors if anchor.text), "")
    subject = _quote(said or (proposal.winner or proposal.memories[0]).description)
    if proposal.winner and len(names := set(proposal.refs)) > 1:
        return Fact(subject, counted(len(names), "note"), "1")
    return Fact(subject or proposal.refs[0])


def verb_of(proposal: Proposal) -> str:
    """Return the word for what accepting does: the proposal's kind, or more exactly "cut" or "mark"."""
    if proposal.kind != "revise" or not proposal.edits or proposal.case.corrections:
        return proposal.kind
    kept = [bool(edit.text if edit.anchor.becomes is None else edit.anchor.becomes) for edit in proposal.edits]
    return "cut" if not any(kept) else "mark" if proposal.finding.category.marks and all(kept) else "revise"


def _of_conflict(proposal: Proposal) -> Fact:
    anchors = proposal.finding.anchors
    holding = proposal.winning[0] if proposal.winning else anchors[-1]
    rivals = [edit.anchor for edit in proposal.edits] or [anchor for anchor in anchors if anchor.side != holding.side]
    losing = next((anchor for anchor in rivals if anchor.slot == holding.slot), rivals[0] if rivals else holding)
    if losing.values and holding.values and losing.values[0] in losing.said:
        old, new = (", ".join(anchor.values) for anchor in (losing, holding))
        return Fact(_words_before(losing), old, new, proposal.undecided)
    if proposal.finding.category.favoured is not None or not holding.text:
        return Fact(_quote(losing.said) or proposal.memories[0].description)
    return Fact("", _quote(losing.said), _quote(holding.said), proposal.undecided)


def _words_before(anchor: Anchor) -> str:
    """Return the words before a claim's value or, if the value opens the sentence, those after it."""
    before, _, after = anchor.said.partition(anchor.values[0])
    words = before.replace("`", "").replace("*", "").split()
    return " ".join(words[-2 * _WORDS_BEFORE :]) if words else f"… {' '.join(after.split()[:_WORDS_BEFORE])}"


def _of_move(old: str, new: str) -> Fact:
    """Describe a move briefly: by the two folders if the name stayed, and else without the shared folders."""
    (old_folder, old_name), (new_folder, new_name) = posixpath.split(old), posixpath.split(new)
    if old_name and old_name == new_name:
        return Fact(old_name, f"{old_folder or '.'}/", f"{new_folder or '.'}/")
    shared = posixpath.commonprefix([old.rstrip("/"), new.rstrip("/")]).rfind("/") + 1
    return Fact("", old[shared:], new[shared:])


def _quote(text: str) -> str:
    return flat(text[:_LONGEST_QUOTE])
