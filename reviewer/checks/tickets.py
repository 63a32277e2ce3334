"""A numbered ticket that some claims call open, and that a later one reports closed."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from reviewer.analysis.context import ScanContext
from reviewer.analysis.scope import Passage, Scope
from reviewer.checks.overtaken import see
from reviewer.findings.finding import Finding
from reviewer.text import status
from reviewer.text.roles import plain

_LEAD = 40  # characters before a number that can tell of it
_NUMBER = r"(?:[A-Z]{1,10}-|#)\d{1,6}(?![\w-])"
_TICKET = re.compile(rf"(?<![\w-])(?<![^\d]/){_NUMBER}")
_CLAUSE_END = re.compile(r";|\.\s|,\s(?:but|while|and)\s")
_CLOSED = r"(?:closed|resolved|fixed|done|merged|shipped)"
_OTHERS = rf"(?:(?:/|,? and |, ){_NUMBER}){{0,8}}"
_ASIDE = rf"{_OTHERS}[\])`]*(?: \([^()]{{1,120}}\))?"
_HELPERS = r"(?:(?:is|are|was|were|ha(?:s|ve) been|now|fully|also|already) ){0,2}"
_AFTER_IT = re.compile(rf"{_ASIDE}(?: ?[—–:-])? {_HELPERS}{_CLOSED}\b", re.I)
_PART_OF_IT = re.compile(r"(?:['’]s)? (?!(?:and|in|by|on|at|via|with|as|for)\b)[a-z]|['’]s")  # "closes #4's warning"
_LEFT_OVER = re.compile(r"['’]s\b|(?: \w+)? (?:items|follow-ups?|leftovers?)\b")  # these may outlive it
_ONLY_SUPPOSED = re.compile(r"\b(?:if|when|once|until|unless|whether|before|not)\b[^,;:.()—]*$", re.I)
_BEFORE_IT = re.compile(r"\b(?:closed|resolved|fixed|closes|resolves|fixes):? (?:issue |bug )?[\[`]*$", re.I)


def detect(context: ScanContext) -> Iterator[Finding]:
    for scope in context.scopes:
        for ticket, naming in _by_ticket(scope).items():
            stale = [each for each in naming if _calls_open(each, ticket)]
            if stale and (finding := context.guarded([stale[0].note.ref], _of_ticket, context, ticket, stale, naming)):
                yield finding


def _by_ticket(scope: Scope) -> dict[str, list[Passage]]:
    found = defaultdict(list)
    for passage in scope.passages:
        for ticket in dict.fromkeys(_TICKET.findall(passage.text)):
            if not status.is_marked(passage.text):
                found[ticket].append(passage)
    return {ticket: naming for ticket, naming in found.items() if len(naming) > 1}


def _calls_open(passage: Passage, ticket: str) -> bool:
    if passage.claim.role != "standing" or passage.note.memory.outside:
        return False
    clauses = _CLAUSE_END.split(plain(passage.text))
    return any(_names_whole(each, ticket) and status.is_open(each) for each in clauses)


def _names_whole(clause: str, ticket: str) -> bool:
    return any(found[0] == ticket and not _LEFT_OVER.match(clause, found.end()) for found in _TICKET.finditer(clause))


def _in_one_account(a: Passage, b: Passage) -> bool:
    """A note that tells a ticket's whole story misleads nobody. The lines of an index are read one by one."""
    return a.note is b.note and (a.note.memory.kind != "index" or a.claim.block == b.claim.block)


def _of_ticket(context: ScanContext, ticket: str, stale: list[Passage], naming: list[Passage]) -> Finding | None:
    closing = [each for each in naming if _closes(each, ticket)]
    stale = [each for each in stale if not any(_in_one_account(each, other) for other in closing)]
    for by in closing if stale else ():
        if not any(context.is_later(each, by) for each in stale):  # else it was opened again
            marked = [(each, status.marked(each.text, f"{ticket} is closed, {see(each, by)}")) for each in stale]
            reason = f"{ticket} is called open, and a later claim reports it closed."
            return replace(
                context.overtaken("settled-status", reason, 0.8, marked, by), details={"fact": f"{ticket} is closed"}
            )
    return None


def _closes(passage: Passage, ticket: str) -> bool:
    text = plain(passage.text)
    places = (found.span() for found in _TICKET.finditer(text) if found[0] == ticket)
    return any(_is_closed_at(text, start, end) for start, end in places)


def _is_closed_at(text: str, start: int, end: int) -> bool:
    lead = text[:start][-_LEAD:]
    if _ONLY_SUPPOSED.search(lead):
        return False
    return bool(_AFTER_IT.match(text, end) or (_BEFORE_IT.search(lead) and not _PART_OF_IT.match(text, end)))
