"""Every remedy, by the id that a finding names."""

from dataclasses import replace

from reviewer.errors import Refused
from reviewer.findings.finding import Finding
from reviewer.findings.proposal import Edit, Proposal
from reviewer.findings.remedies.citations import Gone, Repoint
from reviewer.findings.remedies.condense import Condense
from reviewer.findings.remedies.conflict import Conflict
from reviewer.findings.remedies.dates import Redate
from reviewer.findings.remedies.duplicates import Merge, Repeat, Retire
from reviewer.findings.remedies.hazards import Hazards
from reviewer.findings.remedies.hosted import Hosted
from reviewer.findings.remedies.links import Relink
from reviewer.findings.remedies.promote import Promote
from reviewer.findings.remedies.remedy import Remedy
from reviewer.findings.remedies.rewrite import Rewrite
from reviewer.findings.remedies.settled import Settled
from reviewer.findings.remedies.states import Archive, Outdated, Revive
from reviewer.findings.state import CurrentState

REMEDIES: dict[str, Remedy] = {
    "conflict": Conflict(),
    "retire": Retire(),
    "merge": Merge(),
    "repeat": Repeat(),
    "archive": Archive(),
    "revive": Revive(),
    "outdated": Outdated(),
    "promote": Promote(),
    "rewrite": Rewrite("rewrite"),
    "revise": Rewrite("revise"),
    "condense": Condense(),
    "settled": Settled(),
    "hosted": Hosted(),
    "repoint": Repoint(),
    "gone": Gone(),
    "relink": Relink(),
    "redate": Redate(),
    "hazard": Hazards(),
}


def resolve(finding: Finding, present: CurrentState) -> Proposal | None:
    """A finding whose remedy only a later release knows is left alone, and so is one whose file cannot be read."""
    remedy = REMEDIES.get(finding.remedy)
    if finding.draft is not None and finding.remedy in ("conflict", "repeat") and _has_moved_on(finding, present):
        finding = replace(finding, draft=None, drafted_by="")  # it would overwrite the newer edits
    try:
        proposal = remedy.resolve(finding, present) if remedy else None
    except Refused:
        return None
    return proposal and replace(proposal, stash=present.stash, edits=_as_drafted(proposal))


def _as_drafted(proposal: Proposal) -> tuple[Edit, ...]:
    drafts = {} if proposal.finding.plain else proposal.finding.corrections
    return tuple(Edit(e.anchor, drafts[e.anchor.text]) if e.anchor.text in drafts else e for e in proposal.edits)


def _has_moved_on(finding: Finding, present: CurrentState) -> bool:
    return not all(each.unchanged for each in present.placed(finding.anchors))
