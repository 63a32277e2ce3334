"""Which conflicts are sure: one sentence about one subject, repeated with exactly one value changed."""

import re

from reviewer.compare.pairing import Dispute
from reviewer.markdown.claims import CONTEXT_JOINT, Claim, flat
from reviewer.stash.notes import Note
from reviewer.text import lexicon
from reviewer.text.roles import DATE, label_of, plain
from reviewer.text.statement import FRAMING, Statement, keys_of, statement_of
from reviewer.text.subjects import have_other_subjects, subject_of
from reviewer.text.tokens import CONTENT, content_keys

_POINTING_BACK = lexicon.PRONOUNS - {"i", "we", "our", "my", "you"} | {"both", "each", "then", "so", "now"}
_FIRM_SUBJECT, _FIRM_SENTENCE = 2, 6  # words
_CONTEXT_NOISE = re.compile(rf"{DATE}|[*_`#:]")
_GAP = "\0"
_EXAMPLE = re.compile(r"\b(?:e\.g|eg|examples?|for instance|such as|etc)\b|例如|比如|例えば", re.I)
_FIELD_OR_TICKET = re.compile(rf"(?::[\s*_`]*|#){_GAP}")


def is_provable(a: tuple[Note, Claim], b: tuple[Note, Claim], dispute: Dispute) -> bool:
    """Tell whether a conflict is sure. Texts are compared as written, with no stemming or case folding."""
    (note_a, claim_a), (note_b, claim_b) = a, b
    frame = shared_frame(claim_a.text, claim_b.text, dispute)
    if not frame or dispute.rule not in ("rival-value", "rival-number"):
        return False
    if {claim_a.role, claim_b.role} != {"standing"} or not all(map(_is_one_value, dispute.values[0])):
        return False
    if claim_a.kind != "sentence" or claim_a.box or label_of(claim_a) or not share_context(claim_a, claim_b):
        return False
    if _FIELD_OR_TICKET.search(frame) or dispute.values[0][0].startswith("#"):
        return False
    if is_example(claim_a) or is_example(claim_b) or _is_one_of_several(frame, *a) or _is_one_of_several(frame, *b):
        return False
    return _name_one_subject(note_a, note_b, claim_a, dispute.values[0])


def shared_frame(a: str, b: str, dispute: Dispute) -> str:
    """Return the sentence that both texts are, with a gap for their one disputed value; else nothing."""
    if len(dispute.values) != 1:
        return ""
    frame = frame_around(a, dispute.values[0][0])
    return frame if frame == frame_around(b, dispute.values[0][1]) else ""


def frame_around(text: str, value: str) -> str:
    """Return the sentence with a gap for the value, or nothing unless the value stands there exactly once."""
    parts = re.split(rf"(?<![A-Za-z0-9_.]){re.escape(flat(value))}(?![A-Za-z0-9_]|\.\d)", flat(text))
    return _GAP.join(parts) if len(parts) == 2 else ""


def is_example(claim: Claim) -> bool:
    """Tell whether a claim, or the line that it stands under, says that it gives an example."""
    return bool(_EXAMPLE.search(f"{claim.nearest_context} {claim.text}"))


def _is_one_of_several(frame: str, note: Note, claim: Claim) -> bool:
    """Tell whether the note fills the sentence with another value in the same section, or with two more anywhere."""
    before, after = frame.split(_GAP)
    texts = ((flat(other.text), other.section) for other in note.claims if other.text != claim.text)
    others = [section for text, section in texts if text.startswith(before) and text.endswith(after)]
    return claim.section in others or len(others) > 1


def _name_one_subject(a: Note, b: Note, claim: Claim, values: tuple[str, str]) -> bool:
    """Tell whether the claim's subject means the same thing in both notes.

    In notes with different titles, "the deadline" is each note's own, unless the subject has a
    name, or both titles are about the claim's matter.
    """
    statement, size = statement_of(claim.text), subject_size(claim)
    if share_title(a, b, frozenset(content_keys(" ".join(values)))):
        return size > 0
    is_named = any(token.kind in ("name", "code") for token in subject_of(statement))
    title_a, title_b = statement_of(a.title), statement_of(b.title)
    common = title_a.keys & title_b.keys
    on_one_topic = bool(common & statement.keys) and not have_other_subjects(title_a, title_b, common)
    is_specific = size >= _FIRM_SUBJECT or (size > 0 and len(statement.keys) >= _FIRM_SENTENCE)
    return is_specific and (is_named or on_one_topic)


def subject_size(claim: Claim) -> int:
    """Count the words in which a claim says what it is about. With none, its context gives the subject."""
    if labelled := label_of(claim):
        size = len(content_keys(labelled[0]))
        return size if size > 1 else 0
    statement = statement_of(plain(claim.text))
    if not statement.tokens or statement.tokens[0].text in _POINTING_BACK:
        return 0
    words = [t for t in subject_of(statement) if t.kind in CONTENT and t.kind != "number" and t.key not in FRAMING]
    if words:
        return len(words) + any(token.kind in ("name", "code") for token in words)
    return max(0, len(statement.keys - statement.values - FRAMING) - 1) if _is_order_or_count(statement) else 0


def context_of(claim: Claim) -> tuple[str, ...]:
    """Return the headings and lead-ins that say what a claim is about, without dates and markup."""
    parts = (part for part in claim.context.split(CONTEXT_JOINT) if not only_tells_when(part))
    return tuple(filter(None, (flat(_CONTEXT_NOISE.sub("", part)).strip(" ()—–-") for part in parts)))


def only_tells_when(heading: str) -> bool:
    """Tell whether a heading dates its section and names no subject, as "Added 3 May 2026" does."""
    has_year = re.search(r"(?<!\d)(?:19|20)\d\d(?!\d)", heading)
    return bool(has_year) and lexicon.DATING_WORDS.issuperset(re.findall(r"[^\W\d_]{2,}", heading.lower()))


def share_context(a: Claim, b: Claim) -> bool:
    """Tell whether one claim's context is the other's, or a part of it."""
    return all(x == y for x, y in zip(context_of(a), context_of(b), strict=False))


def share_title(a: Note, b: Note, ignored: frozenset[str] = frozenset()) -> bool:
    """Tell whether one title has all the words of the other. That is also so where a note has no title."""
    first, second = (frozenset(content_keys(note.title)) - ignored for note in (a, b))
    return first <= second or second <= first


def _is_order_or_count(statement: Statement) -> bool:
    """Tell whether a claim names its matter after its first word, as "Use pnpm for installs" does."""
    first = statement.tokens[0].text
    return statement.verb >= 0 or first in lexicon.VERBS or first in ("always", "never", "do") or "most" in first


def _is_one_value(text: str) -> bool:
    tokens = statement_of(f"is {text}").said[1:]
    return len(keys_of(tokens)) == 1 or all(token.kind == "name" for token in tokens if token.kind in CONTENT)
