"""Names and values that a note cites, and that the project has since moved, removed or changed."""

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple, TypeVar

from reviewer.analysis.context import ScanContext
from reviewer.analysis.scope import mend_group_of
from reviewer.findings import categories
from reviewer.findings.finding import Anchor, CodeQuote, Finding, NoteQuote, Origin, about, identify
from reviewer.findings.keys import history_key
from reviewer.memory.model import Memory
from reviewer.project.removal_phrases import is_dated, mark_for, speaks_of_a_change
from reviewer.stash import citation_edits
from reviewer.stash.cited import Cited, cited_by
from reviewer.stash.freshness import Freshness, StaleCitation
from reviewer.stash.notes import Note
from reviewer.text.roles import DATE
from reviewer.text.visible import counted

Item = TypeVar("Item")
Key = TypeVar("Key", bound=Hashable)

_FEWEST_GONE, _MOSTLY = 3, 2 / 3  # for a note to be about things that are gone
_MOST_MARKS_IN_A_CLAIM, _MOST_MARKS_IN_A_NOTE = 2, 4  # with more, it needs new words
_MOST_ROWS_FOR_A_NOTE = 3  # more that concern it alone become one
_NAMES_SHOWN, _PLACES_SHOWN = 3, 12
_RULES = {"value": "changed-value", "count": "changed-count", "line": "drifted-line", "pull request": "merged-request"}
_LISTS_THEM = re.compile(r"[^.;]{0,40}(?::\s*$|[:(—–][^;]*,)")


class _Mend(NamedTuple):
    """A stale citation, and what is proposed for it."""

    stale: StaleCitation
    memory: Memory
    cited: Cited
    text: str | None  # its replacement, or its mark. Empty: its item is cut. None: no edit is plainly right
    sure: bool

    @property
    def subject(self) -> str:
        """What is stale. One file may be cited by its name in one note, and by its whole path in another."""
        return self.stale.was if self.stale.kind == "path" else self.stale.name

    @property
    def cause(self) -> str:
        """The folder or scope that it moved with, or else its subject."""
        return self.stale.folder or self.subject

    @property
    def rule(self) -> str:
        return _RULES.get(self.stale.kind) or f"{self.stale.status}-name"


def detect(context: ScanContext) -> Iterator[Finding]:
    notes = {note.ref: note for note in context.notes}
    mends: list[_Mend] = []
    for ref, freshness in context.verifier.of_current().items():
        if freshness.stale and ref in notes:
            mends += context.guarded([ref], _mends, context, notes[ref], freshness) or ()
            yield from _mostly_gone(notes[ref], freshness, context.decided)
    for alike in _grouped(mends, lambda mend: mend_group_of(mend.memory)).values():
        yield from map(_finding, _rows(alike))


def _mends(context: ScanContext, note: Note, freshness: Freshness) -> list[_Mend]:
    places = _grouped(cited_by(context.stash, note.memory), lambda cited: (cited.line, cited.citation.name))
    mends = []
    for stale in freshness.stale:
        cited = next(cited for cited in places[stale.line, stale.name] if cited.claim.text == stale.claim)
        # A variable in a snippet may be the snippet's own.
        is_local = stale.kind == "symbol" and citation_edits.is_inside_code(cited)
        mends.append(_Mend(stale, note.memory, cited, None, stale.sure and not (stale.doubtful or is_local)))
    gone = _doubt_partial_removals(note, _cut_or_marked(note, [mend for mend in mends if mend.stale.status == "gone"]))
    swaps = [_swapped(mend) for mend in mends if mend.stale.status != "gone"]
    return _doubt_partial_swaps(swaps, gone) + gone


