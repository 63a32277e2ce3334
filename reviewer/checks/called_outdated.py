"""Find a note that is still active, although its description, its index line or another note calls it superseded."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import replace

from reviewer.analysis.anchors import anchor_of, quote
from reviewer.analysis.context import ScanContext
from reviewer.analysis.scope import Passage, Scope
from reviewer.findings import categories
from reviewer.findings.finding import Anchor, Finding, Origin, identify
from reviewer.markdown.claims import Claim, split_claims
from reviewer.stash.notes import Note
from reviewer.text import status
from reviewer.text.roles import plain

_OPENING_CLAIMS = 3
_OVER = r"(?:superseded|historical|obsolete|deprecated|outdated|archived|retired)"
# After a semicolon, or with more words in brackets, the word tells of its neighbour and not of the note.
_CALLS_IT_OVER = re.compile(
    rf"""(?:^\W*|\bstatus\W+|\bthis\ (?:note|memory|file|document|plan)\ (?:is|was|has\ been)\ (?:now\ )?
        |[—–]\ ?|[(\[](?=\w+[)\]]))
    {_OVER}(?=\ ?(?:[:.,;)\]—–(]|$|\d|by\b|as\ of\b|only\b|record\b))""",
    re.I | re.X,
)
_SHOUTS_IT_OVER = re.compile(rf"^#.*(?:\b{_OVER.upper()}\b|(?i:[(\[]{_OVER}[)\]]))")
_NOTE = r"(?:\[\[([^\]|#]+)[^\]]*\]\]|\[[^\]]*\]\(([^()#]+?)\.md\)|`?([\w./-]+)\.md`?)"
_BY = re.compile(rf"\b(?:by|see)\W{{1,3}}?{_NOTE}", re.I)
_SUPERSEDES = re.compile(rf"(?:^\W*|\b(?:this|it) (?:note |memory )?|[(;—–] ?)supersedes:? {_NOTE}(?!'s)", re.I)


def detect(context: ScanContext) -> Iterator[Finding]:
    for scope in context.scopes:
        found: dict[str, Finding] = {}
        for old, successor, by in _calls(scope):
            if old.memory.kind == "note" and (old.ref not in found or (successor and not found[old.ref].successor)):
                found[old.ref] = _finding(context, old, successor, by)
        yield from found.values()


def _calls(scope: Scope) -> Iterator[tuple[Note, Note | None, Passage]]:
    """Yield each note that is called outdated, its successor if one is named, and the claim that says so."""
    for ref, passages in scope.of_note.items():
        note = scope.by_ref[ref]
        may_name_others = note.memory.kind in ("index", "main") or "upersedes" in note.body
        for position, passage in enumerate(passages if may_name_others else passages[:_OPENING_CLAIMS]):
            text = passage.text
            if note.memory.kind in ("index", "main"):
                described = scope.by_ref.get(passage.lists)
            else:
                described = note if position < _OPENING_CLAIMS else None
            if not (described or "upersedes" in text):
                continue
            if status.is_marked(text):  # one claim is outdated, not its note
                continue
            if described and (called := _CALLS_IT_OVER.search(text := plain(text))):
                successor = _linked(scope, note, _BY.search(text, called.end()))
                # Between a dash and a semicolon, it is one clause of several: the others still hold.
                if successor or not (called[0].startswith(("—", "–")) and ";" in text[called.end() :]):
                    yield described, successor, passage
            elif described is note and _SHOUTS_IT_OVER.search(title := note.body.lstrip().partition("\n")[0]):
                yield note, None, Passage(note, _title_claim(note, title))
            elif "upersedes" in text and (old := _linked(scope, note, _SUPERSEDES.search(plain(text)))):
                yield old, scope.by_ref.get(passage.lists, note), passage


def _title_claim(note: Note, title: str) -> Claim:
    return split_claims(title, note.claims[0].section or note.claims[0].line)[0]


def _linked(scope: Scope, source: Note, link: re.Match[str] | None) -> Note | None:
    """Return the note that a link in `source` leads to."""
    if link is None:
        return None
    name, folder = next(filter(None, link.groups())), posixpath.dirname(source.ref)
    beside = scope.by_ref.get(posixpath.normpath(posixpath.join(folder, name.removesuffix(".md"))))
    return beside or next(
        (n for n in scope.notes if n.memory.name == name and posixpath.dirname(n.ref) == folder), None
    )


def _finding(context: ScanContext, old: Note, successor: Note | None, by: Passage) -> Finding:
    anchors = (Anchor(old.ref), anchor_of(context.dates, by.note, by.claim, side=1))
    caller = "Its index line" if by.lists == old.ref else "It" if by.note is old else by.note.ref
    reason = f"{caller} says that this note no longer holds, but it is still {old.memory.state}."
    finding = Finding(
        identify("outdated", anchors), categories.CALLED_OUTDATED, Origin("called-outdated"), anchors, reason
    )
    heir = successor.ref if successor and successor is not old else ""
    return replace(
        finding,
        evidence=(quote(by.note, by.claim),),
        unsure=True,
        confidence=0.85,
        successor=heir,
        subject=old.ref,
    )
