"""A numbered ticket that some claims call open, and that a later one reports closed."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from reviewer.detectors.finding import Finding
from reviewer.detectors.overtaken import see
from reviewer.detectors.scope import Passage, Scope
from reviewer.detectors.survey import Survey
from reviewer.text import status
from reviewer.text.roles import plain

_TICKET = re.compile(r"(?<![\w/-])(?:[A-Z]{1,10}-|#)\d{1,6}(?![\w-])")
_CLAUSE_END = re.compile(r";|\.\s|,\s(?:but|while|and)\s")
_CLOSED = r"(?:closed|resolved|fixed|done|merged|shipped)"
_ASIDE = r"[\]`]*(?: \([^()]{1,120}\))?"
_AFTER_IT = re.compile(rf"{_ASIDE}(?: ?[—–:-])? (?:(?:is|was|has been|now|fully|already) ){{0,2}}{_CLOSED}\b", re.I)
_BEFORE_IT = re.compile(r"(?<!not )\b(?:closed|resolved|fixed|closes|resolves|fixes):? (?:issue |bug )?[\[`]*$", re.I)


def detect(survey: Survey) -> Iterator[Finding]:
    for scope in survey.scopes:
        for ticket, stale in _called_open(scope).items():
            if finding := survey.guarded([stale[0].note.ref], _of_ticket, survey, scope, ticket, stale):
                yield finding


def _called_open(scope: Scope) -> dict[str, list[Passage]]:
    found = defaultdict(list)
    for passage in scope.passages:
        if passage.claim.role == "standing" and not passage.note.memory.outside and _TICKET.search(passage.text):
            clauses = (each for each in _CLAUSE_END.split(plain(passage.text)) if status.is_open(each))
            tickets = dict.fromkeys(ticket for clause in clauses for ticket in _TICKET.findall(clause))
            for ticket in tickets if not status.is_marked(passage.text) else ():
                found[ticket].append(passage)
    return found


def _of_ticket(survey: Survey, scope: Scope, ticket: str, stale: list[Passage]) -> Finding | None:
    closing = [each for each in scope.holders.get(ticket.lower().lstrip("#"), ()) if _closes(each, ticket)]
    stale = [each for each in stale if not any(each.note is other.note for other in closing)]
    for by in closing if stale else ():
        if not any(survey.is_later(each, by) for each in stale):  # else it was opened again
            marked = [(each, status.marked(each.text, f"{ticket} is closed, {see(each, by)}")) for each in stale]
            reason = f"{ticket} is called open, and a later claim reports it closed."
            return replace(
                survey.overtaken("settled-status", reason, 0.8, marked, by), details={"fact": f"{ticket} is closed"}
            )
    return None


def _closes(passage: Passage, ticket: str) -> bool:
    text = plain(passage.text)
    places = (found.span() for found in _TICKET.finditer(text) if found[0] == ticket)
    return any(_AFTER_IT.match(text, end) or _BEFORE_IT.search(text[:start][-40:]) for start, end in places)
