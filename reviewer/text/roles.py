"""What a claim does: it says how things are, records what happened once, or points elsewhere."""

import re

from reviewer.markdown.claims import Claim, Role

DATE = r"(?<![\d./-])(?:19|20)\d\d[-/.年년] ?\d\d?[-/.月월] ?\d\d?[日일]?(?![\d]|[./-]\d)"
_DECORATION = re.compile(r"\*\*|__|^[\s*_>~]+|[\s*_]+$")
_LABEL = re.compile(r"([^\W\d_][^:：|`\[\]\n]{0,39}?)\s*(?::\s|：)\s*(\S.*)", re.S)
_TWO_CELLS = re.compile(r"\|\s*([^\W\d_][^|]{0,39}?)\s*\|\s*([^|]+?)\s*\|$")
_LINK = re.compile(
    r"\[\[[^\[\]]{1,200}\]\]|\[[^\[\]]{0,200}\]\([^()]{1,400}\)|https?://\S+|\bmem:\S+|`?[\w./-]{1,200}\.md`?"
)
_WORD = re.compile(r"[^\W\d_]+")
_MOST_WORDS_AROUND_LINKS = 2  # "See also", "Related to"
_STARTS_WITH_DATE = re.compile(rf"[(\[]?(?:on |in )?{DATE}", re.I)
_SOURCE = re.compile(rf"\(?\w+ #?\d+,? \(?{DATE}\)?\.?")  # "(Meeting 4, 2026-03-01)"
_DONE = r"(?:done|completed?|finished|shipped|landed|merged|ended|succeeded|passed|failed|approved)"
_WORK = """added built changed closed committed completed confirmed created deleted deployed did dropped finished fixed
    found got implemented landed made measured merged migrated moved opened pushed ran refactored released removed
    renamed replaced resolved reviewed shipped switched tested tried updated upgraded verified wrote"""
_NO_SENTENCE_FOLLOWS = r"(?!(?:\ [\w-]+){1,3}\ (?:is|are|must|should|can|go|goes|have|has|need|needs|stay)\b)"
_RECORD = re.compile(
    rf"""^[✅✓✔☑]
    |^(?:(?:I|we)\ (?:just\ |also\ |then\ )?)?(?:{"|".join(_WORK.split())})\b(?![:-]){_NO_SENTENCE_FOLLOWS}
    |^\w+[\ #-]+\d[\w.-]*\b.{{0,80}}?(?<!\bis\ )(?<!\bbe\ )(?<!\bare\ )\b{_DONE}\b
    |[,—–-]\ {_DONE}\W*$
    |\b\d[\d,/]*\ (?:[\w-]+\ ){{0,2}}(?:pass(?:ing|ed)?|failing|failed|changed|skipped|green)
        (?=\s*(?:$|[.,;:!()—–/]|(?:in|on|with|and|after)\b))
    |\btests?\b[^.]{{0,20}}\b\d+/\d+|已完成|完了した|완료(?:했|됨)""",
    re.I | re.X | re.S,
)
_READ_AT_MOST = 600


def role_of(claim: Claim) -> Role:
    """Return a claim's role, from its text alone. Per-note fields are found later, by `mark_fields`."""
    if claim.kind in ("code", "heading"):
        return "standing"
    text = plain(claim.text[:_READ_AT_MOST])
    _, value = label_of(claim) or ("", text)
    if _LINK.search(value) and len(_WORD.findall(_LINK.sub("", value))) <= _MOST_WORDS_AROUND_LINKS * (value == text):
        return "pointer"
    if claim.box == "done" or _STARTS_WITH_DATE.match(value) or _SOURCE.fullmatch(text) or _RECORD.search(text):
        return "record"
    return "standing"


def label_of(claim: Claim) -> tuple[str, str] | None:
    """Return the label and the value of `Score: 95%`, or of a table row with two cells."""
    found = (_TWO_CELLS if claim.kind == "row" else _LABEL).match(plain(claim.text[:_READ_AT_MOST]))
    return (found[1], found[2]) if found and len(found[1].split()) <= 4 else None


def plain(text: str) -> str:
    """Return a text on one line, without bold or quote marks around it."""
    return " ".join(_DECORATION.sub("", " ".join(text.split())).split())
