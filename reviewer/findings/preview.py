"""What a person is shown before deciding: the diff, the evidence, and each reason for a closer look."""

from collections.abc import Iterator, Set
from dataclasses import dataclass, field, replace

from reviewer.errors import Refused
from reviewer.findings import acceptance, host_queue
from reviewer.findings.finding import NoteQuote
from reviewer.findings.proposal import Proposal
from reviewer.findings.remedies.lookup import remedy_for
from reviewer.findings.savings import Saving, saving_of
from reviewer.findings.state import with_current_line
from reviewer.markdown.diff import FileChange
from reviewer.markdown.encoding import as_text
from reviewer.stash.stash import Stash
from reviewer.text import rewording
from reviewer.text.guard import Flag
from reviewer.text.visible import named

UNSURE = "This is a guess, so read its diff."
_UNSURE_BY_SOURCE = {
    "reader": "A reader's finding is a guess until you take it.",
    "correction": "These claims share words with the corrected one, and may still mean something else.",
}


@dataclass(frozen=True)
class Preview:
    changes: list[FileChange] = field(default_factory=list)  # exactly what accepting writes
    flags: list[Flag] = field(default_factory=list)
    cautions: list[str] = field(default_factory=list)  # like flags, each keeps it out of a bulk accept
    notes: list[str] = field(default_factory=list)
    evidence: list[NoteQuote] = field(default_factory=list)  # with the lines on which it stands now
    saving: Saving = field(default_factory=Saving)

    @property
    def warnings(self) -> list[str]:
        return [*map(str, self.flags), *self.cautions]

    @property
    def obstacle(self) -> str:
        """The reason why the proposal cannot be accepted as it is, or "" if accepting would write something."""
        return self.cautions[-1] if self.cautions and not self.changes else ""


def preview(proposal: Proposal, stash: Stash, loaded_at_start: Set[str] = frozenset()) -> Preview:
    """Return what accepting a proposal would write, with its warnings. Only the saving needs `loaded_at_start`."""
    try:
        shown = _of_plan(proposal, stash, loaded_at_start)
    except Refused as error:
        shown = Preview(cautions=[f"It cannot be accepted as it is. {error}"])
    except Exception as error:  # a model may have written anything, and the queue must open all the same
        if not proposal.case.drafted_by:
            raise
        shown = Preview(cautions=[f"Its draft cannot be read ({type(error).__name__}). Ask for another, or reject it."])
    cautions = [
        *([_UNSURE_BY_SOURCE.get(proposal.finding.origin.source, UNSURE)] if proposal.unsure else []),
        *proposal.cautions,
        *shown.cautions,
        *_on_instructions(shown, stash),
    ]
    return replace(
        shown, cautions=cautions, evidence=[with_current_line(stash, quote) for quote in proposal.finding.quotes]
    )


def concealed(shown: Preview, stash: Stash, refs: set[str]) -> Preview:
    """Return a preview with the secrets of these memories masked."""
    from reviewer.stash.hazards import secret_values, without_values

    values = secret_values(stash, refs)

    def masked(data: bytes | None) -> bytes | None:
        return data and without_values(as_text(data), values).encode()

    return replace(
        shown,
        changes=[FileChange(path, masked(before), masked(after)) for path, before, after in shown.changes],
        flags=[flag._replace(text=without_values(flag.text, values)) for flag in shown.flags],
        cautions=[without_values(caution, values) for caution in shown.cautions],
        evidence=[quote._replace(text=without_values(quote.text, values)) for quote in shown.evidence],
    )


def _on_instructions(shown: Preview, stash: Stash) -> list[str]:
    """Return the caution that keeps an edit of the project's instruction files out of every bulk accept."""
    edited = [ref for change in shown.changes if (ref := stash.folder.instruction_refs.get(change.path))]
    return [f"This edits the project's instructions: {named(edited)}."] if edited else []


def _of_plan(proposal: Proposal, stash: Stash, loaded_at_start: Set[str]) -> Preview:
    if proposal.undecided:
        return Preview(cautions=["No winner is suggested: pick one."])
    if proposal.finding.hosted:
        plan = host_queue.plan_for(stash, proposal)
        cautions = [
            *filter(None, [host_queue.staleness(stash, proposal.finding)]),
            *host_queue.cautions(plan, proposal),
        ]
        return Preview(plan.changes(), host_queue.flags(plan), cautions)
    plan = acceptance.plan_for(stash, proposal)
    draft = remedy_for(proposal.finding.category).new_body(proposal, stash)
    flags = [*(draft.flags if draft else ()), *_of_corrections(proposal)]
    retired = (memory for memory in proposal.losers if memory.ref in proposal.retires)
    saving = saving_of(stash, plan.changes(), retired, loaded_at_start)
    return Preview(plan.changes(), flags, notes=list(dict.fromkeys(plan.notes)), saving=saving)


def _of_corrections(proposal: Proposal) -> Iterator[Flag]:
    case = proposal.case
    for anchor, text, _ in proposal.edits if case.body is None else ():
        if case.corrections.get(anchor.text) == text:
            yield from rewording.of_correction(anchor.text, text, proposal.grounds)