def _doubt_partial_swaps(swaps: list[_Mend], gone: list[_Mend]) -> list[_Mend]:
    """Make guesses of a move's swaps in a note if one of them may make an old claim look current."""
    outdated = {mend.cited.claim for mend in (*gone, *swaps) if mend.text is None or not mend.sure}

    def may_mislead(mend: _Mend) -> bool:
        claim = mend.cited.claim
        tells_of_the_past = claim.kind != "code" and (re.search(DATE, claim.text) or speaks_of_a_change(claim))
        # A scope's new name proves nothing of what the claim says is in its packages.
        is_scope = mend.stale.kind == "package" and bool(mend.stale.folder)
        return claim in outdated or bool(tells_of_the_past) or is_scope

    moves = _grouped((mend for mend in swaps if mend.stale.status == "moved"), lambda mend: mend.cause)
    doubted = {cause for cause, mends in moves.items() if any(map(may_mislead, mends))}
    judged = [mend._replace(sure=False) if mend.text and mend.cause in doubted else mend for mend in swaps]
    return swaps if judged == swaps else _doubt_partial_swaps(judged, gone)  # a new guess outdates its claim


def _doubt_partial_removals(note: Note, gone: list[_Mend]) -> list[_Mend]:
    """Make guesses of the cuts that would mend only a part of what the note says of a name."""
    cut = {mend.cited.claim for mend in gone if mend.text == ""}
    kept = "\n".join(claim.text for claim in note.claims if claim not in cut)
    # An audit may count its rows, and a note that has lost names more than once needs more than a cut.
    is_risky_to_cut = is_dated(note.ref, note.body) or len({mend.stale.commit for mend in gone}) > 1

    def is_partial(mend: _Mend) -> bool:
        if mend.text != "":
            return False
        stem = posixpath.splitext(posixpath.basename(mend.stale.name.rstrip("/")))[0]
        return is_risky_to_cut or bool(re.search(rf"(?<![\w-]){re.escape(stem)}(?![\w-])", kept))

    doubted = {mend.subject for mend in gone if is_partial(mend)}
    claims = {mend.cited.claim for mend in gone if mend.subject in doubted} & cut
    return [
        mend._replace(sure=False) if mend.subject in doubted or mend.cited.claim in claims else mend for mend in gone
    ]


def _swapped(mend: _Mend) -> _Mend:
    stale, cited = mend.stale, mend.cited
    if not stale.replacement or not citation_edits.swap(cited, stale.replacement, was_split=bool(stale.parts)):
        return mend
    if len(stale.parts) > 1 and re.search(r"\b(?:file|lines?)\b", stale.claim):  # not so of a folder, or of a part
        return mend._replace(text=stale.replacement, sure=False)
    if stale.kind == "line" and len(re.findall(r":\d", stale.claim)) > 1:  # the others may have drifted too
        return mend._replace(text=stale.replacement, sure=False)
    if stale.kind in ("value", "count"):
        after = cited.source[cited.citation.end : cited.claim.end]
        if stale.kind == "count" and _LISTS_THEM.match(after):
            return mend
        # Another number may have been worked out from this one, or measured with it.
        if len(re.findall(r"(?<![\w.:])\d[\d.,_]*", stale.claim)) > 1:
            return mend._replace(text=stale.replacement, sure=False)
    return mend._replace(text=stale.replacement)


def _cut_or_marked(note: Note, gone: list[_Mend]) -> list[_Mend]:
    """Cut each item that says nothing else. Of the other mentions of a name, mark the first that stands free."""
    by_claim = _grouped(gone, lambda mend: mend.cited.claim)
    cut = {claim for claim, mends in by_claim.items() if _can_be_cut(note, mends)}
    cut = cut if len(cut) < len(note.claims) else set()
    marked: dict[str, _Mend] = {}
    for mend in sorted(gone, key=lambda mend: not mend.sure):
        names = {other.subject for other in by_claim[mend.cited.claim]}
        is_open = mend.cited.claim not in cut and len(names) <= _MOST_MARKS_IN_A_CLAIM
        # The mark says "removed", which would mislead where the thing may live on under another name.
        is_removed = mend.stale.sure or mend.stale.commit is None
        if is_open and is_removed and citation_edits.mark(mend.cited, ""):
            marked.setdefault(mend.subject, mend)
    marked = marked if len(marked) <= _MOST_MARKS_IN_A_NOTE else {}

    def decided(mend: _Mend) -> _Mend:
        if mend.cited.claim in cut:
            return mend._replace(text="")
        # A mark is only a guess, since the rest of its sentence may go on as if the thing were there.
        if (first := marked.get(mend.subject)) is mend:
            return mend._replace(text=mark_for(mend.stale.commit.id if mend.stale.commit else ""), sure=False)
        return mend._replace(sure=False) if first else mend  # the mark settles it too

    return list(map(decided, gone))


