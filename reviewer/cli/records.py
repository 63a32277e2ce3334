"""The JSON that the commands print. Keys may be added here, but never renamed or removed."""

from typing import TYPE_CHECKING, Any

from reviewer.markdown.diff import unified
from reviewer.memory.dates import timestamp
from reviewer.memory.model import Memory
from reviewer.review import Change, Event, Freshness, PlacedHunk, Problem, Proposal, Review, StaleCitation

if TYPE_CHECKING:
    from reviewer.review import Commit, Listing, Row
    from reviewer.review.audit import Tally
    from reviewer.review.slimming import Saving

Record = dict[str, Any]


def memory_record(review: Review, memory: Memory) -> Record:
    return {
        "ref": memory.ref,
        "path": review.path_of(memory.ref),
        "state": memory.state,
        "hot": memory.hot,
        "description": memory.description,
        "contradicted_by": memory.contradicted_by,
        "superseded_by": memory.superseded_by,
        "problems": memory.problems,
        "seal": memory.seal or None,
        "tags": memory.tags,
        "scope": memory.scope,
        "since": None if memory.since is None else timestamp(memory.since),
        "dated_by": memory.dated_by,
        "twin_of": memory.parent or None,
    }


def proposal_record(proposal: Proposal, listing: "Listing") -> Record:
    finding = proposal.finding
    return {
        "id": proposal.id,
        "kind": proposal.kind,
        "relation": finding.relation,
        "refs": proposal.refs,
        "retires": proposal.retires,
        "successor": proposal.winner.ref if proposal.winner else None,
        "detector": finding.origin.rule,
        "judge": finding.origin.by,
        "evidence": [{"ref": quote.ref, "text": quote.text, "line": quote.line or None} for quote in listing.evidence],
        "warnings": listing.warnings,
        "diff": listing.diff,
        "reason": finding.reason,
        "policy": proposal.policy,
        "confidence": finding.confidence,
        "unsure": finding.unsure,
        "drafted_by": proposal.case.drafted_by or None,
        "notes": listing.notes,
        "commit": finding.commit.id if finding.commit else None,
        "now": finding.now or None,
    }


def offer_record(proposal: Proposal, saving: "Saving") -> Record:
    return {
        "id": proposal.id,
        "kind": proposal.kind,
        "refs": proposal.refs,
        "reason": proposal.finding.reason,
        "tokens_at_start": saving.at_start,
        "tokens_on_demand": saving.on_demand,
    }


def citation_record(stale: StaleCitation) -> Record:
    fields = {key: getattr(stale, key) for key in ("ref", "line", "name", "kind", "status", "now")}
    commit = _commit_record(stale.commit) if stale.commit else {}
    return fields | {key: commit.get(key) for key in ("commit", "date", "subject")} | {"unsure": not stale.sure}


def freshness_record(freshness: Freshness) -> Record:
    return {
        "holding": freshness.holding,
        "cited": freshness.cited,
        "commits": freshness.commits,
        "stale": list(map(citation_record, freshness.stale)),
        "to_reread": [
            {"line": claim.line, "text": claim.text, "commits": list(map(_commit_record, claim.commits))}
            for claim in freshness.to_reread
        ],
    }


def _commit_record(commit: "Commit") -> Record:
    return {"commit": commit.id, "date": timestamp(commit.at), "subject": commit.subject}


def tally_record(tally: "Tally | None") -> Record | None:
    return None if tally is None else tally.as_record()


def hunk_record(placed: PlacedHunk) -> Record:
    record: Record = {
        "number": placed.number,
        "line": placed.line,
        "old": placed.hunk.old,
        "new": placed.hunk.new if placed.has_edit else None,
        "taken": placed.taken,
        "flags": [flag._asdict() | {"of_record": flag.of_record} for flag in placed.flags],
    }
    if placed.ref:
        record["ref"] = placed.ref
    if verdict := placed.verdict:
        evidence = [item.record() for item in verdict.evidence]
        record |= {"why": verdict.why, "by": verdict.by, "sure": verdict.sure, "evidence": evidence}
    return record


def answer_row_record(row: "Row") -> Record:
    return {
        "ref": row.ref,
        "label": row.label,
        "text": row.text,
        "state": row.memory.state,
        "disputed_by": row.disputed_by,
        "line": row.line,
        "doubts": [doubt._asdict() for doubt in row.doubts],
    }


def problem_record(problem: Problem) -> Record:
    return {"kind": problem.kind, "ref": problem.ref, "message": problem.message}


def problem_line(problem: Problem) -> str:
    """Return a problem as the text output lists it."""
    return f"{'warning: ' * problem.warning}{problem.kind}  {problem.ref}: {problem.message}"


def change_record(review: Review, change: Change) -> Record:
    return {
        "ref": change.ref,
        "path": review.path_of(change.ref),
        "kind": change.kind,
        "at": timestamp(change.at),
        "renamed_from": change.renamed_from or None,
        "seal_broken": change.seal_broken,
        "stopped": change.stopped or None,
        "lock_removed": bool(change.lifted),
        "diff": unified(review.history.diff_of_change(change)),
    }


def event_record(review: Review, event: Event) -> Record:
    return {
        "operation": event.operation,
        "at": timestamp(event.at),
        "who": event.who,
        "kind": event.kind,
        "summary": event.summary,
        "why": event.why,
        "status": event.status or None,
        "evidence": [quote._asdict() for quote in event.evidence if quote.text],
        "version": event.after[:12] if event.after else None,
        "diff": "".join(map(unified, review.history.diffs_of_event(event))),
    }
