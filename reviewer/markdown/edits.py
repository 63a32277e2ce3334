"""Edits to a body that touch single claims, and leave the rest of it as it is."""

import re
from collections import Counter
from collections.abc import Collection, Iterable

from reviewer.markdown.claims import Claim, split_claims
from reviewer.markdown.diff import LineMatcher

_MARKER = re.compile(r"\s*(?:>\s*)*(?:(?:[-*+•]|\d+[.)]|#{1,6})\s+(?:\[.\]\s+)?)?")
_BARE_LABEL = re.compile(
    r"""^(?:(?P<level>\#{2,6})\ [^\n]*(?:\n+|\Z)(?=\Z|(?!(?P=level)\#)\#+\ |---)  # a heading
    |(?:(?<=\n\n)|\A)[^\s|\#>][^\n.]{0,60}:\**(?:\n+|\Z)
        (?=\Z|\#+\ |(?<=\n\n)(?![-*+•]\ |\d+[.)]\ |[\s|`~>]))  # a lead-in
    |\|[^\n]*\n\|[\ :|-]+(?:\n\n+|\n?\Z))  # a table's head""",
    re.M | re.X,
)
_DIVIDER = "§\n"  # between the entries of a file that is one list


def with_claims(body: str, replacements: Iterable[tuple[Claim, str]]) -> str:
    """Put each text in its claim's place. An empty one cuts the claim, with a bullet or line that only it needed."""
    for claim, text in sorted(replacements, key=lambda replacement: -replacement[0].start):
        body = body[: claim.start] + text + body[claim.end :] if text else _cut(body, claim)
    return body


def is_whole_item(body: str, claim: Claim) -> bool:
    """Tell whether a claim is a table row, or all of a bullet that has nothing below it. A numbered item is not."""
    lead = body[body.rfind("\n", 0, claim.start) + 1 : claim.start]
    rest, _, below = body[claim.end : claim.end + 400].partition("\n")
    if claim.kind == "row":
        return not lead.strip()
    bullet = re.fullmatch(r"([ \t]*)[-*+•]\s+", lead)
    if claim.kind != "sentence" or bullet is None or rest.strip():
        return False
    next_line = below.lstrip("\n").partition("\n")[0]
    is_nested = len(next_line) - len(next_line.lstrip()) > len(bullet[1]) and bool(next_line.strip())
    return not is_nested


def without_emptied_labels(before: str, after: str) -> str:
    """Take out of `after` each heading, lead-in or table head that has lost all that stood below it in `before`."""
    while emptied := sorted(_bare_labels(after).items(), reverse=True):
        known = Counter(_bare_labels(before).values())
        fresh = [span for span, text in emptied if not known[text]]
        if not fresh:
            break
        for start, end in fresh:
            after = after[:start] + after[end:]
        after = after.rstrip("\n") + before[len(before.rstrip("\n")) :]
    return after


def _bare_labels(body: str) -> dict[tuple[int, int], str]:
    """Return the labels with nothing below them, by the stretch that each takes up with the blank lines after it."""
    code = [(claim.start, claim.end) for claim in split_claims(body) if claim.kind == "code"]
    found = (label for label in _BARE_LABEL.finditer(body) if not any(a <= label.start() < b for a, b in code))
    return {label.span(): label[0].strip() for label in found}


def without(body: str, texts: Collection[str]) -> str:
    return with_claims(body, ((claim, "") for claim in split_claims(body) if claim.text in texts))


def union(survivor: str, other: str, own: Collection[str]) -> str:
    """Return the survivor's body, then the other's with all but its `own` claims cut out."""
    said = [claim for claim in split_claims(other) if claim.kind != "heading"]
    rest = without(other, {claim.text for claim in said if claim.text not in own}).strip("\n")
    first, _, more = rest.partition("\n")
    if first.startswith("#") and first in survivor.split("\n") and "\n#" not in more + survivor.partition(first)[2]:
        rest = more.strip("\n")
    both_lists = all(re.match(r"\s*[-*+] ", line) for line in (survivor.rstrip().rpartition("\n")[2], rest))
    line_by_line = "\n" in survivor.strip() and all(
        re.fullmatch(r"\w.*[.。]", line) for line in (survivor + rest).split("\n") if line
    )
    gap = "\n" if both_lists or (line_by_line and "\n\n" not in survivor.strip()) else "\n\n"
    return f"{survivor.rstrip()}{gap}{rest}\n".lstrip("\n") if rest.strip() else survivor


def with_lines_of(body: str, other: str) -> str:
    """Return a body with the lines that only another version of it has, each in its place."""
    ours, theirs = body.rstrip("\n").split("\n"), other.rstrip("\n").split("\n")
    known, merged = set(filter(str.strip, ours)), []
    for tag, our_start, our_end, their_start, their_end in LineMatcher(ours, theirs).get_opcodes():
        merged += ours[our_start:our_end]
        added = theirs[their_start:their_end] if tag != "equal" else []
        if any(line.strip() and line not in known for line in added):
            merged += added
    return "\n".join(merged) + "\n"


def _cut(body: str, claim: Claim) -> str:
    before, after = body[: claim.start], body[claim.end :].lstrip(" ")
    head, _, lead = before.rpartition("\n")
    if not _MARKER.fullmatch(lead):
        return (before if after[:1] not in ("", "\n") else before.rstrip(" ")) + after
    if after[:1] not in ("", "\n"):
        return before + after
    if lead.strip() and re.match(r"\n[ \t]+[^\s*+-]", after):  # the item goes on below
        return before + after.lstrip()
    kept = before[: len(before) - len(lead)]
    if kept.endswith(f"\n{_DIVIDER}"):
        return kept.removesuffix(_DIVIDER) + after[1:]
    if after.startswith(f"\n{_DIVIDER}"):
        return kept + after[1:].removeprefix(_DIVIDER)
    if kept.endswith("\n\n") and not after.strip():
        return head
    return kept + (after[1:].lstrip("\n") if not kept or kept.endswith("\n\n") else after[1:])


def wrapped_like(old: str, new: str) -> str:
    """Give text that was edited on one line its line ends back, so that only the changed lines differ."""
    from rapidfuzz.distance import Indel

    if "\n" in new:
        return new
    (old_gaps, old_words), (gaps, words) = (_gaps_and_words(text) for text in (old, new))
    for step in Indel.opcodes(old_words, words):
        if step.tag == "equal":
            for here, there in enumerate(range(step.src_start, step.src_end), step.dest_start):
                gaps[here] = old_gaps[there] if here and there else gaps[here]
    return "".join(gap + word for gap, word in zip(gaps, words, strict=True))


def _gaps_and_words(text: str) -> tuple[list[str], list[str]]:
    pieces = ["", *re.split(r"(\s+)", text.strip())]
    return pieces[::2], pieces[1::2]
