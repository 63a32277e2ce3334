"""Make a file smaller: fit an index to its limit, shorten its long lines, or cut promoted chat.

Each finding only names its file. The edit is worked out from the file as it is now, so it outlasts other decisions.
"""

from collections.abc import Iterator
from dataclasses import replace

from reviewer.findings.case import Case
from reviewer.findings.finding import NoteQuote
from reviewer.findings.problem import Problem
from reviewer.findings.proposal import Kind, Proposal
from reviewer.findings.remedies.remedy import Remedy
from reviewer.findings.state import CurrentState
from reviewer.hosts.promoted import promoted_chat
from reviewer.markdown.claims import flat
from reviewer.markdown.edits import without_emptied_labels
from reviewer.markdown.structure import Span
from reviewer.memory.digests import fingerprint
from reviewer.memory.model import Memory
from reviewer.stash.stash import Stash
from reviewer.text.visible import counted
from reviewer.writes import indexes
from reviewer.writes.plan import Plan


class _ShrinkFile(Remedy):
    """A remedy that makes one file smaller. A subclass gives `kind`, `examine` and `add_to`."""

    kind: Kind

    def resolve(self, case: Case, state: CurrentState) -> Proposal | None:
        memory = state.stash.memories.get(case.finding.ref)
        if memory is None or not memory.current or memory.hot:
            return None
        if (found := self.examine(case, memory, state.stash)) is None:
            return None
        case, texts = found
        key = fingerprint(case.finding.id, *texts)
        if key in state.decided:
            return None
        return Proposal(case, self.kind, (memory,), keys=(key,), variant=memory.text_hash)

    def examine(self, case: Case, memory: Memory, stash: Stash) -> tuple[Case, list[str]] | None:
        """Return the case as it applies to the file now, or None if there is nothing to shrink.

        With it come the texts that the proposal is about. A rejection lasts until they change.
        """
        raise NotImplementedError


class FitIndex(_ShrinkFile):
    """Move text out of an index that is over its limit, and leave pointers to it."""

    kind = "split"

    def examine(self, case: Case, memory: Memory, stash: Stash) -> tuple[Case, list[str]] | None:
        if (budget := indexes.excess(stash, memory.ref, stash.source(memory))) is None:
            return None
        lost = f"The agent never loads its last {counted(len(budget.cut_off), 'line')} of text."
        effect = lost if budget.cut_off else "That limit is your setting `index_lines`."
        reason = f"It has {budget.used}. {effect} Accepting moves text into notes, with a pointer to each."
        return _described(case, f"an index with {budget.used}", reason), [memory.text_hash]

    def add_to(self, plan: Plan, proposal: Proposal) -> None:
        indexes.add_fitting(plan, proposal.refs[0])

    def problems(self, proposal: Proposal, stash: Stash) -> Iterator[Problem]:
        """Yield an error if the host cuts the index off, and a warning if it only exceeds the person's limit."""
        memory = proposal.memories[0]
        budget = indexes.excess(stash, memory.ref, stash.source(memory))
        is_cut_off = bool(budget and budget.cut_off)
        kind = "index_cut_off" if is_cut_off else "over_budget"
        yield Problem(kind, memory.ref, proposal.finding.reason, "proposal", proposal.id, warning=not is_cut_off)


class ShortenLines(_ShrinkFile):
    """Shorten an index's long lines, and move their full text into the notes that they list."""

    kind = "shorten"

    def examine(self, case: Case, memory: Memory, stash: Stash) -> tuple[Case, list[str]] | None:
        if not (lines := indexes.long_lines(stash, memory, stash.document(memory).body)):
            return None
        subject = counted(len(lines), "long index line")
        reason = f"It has {subject}. Each keeps its beginning, and its whole text goes to the top of its note."
        return _described(case, subject, reason), [line.hook for line in lines]

    def add_to(self, plan: Plan, proposal: Proposal) -> None:
        indexes.add_shortening(plan, proposal.refs[0])


class CutChat(_ShrinkFile):
    """Cut the lines of raw chat that a host has copied into a file."""

    kind = "shorten"

    def examine(self, case: Case, memory: Memory, stash: Stash) -> tuple[Case, list[str]] | None:
        document = stash.document(memory)
        body = document.body
        quotes = tuple(
            NoteQuote(memory.ref, body[start:end], document.first_body_line + body.count("\n", 0, start))
            for start, end in _unlocked_chat(memory, body)
        )
        if not quotes:
            return None
        subject = f"{counted(len(quotes), 'line')} of raw chat"
        case = _described(case, subject, f"The host has promoted {subject} into this file.", quotes)
        return case, [quote.text for quote in quotes]

    def add_to(self, plan: Plan, proposal: Proposal) -> None:
        memory = proposal.memories[0]
        before = body = plan.document(plan.host.path_of(memory.ref)).body
        for start, end in reversed(_unlocked_chat(memory, body)):
            above, below = body[:start], body[end + 1 :]
            body = above + (below.removeprefix("\n") if above.endswith("\n\n") else below)
        body = without_emptied_labels(before, body)
        plan.set_body(memory.ref, body.rstrip("\n") + before[len(before.rstrip("\n")) :])


def _described(case: Case, subject: str, reason: str, evidence: tuple[NoteQuote, ...] = ()) -> Case:
    return case._replace(finding=replace(case.finding, subject=subject, reason=reason, evidence=evidence))


def _unlocked_chat(memory: Memory, body: str) -> list[Span]:
    """Return where raw chat stands in a body, except where it holds a locked claim."""
    return [
        (start, end)
        for start, end in promoted_chat(body)
        if not any(claim in flat(body[start:end]) for claim in memory.sealed_claims)
    ]
