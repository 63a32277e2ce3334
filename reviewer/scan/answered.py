"""From a model's yes to a finding. Each is unsure, however firm the model was."""

from collections.abc import Sequence
from dataclasses import replace

from reviewer.analysis.anchors import anchor_of, quote
from reviewer.analysis.context import ScanContext
from reviewer.analysis.pairs import finding_of
from reviewer.analysis.scope import Passage
from reviewer.checks.overtaken import see
from reviewer.compare.comparison import Comparison
from reviewer.findings import categories
from reviewer.findings.finding import Anchor, Finding, Origin, identify
from reviewer.project.history import Commit
from reviewer.scan.leads import is_short
from reviewer.scan.signs import is_open, tells_of_change
from reviewer.stash.freshness import format_commit
from reviewer.stash.notes import Note
from reviewer.text import guard, status
from reviewer.text.secrets import masked
from reviewer.text.words import words_of


def outdated(context: ScanContext, old: Passage, new: Passage) -> Finding:
    """Whichever loses is marked, and keeps its words: a model knows that they differ, but not in what."""
    anchors = (_anchor(context, old, new, side=0), _anchor(context, new, old, side=1))
    evidence = (quote(old.note, old.claim), quote(new.note, new.claim))
    reason = "The model reads one of these claims as out of date, by what the other says."
    finding = Finding(
        identify("", anchors), categories.CONFLICT, Origin("model-outdated"), anchors, reason, evidence, True
    )
    texts_tell = new.claim.role == "record" or (is_open(old) and tells_of_change(new))
    return replace(finding, category=categories.OVERTAKEN) if texts_tell else finding


def repeated(context: ScanContext, old: Passage, new: Passage) -> Finding | None:
    """Only where a whole short note would go. Whatever the model says, it keeps a fact that the other lacks."""
    a, b = old.note, new.note
    if a is b or not (is_short(a) and is_short(b)) or a.memory.scope != b.memory.scope:
        return None
    only_a, only_b = _own_claims(old, b), _own_claims(new, a)
    if only_a and only_b:
        return None
    shared = ((old.text, new.text),)
    verdict = Comparison("duplicate", 1, "The model reads them as saying the same.", only_a, only_b, shared=shared)
    return finding_of(context.dates, a, b, replace(verdict, rule="model-repeated"), "")


def settled(context: ScanContext, old: Passage, commits: Sequence[Commit]) -> Finding:
    """The commit that is named first is the one that says most of the claim's matter."""
    likeliest = max(commits, key=lambda each: len(words_of(each.subject) & old.words))
    mark = status.marked(old.text, f"settled by {likeliest.id[:7]}{' or a commit near it' * (len(commits) > 1)}")
    anchors = (anchor_of(context.dates, old.note, old.claim)._replace(becomes=mark),)
    named = "; ".join(masked(format_commit(each)) for each in dict.fromkeys((likeliest, *commits)))
    reason = f"The model reads this as done since: {named}"
    finding = Finding(
        identify("settled", anchors), categories.SETTLED, Origin("model-done"), anchors, reason, unsure=True
    )
    return replace(finding, evidence=(quote(old.note, old.claim), likeliest))


def _anchor(context: ScanContext, own: Passage, other: Passage, side: int) -> Anchor:
    anchor = anchor_of(context.dates, own.note, own.claim, side)
    return anchor._replace(becomes=status.marked(own.text, see(own, other)))


def _own_claims(passage: Passage, other: Note) -> tuple[str, ...]:
    lost = (flag for flag in guard.flags([passage.text], other.body) if flag.change == "drops")
    known = {claim.text for claim in other.claims}
    if not any(flag.what != "claim" for flag in lost):
        known.add(passage.text)
    return tuple(claim.text for claim in passage.note.claims if claim.text not in known)
