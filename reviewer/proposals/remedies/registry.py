"""Every remedy, by the id that a finding names."""

from dataclasses import replace

from reviewer.detectors.finding import Finding
from reviewer.errors import Refused
from reviewer.proposals.present import Present
from reviewer.proposals.proposal import Edit, Proposal
from reviewer.proposals.remedies.citations import Gone, Repoint
from reviewer.proposals.remedies.condense import Condense
from reviewer.proposals.remedies.conflict import Conflict
from reviewer.proposals.remedies.dates import Redate
from reviewer.proposals.remedies.duplicates import Merge, Repeat, Retire
from reviewer.proposals.remedies.hazards import Hazards
from reviewer.proposals.remedies.hosted import Hosted
from reviewer.proposals.remedies.links import Relink
from reviewer.proposals.remedies.promote import Promote
from reviewer.proposals.remedies.remedy import Remedy
from reviewer.proposals.remedies.rewrite import Rewrite
from reviewer.proposals.remedies.settled import Settled
from reviewer.proposals.remedies.states import Archive, Outdated, Revive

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


def resolve(finding: Finding, present: Present) -> Proposal | None:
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


def _has_moved_on(finding: Finding, present: Present) -> bool:
    return not all(each.unchanged for each in present.placed(finding.anchors))
