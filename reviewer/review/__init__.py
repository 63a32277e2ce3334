"""The one door to a stash, for both front ends and for programs. `docs/api.md` names what is stable."""

from typing import TYPE_CHECKING

from reviewer.findings.facts import cause_of, fact_of, verb_of
from reviewer.findings.hunks import PlacedHunk, hunks_summary
from reviewer.findings.problem import Problem
from reviewer.findings.proposal import KINDS, Proposal
from reviewer.hosts.discovery import Candidate, akm_lock_files, find_akm_stash, find_candidates, find_project_stashes
from reviewer.hosts.hooks import HOOK_SCOPES, HookSettings
from reviewer.hosts.host import Shelved
from reviewer.ledger.operations import Outcome
from reviewer.locks.hook import main as answer_hook
from reviewer.project.history import Commit
from reviewer.review.projects import Waiting, title_of, waiting_in
from reviewer.review.review import Review
from reviewer.scan.report import ScanReport
from reviewer.search.filter import Filter
from reviewer.search.views import VIEWS, View
from reviewer.stash.changes import Change
from reviewer.stash.freshness import Freshness, StaleCitation
from reviewer.stash.history import Event

if TYPE_CHECKING:  # these load heavy libraries
    from reviewer.findings.listing import Listing
    from reviewer.findings.preview import Preview
    from reviewer.locks.keeper import RunReport
    from reviewer.project.excerpts import Excerpt
    from reviewer.review.doctor import Examination
    from reviewer.search.ask import Diagnosis
    from reviewer.search.mentions import Mention
    from reviewer.search.remarks import Remark
    from reviewer.search.rows import Reply, Row
    from reviewer.text.guard import Flag
    from reviewer.writes.purge.preview import PurgePreview

__all__ = [
    "KINDS", "VIEWS", "Candidate", "Change", "Diagnosis", "Event", "Examination", "Filter", "Problem", "Flag",
    "Outcome", "Preview", "Proposal", "Reply", "Review", "Row", "ScanReport", "Shelved", "View", "find_akm_stash",
    "find_candidates", "PurgePreview", "Commit", "Freshness", "StaleCitation",
    "Waiting", "waiting_in", "title_of", "cause_of", "fact_of", "verb_of", "Mention", "Remark", "Excerpt", "Listing",
    "HOOK_SCOPES", "HookSettings", "RunReport", "answer_hook", "akm_lock_files", "find_project_stashes",
    "PlacedHunk", "hunks_summary",
]  # fmt: skip