def _can_be_cut(note: Note, mends: list[_Mend]) -> bool:
    first = mends[0]
    if any(not mend.sure or mend.stale.among_live or mend.stale.commit != first.stale.commit for mend in mends):
        return False
    return not note.entry_of(first.cited.claim) and citation_edits.says_nothing_else([mend.cited for mend in mends])


def _rows(mends: list[_Mend]) -> Iterator[list[_Mend]]:
    """Group the mends by their cause: a moved folder or scope, a changed value, or else one commit."""
    in_folder = Counter(folder for folder, _ in {(mend.stale.folder, mend.subject) for mend in mends})

    def cause(mend: _Mend) -> Hashable:
        stale = mend.stale
        if stale.kind == "line":
            return stale.ref
        if stale.status == "changed":
            return stale.was, stale.name, stale.now
        if stale.folder and in_folder[stale.folder] > 1:
            return stale.folder
        return stale.commit, stale.status == "moved" and stale.kind == "path"

    of_one_note = defaultdict(list)
    for (rule, sure, _), row in _grouped(mends, lambda mend: (mend.rule, mend.sure, cause(mend))).items():
        if len({mend.stale.ref for mend in row}) == 1:
            of_one_note[rule, sure, row[0].stale.ref].append(row)
        else:
            yield row
    for rows in of_one_note.values():
        yield from rows if len(rows) <= _MOST_ROWS_FOR_A_NOTE else [[mend for row in rows for mend in row]]


def _finding(row: list[_Mend]) -> Finding:
    by_claim = _grouped(row, lambda mend: (mend.stale.ref, mend.stale.claim))
    anchors = tuple(map(_anchor, by_claim.values()))
    quotes = [NoteQuote(ref, claim, mends[0].stale.line) for (ref, claim), mends in by_claim.items()]
    first, (subject, now, reason) = row[0], _described(row)
    commits = dict.fromkeys(mend.stale.commit for mend in row if mend.stale.commit)
    moved = categories.MOVED_PATH if first.stale.kind == "path" else categories.RENAMED
    return Finding(
        identify(f"{first.rule} {subject} {now} {first.sure}", anchors),
        {"moved": moved, "gone": categories.GONE, "changed": categories.CHANGED}[first.stale.status],
        Origin(first.rule),
        anchors,
        reason,
        evidence=(*quotes, *list(commits)[:_PLACES_SHOWN], *_code_quotes(row)),
        unsure=not first.sure,
        confidence=1.0 if first.sure else 0.9,
        subject=subject,
        now=now,
    )


def _anchor(in_one_claim: list[_Mend]) -> Anchor:
    first = in_one_claim[0]
    edits = {mend.stale.name: mend.text for mend in in_one_claim if mend.text is not None}
    is_cut = "" in edits.values()
    write = citation_edits.marked if first.stale.status == "gone" else citation_edits.swapped
    return Anchor(
        first.memory.ref,
        first.memory.text_hash,
        first.stale.claim,
        in_header=bool(first.cited.header_line),
        values=tuple(dict.fromkeys(mend.stale.name for mend in in_one_claim)),
        mends=() if is_cut else tuple(edits.items()),
        becomes="" if is_cut else write([mend.cited for mend in in_one_claim], edits),
        fixed=not edits,
    )


