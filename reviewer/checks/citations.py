"""Names that a note cites, and that the project has since moved or removed."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

from reviewer.analysis.context import ScanContext
from reviewer.findings import categories
from reviewer.findings.finding import Anchor, Finding, NoteQuote, Origin, about, identify
from reviewer.findings.keys import history_key
from reviewer.markdown.claims import Claim
from reviewer.memory.model import Memory
from reviewer.stash.freshness import Freshness, StaleCitation
from reviewer.stash.notes import Note
from reviewer.stash.stash import Stash
from reviewer.text.visible import counted

_LONGEST_TO_CUT = 25  # words. A longer claim says more than where something is
_FEWEST_GONE, _MOSTLY = 3, 2 / 3  # for a note to be about things that are gone
_NAMES_SHOWN = 3
_REFERS_BACK = re.compile(r"(?:Its?|They|Their|This|That|These|Both|So)\b")


def detect(context: ScanContext) -> Iterator[Finding]:
    stash, checked = context.stash, context.verifier.of_current()
    notes = {note.ref: note for note in context.notes}
    stale = [each for freshness in checked.values() for each in freshness.stale]
    for group in _moves(stale):
        yield _finding(stash, notes, group, _why_moved(group))
    for group in _removals(stale):
        yield _finding(stash, notes, group, _why_gone(group))
    for ref, freshness in checked.items():
        if ref in notes and freshness.stale:
            yield from _mostly_gone(notes[ref], freshness, context.decided)


def _moves(stale: list[StaleCitation]) -> Iterable[list[StaleCitation]]:
    """One moved folder is one decision."""
    groups = defaultdict(list)
    for each in (each for each in stale if each.status == "moved"):
        groups[each.folder or (each.kind, _subject(each), each.now), each.sure].append(each)
    return groups.values()


def _removals(stale: list[StaleCitation]) -> Iterator[list[StaleCitation]]:
    """One for each name. A name that went with another, and is cited only beside it, joins that one."""
    by_name = defaultdict(list)
    for each in (each for each in stale if each.status == "gone"):
        by_name[each.kind, _subject(each), each.commit].append(each)
    leaders: defaultdict[object, list[list[StaleCitation]]] = defaultdict(list)
    groups = []
    for group in sorted(by_name.values(), key=lambda group: (-len(_claims(group)), group[0].kind)):
        first = group[0]
        wider = (each for each in leaders[first.commit, first.ref, first.claim] if _claims(group) <= _claims(each))
        if leader := next(wider, None):
            leader += group
            continue
        groups.append(group)
        for claim in _claims(group):
            leaders[first.commit, *claim].append(group)
    yield from groups


def _finding(stash: Stash, notes: Mapping[str, Note], group: list[StaleCitation], reason: str) -> Finding:
    by_claim = defaultdict(list)
    for each in group:
        by_claim[each.ref, each.claim].append(each)
    anchors = tuple(_anchor(stash.memories[ref], notes.get(ref), cited) for (ref, _), cited in by_claim.items())
    first, is_whole_folder = group[0], _is_whole_folder(group)
    subject, now = first.folder.split(" → ") if is_whole_folder else (_subject(first), first.now or "")
    quotes = (NoteQuote(ref, claim, cited[0].line) for (ref, claim), cited in by_claim.items())
    moved = categories.MOVED_PATH if first.kind == "path" else categories.RENAMED
    return Finding(
        identify(" → ".join(filter(None, (subject, now))), anchors),
        moved if now else categories.GONE,
        Origin("moved-name" if now else "gone-name"),
        anchors,
        reason,
        evidence=(*quotes, *filter(None, [first.commit])),
        unsure=not first.sure,
        confidence=1.0 if first.sure else 0.9,
        subject=subject,
        now=now,
    )


def _anchor(memory: Memory, note: Note | None, cited: list[StaleCitation]) -> Anchor:
    """For a name that is gone, `fixed` leaves the claim as it is and an empty `becomes` cuts it. Else it is marked."""
    first = cited[0]
    anchor = Anchor(memory.ref, memory.text_hash, first.claim, values=tuple(dict.fromkeys(e.name for e in cited)))
    if first.status == "moved":
        return anchor._replace(mends=tuple({each.name: each.replacement for each in cited}.items()))
    claim = next((each for each in note.claims if each.text == first.claim), None) if note else None
    if note is None or claim is None or claim.kind in ("code", "heading") or claim.role == "record":
        return anchor._replace(fixed=True)
    return anchor._replace(becomes="") if not first.among_live and _stands_alone(note, claim) else anchor


def _stands_alone(note: Note, claim: Claim) -> bool:
    """Short, and nothing hangs on it: no link of the index, no list below it, no sentence that refers to it."""
    if len(claim.text.split()) > _LONGEST_TO_CUT or note.entry_of(claim) or len(note.claims) == 1:
        return False
    opening = " ".join(claim.text.split())[:40]
    later = [other for other in note.claims if other.start > claim.start]
    if any(opening in other.context for other in later):
        return False
    return not any(other.block == claim.block and _REFERS_BACK.match(other.text) for other in later)


def _mostly_gone(note: Note, freshness: Freshness, decided: Mapping[str, str]) -> Iterator[Finding]:
    gone = [
        each
        for each in freshness.stale
        if each.status == "gone" and history_key(note.memory, each.claim, each.name) not in decided
    ]
    names = {each.name for each in gone}
    citing = sum("`" in claim.text or any(name in claim.text for name in names) for claim in note.claims)
    is_mostly = len(names) >= _MOSTLY * freshness.cited and len(_claims(gone)) >= citing / 2
    if len(names) >= _FEWEST_GONE and is_mostly and note.memory.retirable:
        reason = f"Of the {freshness.cited} names that it cites, {len(names)} are gone from the project."
        evidence = tuple(dict.fromkeys(NoteQuote(each.ref, each.claim, each.line) for each in gone))
        finding = about([note.memory], categories.MOSTLY_GONE, Origin("mostly-gone"), reason, "mostly gone")
        yield replace(finding, evidence=evidence, unsure=True, confidence=0.8 * len(names) / freshness.cited)


def _why_moved(group: list[StaleCitation]) -> str:
    first = group[0]
    old, new = first.folder.split(" → ") if _is_whole_folder(group) else (_subject(first), first.now)
    return f"`{old}` {'has moved to' if first.kind == 'path' else 'was renamed to'} `{new}` ({first.proof})."


def _why_gone(group: list[StaleCitation]) -> str:
    first, names = group[0], [f"`{name}`" for name in dict.fromkeys(map(_subject, group))]
    if len(names) > _NAMES_SHOWN:
        names[_NAMES_SHOWN - 1 :] = [counted(len(names) - _NAMES_SHOWN + 1, "more name")]
    listed = " and ".join(filter(None, (", ".join(names[:-1]), names[-1])))
    home = f" from {first.was}" if first.kind != "path" and len({each.was for each in group}) == 1 else ""
    return f"{listed} {'is' if len(names) == 1 else 'are'} gone{home} ({first.proof})."


def _is_whole_folder(group: list[StaleCitation]) -> bool:
    return len({each.was for each in group}) > 1 and bool(group[0].folder)


def _subject(citation: StaleCitation) -> str:
    """One file may be cited by its name in one note, and by its whole path in another."""
    return citation.was if citation.kind == "path" else citation.name


def _claims(group: list[StaleCitation]) -> set[tuple[str, str]]:
    return {(each.ref, each.claim) for each in group}
