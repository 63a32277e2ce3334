"""The one conflict that is sure: a standing sentence that names its subject, with exactly one value changed."""

import re
from os.path import commonprefix

from reviewer.markdown.claims import CONTEXT_JOINT, Claim, flat
from reviewer.stash.notes import Note
from reviewer.text import lexicon
from reviewer.text.roles import DATE, label_of, plain
from reviewer.text.statement import FRAMING, Statement, keys_of, statement_of
from reviewer.text.subjects import subject_of
from reviewer.text.tokens import CONTENT, content_keys

_POINTING_BACK = lexicon.PRONOUNS - {"i", "we", "our", "my", "you"} | {"both", "each", "then", "so", "now"}
_ONE_VALUED_RULES = ("rival-value", "rival-number")
_FIRM_SUBJECT, _FIRM_SENTENCE = 2, 6  # words
_CONTEXT_NOISE = re.compile(rf"{DATE}|[*_`#:]")


def frame_around(text: str, value: str) -> str:
    """The sentence with a gap where the value stands. Empty unless it stands there exactly once."""
    parts = re.split(rf"(?<![A-Za-z0-9_.]){re.escape(flat(value))}(?![A-Za-z0-9_]|\.\d)", flat(text))
    return "\0".join(parts) if len(parts) == 2 else ""


def is_provable(a: tuple[Note, Claim], b: tuple[Note, Claim], rule: str, values: tuple[tuple[str, str], ...]) -> bool:
    """Texts are compared as they are written: identity never passes through stemming or case folding."""
    (note_a, claim_a), (note_b, claim_b) = a, b
    if rule not in _ONE_VALUED_RULES or len(values) != 1 or {claim_a.role, claim_b.role} != {"standing"}:
        return False
    frame = frame_around(claim_a.text, values[0][0])
    if not frame or frame != frame_around(claim_b.text, values[0][1]) or not all(map(_is_one_value, values[0])):
        return False
    if claim_a.kind != "sentence" or claim_a.box or label_of(claim_a) or not _share_context(claim_a, claim_b):
        return False
    named = subject_size(claim_a)
    specific = share_title(note_a, note_b) or len(statement_of(claim_a.text).keys) >= _FIRM_SENTENCE
    return named >= _FIRM_SUBJECT or (named > 0 and specific)


def subject_size(claim: Claim) -> int:
    """The words in which a claim says what it is about. With none, it takes its subject from its context."""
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
    """Its parts, less dates and markup."""
    parts = (flat(_CONTEXT_NOISE.sub("", part)).strip(" ()—–-") for part in claim.context.split(CONTEXT_JOINT))
    return tuple(filter(None, parts))


def share_title(a: Note, b: Note) -> bool:
    """True also where one has none, since then nothing says that they are about different things."""
    first, second = frozenset(content_keys(a.title)), frozenset(content_keys(b.title))
    return first <= second or second <= first


def _share_context(a: Claim, b: Claim) -> bool:
    first, second = context_of(a), context_of(b)
    return len(commonprefix([first, second])) == min(len(first), len(second))


def _is_order_or_count(statement: Statement) -> bool:
    """ "Use pnpm for installs" and "At most 2 render workers run" name their matter after the first word."""
    first = statement.tokens[0].text
    return statement.verb >= 0 or first in lexicon.VERBS or first in ("always", "never", "do") or "most" in first


def _is_one_value(text: str) -> bool:
    tokens = statement_of(f"is {text}").said[1:]
    return len(keys_of(tokens)) == 1 or all(token.kind == "name" for token in tokens if token.kind in CONTENT)
