"""A model's draft for a proposal: the corrected claims of a conflict, or the body of a merge."""

from contextlib import suppress

from reviewer.errors import Refused
from reviewer.findings.case import Draft
from reviewer.findings.proposal import Edit, Proposal
from reviewer.findings.remedies.lookup import remedy_for
from reviewer.llm.writer import UnfaithfulDraft, Writer
from reviewer.markdown.claims import Claim, flat, split_claims
from reviewer.markdown.edits import union, with_claims
from reviewer.stash.stash import Stash
from reviewer.text import status
from reviewer.text.secrets import masked, secrets_in
from reviewer.text.words import words_of

_TWINS_FROM = 0.35  # the share of their words that two claims have in common
_MOST_CORRECTED = 5  # claims of one proposal, unless the person asks


def wants_draft(proposal: Proposal, stash: Stash) -> bool:
    """Tell whether a scan should have a model word a proposal, because its plain edit is clumsy."""
    if proposal.case.has_draft or not remedy_for(proposal.finding.category).is_drafted_unasked:
        return False
    if proposal.kind == "merge":
        return not any(secrets_in(stash.document(memory).body) for memory in proposal.memories)
    return 0 < sum(map(_is_clumsy, _corrigible(proposal))) <= _MOST_CORRECTED


def drafted(writer: Writer, stash: Stash, proposal: Proposal, asked: bool = False) -> Draft:
    """Have a model word a proposal. Unless the person `asked`, it words only the clumsy edits."""
    finding, name = proposal.finding, writer.model.judge_name
    if proposal.kind == "merge":
        other, survivor = (stash.document(memory).body for memory in proposal.memories)
        if secrets_in(other) or secrets_in(survivor):
            raise Refused("One of these notes holds a secret, so no model is shown them. Purge that first.")
        own = next(anchor.own for anchor in finding.anchors if anchor.ref == proposal.refs[0])
        return Draft(name, _merged(writer, survivor, other, own), proposal.base_of(proposal.refs[1]))
    edits = [edit for edit in _corrigible(proposal) if asked or _is_clumsy(edit)]
    if not edits:
        cause = "Pick a winner first." if proposal.undecided else "It writes no text that a model could word."
        raise Refused(f"There is nothing to draft for this proposal. {cause}")
    drafts = ((edit.anchor, _corrected(writer, edit, list(map(masked, proposal.grounds)))) for edit in edits)
    corrections = {anchor.text: text for anchor, text in drafts if text and flat(text) != flat(anchor.text)}
    return Draft(name, corrections=corrections) if corrections else Draft()


def _corrigible(proposal: Proposal) -> list[Edit]:
    """Return the edits that a model may word. It is shown no claim with a secret."""
    edits = [edit for edit in proposal.edits if not secrets_in(edit.anchor.text)]
    return edits if remedy_for(proposal.finding.category).is_rewordable else []


def _is_clumsy(edit: Edit) -> bool:
    becomes = edit.anchor.becomes
    return status.is_marked(becomes) if becomes is not None else not edit.replaced and len(edit.text) > edit.anchor.link


def _corrected(writer: Writer, edit: Edit, evidence: list[str]) -> str:
    """Return the corrected claim, or "" if the draft is unusable. An index line keeps its link, a row its cells."""
    anchor = edit.anchor
    draft = writer.correction(anchor.said, evidence)
    breaks_row = anchor.text.startswith("|") and draft.count("|") != anchor.said.count("|")
    return "" if breaks_row or not draft else anchor.text.removesuffix(anchor.said) + draft


def _merged(writer: Writer, survivor: str, other: str, own: tuple[str, ...]) -> str:
    """Return the merged body. Of long notes, each claim with a twin is merged into it, and the rest are appended."""
    if len((survivor + other).encode()) <= writer.passage_size:
        return writer.merge(*sorted((survivor, other)))
    hosts = {claim: words_of(claim.text) for claim in split_claims(survivor) if _fits(writer, claim)}
    merged, left = [], set(own)
    for claim in split_claims(other):
        if claim.text in left and _fits(writer, claim) and (twin := _twin(words_of(claim.text), hosts)):
            with suppress(UnfaithfulDraft):  # the claim is then appended as it is
                merged.append((twin, flat(writer.merge(twin.text, claim.text)).removeprefix("- ") or twin.text))
                left.remove(claim.text)
                del hosts[twin]
    return union(with_claims(survivor, merged), other, left)


def _fits(writer: Writer, claim: Claim) -> bool:
    return claim.kind == "sentence" and len(claim.text.encode()) <= writer.passage_size // 2


def _twin(words: frozenset[str], hosts: dict[Claim, frozenset[str]]) -> Claim | None:
    shares = ((len(words & own) / len(words | own), claim) for claim, own in hosts.items() if words & own)
    share, twin = max(shares, key=lambda pair: pair[0], default=(0, None))
    return twin if share >= _TWINS_FROM else None
