"""The smallest edits that settle a finding, written without a model."""

import re
from collections.abc import Sequence

from reviewer.judges.verdict import Clash
from reviewer.markdown.claims import Claim, split_claims
from reviewer.text.substitution import substitute
from reviewer.text.tokens import content_keys


def union(survivor: str, other: str, own: Sequence[str]) -> str:
    """The survivor's body, then the other's with the claims that are already there cut out."""
    said = [claim for claim in split_claims(other) if claim.kind != "heading"]
    rest = without(other, [claim.text for claim in said if claim.text not in own]).strip("\n")
    first, _, more = rest.partition("\n")
    if first.startswith("#") and first in survivor.split("\n") and "\n#" not in more + survivor.partition(first)[2]:
        rest = more.strip("\n")
    both_lists = all(re.match(r"\s*[-*+] ", line) for line in (survivor.rstrip().rpartition("\n")[2], rest))
    line_by_line = "\n" in survivor.strip() and all(
        re.fullmatch(r"\w.*[.。]", line) for line in (survivor + rest).split("\n") if line
    )
    gap = "\n" if both_lists or (line_by_line and "\n\n" not in survivor.strip()) else "\n\n"
    return f"{survivor.rstrip()}{gap}{rest}\n".lstrip("\n") if rest.strip() else survivor


def without(body: str, texts: Sequence[str]) -> str:
    """Cut these claims, with a bullet or blank line that only they needed."""
    for claim in reversed([claim for claim in split_claims(body) if claim.text in texts]):
        body = _cut(body, claim)
    return body


def _cut(body: str, claim: Claim) -> str:
    before, after = body[: claim.start], body[claim.end :].lstrip(" ")
    head, _, lead = before.rpartition("\n")
    if not re.fullmatch(r"\s*(?:>\s*)*(?:(?:[-*+•]|\d+[.)])\s+(?:\[.\]\s+)?)?", lead):
        return (before if after[:1] not in ("", "\n") else before.rstrip(" ")) + after
    if after[:1] not in ("", "\n"):
        return before + after
    if lead.strip() and re.match(r"\n[ \t]+[^\s*+-]", after):  # the item goes on below
        return before + after.lstrip()
    kept = before[: len(before) - len(lead)]
    if kept.endswith("\n\n") and not after.strip():
        return head
    return kept + (after[1:].lstrip("\n") if not kept or kept.endswith("\n\n") else after[1:])


def revision(body: str, clashes: Sequence[Clash]) -> str:
    """Put each clash's side B in place of its side A: the value alone if the wording then holds, else the claim."""
    wanted = {clash.a: _revised_claim(clash) for clash in clashes}
    for claim in reversed(split_claims(body)):
        if claim.text in wanted:
            body = body[: claim.start] + wanted[claim.text] + body[claim.end :]
    return body


def _revised_claim(clash: Clash) -> str:
    edited = substitute(clash.a, clash.values)
    every_value_changed = all(substitute(clash.a, [pair]) != clash.a for pair in clash.values)
    return edited if clash.values and every_value_changed and content_keys(edited) else clash.b
