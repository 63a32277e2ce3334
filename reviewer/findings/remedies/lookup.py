"""Look up the remedy for a finding, and turn the finding into a proposal."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from importlib import import_module

from reviewer.errors import Refused
from reviewer.findings.case import Case, Draft
from reviewer.findings.categories import Category
from reviewer.findings.proposal import Edit, Proposal
from reviewer.findings.remedies.in_place import InPlace
from reviewer.findings.remedies.remedy import Remedy
from reviewer.findings.state import CurrentState
from reviewer.markdown.encoding import with_newline
from reviewer.stash.stash import Stash


@cache
def remedy_for(category: Category) -> Remedy:
    module, name = category.remedy.split(".")
    remedy: Remedy = getattr(import_module(f"{__package__}.{module}"), name)()
    return remedy


def resolve(case: Case, state: CurrentState) -> Proposal | None:
    """Return what a finding proposes now, or None if it has lapsed, is decided, or its file cannot be read."""
    remedy = remedy_for(case.finding.category)
    remainder = state.readings.remainder(case, state.decided, isinstance(remedy, InPlace))
    if remainder is None:
        return None
    case = _with_plain_line_ends(_without_stale_bodies(remainder, state.stash))
    try:
        proposal = remedy.resolve(case, state)
    except Refused:
        return None
    except Exception:  # a model may have written anything, and the queue must open all the same
        if case.draft == Draft():
            raise
        return resolve(case._replace(draft=Draft()), state)
    if proposal is None or not (drafted := case.corrections):
        return proposal
    edits = (
        Edit(edit.anchor, drafted[edit.anchor.text]) if edit.anchor.text in drafted else edit for edit in proposal.edits
    )
    return replace(proposal, edits=tuple(edits))


def _with_plain_line_ends(case: Case) -> Case:
    """Give a draft the line ends that every body has in memory. A lone CR would be a line to the parser alone."""
    draft = case.draft
    if draft == Draft():
        return case
    return case._replace(
        draft=draft._replace(
            body=draft.body and with_newline(draft.body, "\n"),
            corrections={old: with_newline(new, "\n") for old, new in draft.corrections.items()},
            hunks=tuple(hunk._replace(new=with_newline(hunk.new, "\n")) for hunk in draft.hunks),
        )
    )


def _without_stale_bodies(case: Case, stash: Stash) -> Case:
    """Drop a drafted body whose note has since been edited or locked, because it would overwrite that note."""

    def is_stale(base: Mapping[str, str]) -> bool:
        memories = ((stash.lookup(ref), text_hash) for ref, text_hash in base.items())
        return any(memory is None or memory.hot or memory.text_hash != text_hash for memory, text_hash in memories)

    if is_stale(case.draft.base):
        case = case._replace(draft=case.draft._replace(body=None))
    if is_stale(case.choice.base):
        case = case._replace(choice=case.choice._replace(body=None))
    return case