def _code_quotes(row: list[_Mend]) -> list[CodeQuote]:
    quotes = (CodeQuote(mend.stale.was, mend.stale.code[1], mend.stale.code[0]) for mend in row if mend.stale.code)
    return list(dict.fromkeys(quotes))[:_PLACES_SHOWN]


def _described(row: list[_Mend]) -> tuple[str, str, str]:
    """Return a row's subject, what has taken its place if that is one thing, and its reason."""
    first, subjects = row[0].stale, list(dict.fromkeys(mend.subject for mend in row))
    commits = {mend.stale.commit for mend in row}
    proof = f" ({first.proof})." if len(commits) == 1 else f", in {len(commits)} commits."
    if first.status == "gone":
        home = f" from {first.was}" if first.kind != "path" and len({mend.stale.was for mend in row}) == 1 else ""
        reason = f"{_listed(subjects)} {'is' if len(subjects) == 1 else 'are'} gone{home}{proof}"
        if any(mend.stale.commit and not mend.stale.sure for mend in row):
            reason += " There may be a successor under another name or path."
        return _several(subjects), "", reason
    verb = "has moved to" if first.kind == "path" else "was renamed to"
    if first.folder and len(subjects) > 1 and all(mend.stale.folder == first.folder for mend in row):
        old, new = first.folder.split(" → ")
        what = f"Files have moved from `{old}` to" if first.kind == "path" else f"`{old}` {verb}"
        return old, new, f"{what} `{new}`{proof}"
    fates = list({(mend.subject, mend.stale.now): mend for mend in row}.values())
    if len(fates) == 1 and first.status == "moved" and len(first.parts) < 2:
        return subjects[0], first.now or "", f"`{subjects[0]}` {verb} `{first.now}`{proof}"
    said = [f"`{mend.subject}` {mend.stale.fate}" for mend in fates[:_NAMES_SHOWN]]
    more = f"; and {len(fates) - _NAMES_SHOWN} more" * (len(fates) > _NAMES_SHOWN)
    return _several(subjects), first.now or "" if len(fates) == 1 else "", f"{'; '.join(said)}{more}{proof}"


def _several(subjects: list[str]) -> str:
    return subjects[0] if len(subjects) == 1 else f"{subjects[0]} and {len(subjects) - 1} more"


def _listed(subjects: list[str]) -> str:
    names = [f"`{subject}`" for subject in subjects]
    if len(names) > _NAMES_SHOWN:
        names[_NAMES_SHOWN - 1 :] = [counted(len(names) - _NAMES_SHOWN + 1, "more name")]
    return " and ".join(filter(None, (", ".join(names[:-1]), names[-1])))


def _mostly_gone(note: Note, freshness: Freshness, decided: Mapping[str, str]) -> Iterator[Finding]:
    gone = [
        stale
        for stale in freshness.stale
        if stale.status == "gone" and history_key(note.memory, stale.claim, stale.name) not in decided
    ]
    names = {stale.name for stale in gone}
    citing = sum("`" in claim.text or any(name in claim.text for name in names) for claim in note.claims)
    is_mostly = len(names) >= _MOSTLY * freshness.cited and len({stale.claim for stale in gone}) >= citing / 2
    if len(names) >= _FEWEST_GONE and is_mostly and note.memory.retirable:
        reason = f"Of the {freshness.cited} names that it cites, {len(names)} are gone from the project."
        evidence = tuple(dict.fromkeys(NoteQuote(stale.ref, stale.claim, stale.line) for stale in gone))
        finding = about([note.memory], categories.MOSTLY_GONE, Origin("mostly-gone"), reason, "mostly gone")
        yield replace(finding, evidence=evidence, unsure=True, confidence=0.8 * len(names) / freshness.cited)


def _grouped(items: Iterable[Item], key: Callable[[Item], Key]) -> dict[Key, list[Item]]:
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return groups
