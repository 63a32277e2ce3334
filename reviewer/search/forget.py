"""Turn "forget the old VPN set-up" into proposals: whole memories to archive, single claims to cut."""

import re
from dataclasses import replace

from reviewer.errors import Refused
from reviewer.findings import categories
from reviewer.findings.case import Draft
from reviewer.findings.finding import Finding, NoteQuote, Origin, about
from reviewer.findings.proposal import Proposal
from reviewer.findings.queue import Queue
from reviewer.findings.submit import submit
from reviewer.markdown.claims import flat
from reviewer.markdown.edits import without
from reviewer.memory.states import State
from reviewer.search.ask import Searcher
from reviewer.search.index import text_keys, title_keys
from reviewer.stash.notes import Note
from reviewer.stash.stash import Stash
from reviewer.text.statement import FRAMING, is_value
from reviewer.text.tokens import CONTENT, tokenise

_JUDGE = "forget"

_OLD = re.compile(r"\b(?:old|former|previous|legacy|outdated)\b|예전|이전|옛", re.I)
_FILLER = re.compile(r"\b(?:forget|everything|anything|about|set-?up|stuff|details|notes?|memories|related)\b", re.I)
_ENOUGH_WORDS = 0.7
_PRONOUNS = frozenset({"it", "its", "they", "their", "this", "that"})


def forget(stash: Stash, queue: Queue, searcher: Searcher, intent: str) -> tuple[list[Proposal], list[str]]:
    """Return the proposals, and for each matching note that got none, a sentence that says why."""
    matched = _matching_claims(stash, searcher, intent)
    newer = _replacements(stash, queue, set(matched)) if _OLD.search(intent) else set()
    findings, drafts, remarks = [], {}, []
    for ref, (note, claims) in matched.items():
        memory = note.memory
        is_whole = len(claims) == len(note.claims) and memory.kind == "note"
        is_locked = memory.hot or any(flat(claim) in memory.sealed_claims for claim in claims)
        is_archived = memory.state == State.ARCHIVED
        if ref in newer:
            remarks.append(f"{ref} is kept: it is the newer one.")
        elif is_locked and not is_archived:
            remarks.append(f"{ref} matches, but is locked. Archive or edit it yourself.")
        elif memory.current or (is_whole and not is_archived):
            findings.append(finding := _finding(note, claims, is_whole, intent))
            drafts[finding.id] = Draft(body=None if is_whole else without(note.body, claims))
    submit(queue, findings, drafts)
    return list(filter(None, (queue.of_finding(finding.id) for finding in findings))), remarks


def _matching_claims(stash: Stash, searcher: Searcher, intent: str) -> dict[str, tuple[Note, list[str]]]:
    """Return by ref each note that is about the subject to forget, with the claims that are."""
    subject = _FILLER.sub(" ", _OLD.sub(" ", intent))
    tokens = [token for token in tokenise(f"the {subject}") if token.kind in CONTENT]
    if not tokens:
        raise Refused(f"“{intent}” names nothing to forget. Say what it is about, such as “the old VPN”.")
    memories = {ref: m for ref, m in dict(stash.memories).items() if m.in_stash and not m.parent}
    weights = searcher.index.matches(memories, subject).weights
    weights = {key: weight for key, weight in weights.items() if key not in FRAMING} or weights
    required = {token.key for token in tokens if is_value(token) or token.kind == "name"}
    enough = _ENOUGH_WORDS * sum(weights.values())

    def is_about(keys: frozenset[str]) -> bool:
        return required <= keys and sum(weights[key] for key in weights.keys() & keys) >= enough

    matched = {}
    for note in searcher.index.notes(memories.values()):
        claims: list[str] = []
        for number, claim in enumerate(note.claims):
            follows_match = claims[-1:] == [note.claims[number - 1].text]
            refers_back = follows_match and claim.text.split()[0].lower() in _PRONOUNS
            if refers_back or is_about(text_keys(f"{claim.context} . {claim.text}")):
                claims.append(claim.text)
        if is_about(title_keys(note)) and (not claims or len(claims) * 2 >= len(note.claims)):
            claims = [claim.text for claim in note.claims]
        if claims:
            matched[note.ref] = (replace(note, memory=memories[note.ref]), claims)
    return matched


def _replacements(stash: Stash, queue: Queue, refs: set[str]) -> set[str]:
    """Return the memories that have replaced these, or that win a conflict with one of them."""
    ends = {end for ref in refs for end in stash.links.ends(ref)}
    conflicts = (p for ref in refs for p in queue.about(ref) if p.finding.relation == "conflict")
    return ends | {proposal.winner.ref for proposal in conflicts if proposal.winner}


def _finding(note: Note, claims: list[str], whole: bool, intent: str) -> Finding:
    reason = f"You asked to forget “{intent}”, and {'all' if whole else 'part'} of this note is about that."
    category = categories.UNWANTED if whole else categories.FORGOTTEN_CLAIMS
    finding = about([note.memory], category, Origin("requested", "person", _JUDGE), reason, f"forget {intent}")
    anchor = finding.anchors[0]._replace(own=() if whole else tuple(claims))
    return replace(finding, anchors=(anchor,), evidence=tuple(NoteQuote(note.ref, text) for text in claims[:40]))
