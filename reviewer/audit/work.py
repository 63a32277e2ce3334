"""What a reader should read next, and the batches in which it is handed out."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence, Set
from dataclasses import dataclass, field, replace

from reviewer.audit.status import ClaimStatus, NoteStatus, Verdicts
from reviewer.audit.submission import VERSION_LENGTH
from reviewer.audit.tally import Tally, tallies_of
from reviewer.audit.verdict import Record
from reviewer.errors import Refused
from reviewer.ledger import audits
from reviewer.ledger.audits import Handout
from reviewer.markdown.claims import flat
from reviewer.memory.model import Memory
from reviewer.progress import Report
from reviewer.text.secrets import masked
from reviewer.text.visible import counted

BATCH_CHARS = 28_000  # of JSON. It fits the smallest limit that the known agents set on a tool's result
HELD_SECONDS = 30 * 60
_BATCH_OVERHEAD = 400  # characters
_LINES_AROUND_A_PART = 3
_MOST_HINTS, _LONGEST_HINT = 12, 300
_SHORTEST_CUT = 200
_FIRST_WORDS = 3

Hints = Callable[[Memory], tuple[list[str], list[str]]]  # a note's findings by the rules, and the rejected ones


@dataclass(frozen=True)
class NoteWork:
    """One note, as it is handed to a reader. No secret is in it."""

    ref: str
    path: str  # from the stash's root
    version: str
    lines: dict[int, str]  # by number. All of them, unless the note comes in parts
    claims: list[ClaimStatus]  # those that are unread or due
    locked: bool = False
    always_loaded: bool = False
    findings: list[str] = field(default_factory=list)
    rejected: list[str] = field(default_factory=list)
    more: int = 0  # claims that did not fit, and come in a later batch

    @property
    def text(self) -> str:
        """The note, with a number before each line."""
        return "\n".join(f"{number}|{line}" for number, line in self.lines.items())

    def record(self) -> Record:
        return {
            "ref": self.ref,
            "path": self.path,
            "version": self.version,
            "locked": self.locked,
            "always_loaded": self.always_loaded,
            "text": self.text,
            "claims": [_claim_record(claim) for claim in self.claims],
            "findings": self.findings,
            "rejected": self.rejected,
            "more": self.more,
        }

    def as_text(self) -> str:
        """Return the note for a model to read, with each claim's id at the line on which it starts."""
        starting = defaultdict(list)
        for claim in self.claims:
            starting[claim.line].append(claim)
        facts = [f"version {self.version}", f"{counted(len(self.claims), 'claim')} to judge"]
        facts += ["locked"] * self.locked + ["loaded at every start"] * self.always_loaded
        facts += [f"only a part: {self.more} more come later"] * bool(self.more)
        rows = [f"=== {self.ref} ({'; '.join(facts)})"]
        for number, line in self.lines.items():
            marks = f"[{_margin(starting[number], line)}] " if number in starting else ""
            rows.append(f"{marks}{number}|{line}")
        rows += [f"--- Line {claim.line}: {hint}" for claim in self.claims if (hint := _hint(claim))]
        rows += [f"--- A rule suspects: {finding}" for finding in self.findings]
        rows += [f"--- The person rejected: {finding}" for finding in self.rejected]
        return "\n".join(rows)


@dataclass(frozen=True)
class Batch:
    """The notes that one reader holds."""

    notes: list[NoteWork]
    left: int  # other notes that wait for a reader
    held: int = 0  # notes that other readers hold
    project: str = ""
    commit: str = ""

    def record(self) -> Record:
        return {
            "notes": [note.record() for note in self.notes],
            "left": self.left,
            "held": self.held,
            "project": self.project or None,
            "commit": self.commit or None,
        }

    def as_text(self) -> str:
        held = f" Handed out before: {counted(self.held, 'note')}, which `audit --release` frees." if self.held else ""
        if not self.notes:
            return (f"{counted(self.left, 'note')} to read." if self.left else "Nothing is left to read.") + held
        project = f"Project: {self.project}" + (f" at {self.commit[:7]}" if self.commit else "")
        head = (
            f"{project if self.project else 'No project was found'}. {counted(len(self.notes), 'note')} here, "
            f"{self.left:,} left.{held}\nEach line is NUMBER|TEXT. The [ids] before it are the claims that start on it."
        )
        return "\n\n".join([head, *(note.as_text() for note in self.notes)])


def waiting(verdicts: Verdicts, memories: Sequence[Memory], at_start: Set[str], report: Report) -> list[Memory]:
    """Return the notes that have unread or due claims, the most urgent first. `at_start` are always loaded."""
    tallies = tallies_of(verdicts, memories, report)
    unfinished = (memory for memory in memories if _needs_reading(tallies.get(memory.ref, Tally())))
    return sorted(unfinished, key=lambda memory: _urgency(memory, tallies[memory.ref], memory.ref in at_start))


def hand_out(
    verdicts: Verdicts,
    queue: Sequence[Memory],
    count: int,
    max_chars: int | None,
    hints: Hints,
    at_start: Set[str],
    passed: Set[str],
) -> Batch:
    """Take the first notes of `queue` that no other reader holds, and hold them for this one.

    `passed` has the ids of claims that this reader is done with, though they have no verdict.
    """
    stash, code = verdicts.stash, verdicts.checker.code
    if stash.read_only:
        raise Refused(f"Verdicts could not be kept: {stash.read_only}. Audit a copy.")
    room = None if max_chars is None else max_chars - _BATCH_OVERHEAD
    notes: list[NoteWork] = []
    with stash.write_lock():
        audits.free_abandoned(stash.ledger, _is_alive)
        held = audits.held(stash.ledger, verdicts.now)
        # A note that has changed is free again, since its reader's line numbers are no longer taken.
        free = [memory for memory in queue if held.get(memory.ref) != memory.digest]
        for memory in free[:count]:
            work = _work(verdicts.of(memory), verdicts, hints, passed, memory.ref in at_start)
            if room is not None:
                if _size(work) > room and notes:
                    break
                work = _first_part(work, room)
                room -= _size(work)
            notes.append(work)
        until = verdicts.now + HELD_SECONDS
        handouts = [Handout(memory.ref, memory.digest, verdicts.now, until) for memory in free[: len(notes)]]
        audits.hand_out(stash.ledger, handouts)
    left = len(free) - sum(not work.more for work in notes)
    return Batch(notes, left, len(queue) - len(free), str(code.project) if code else "", code.head if code else "")


def _is_alive(pid: int) -> bool:
    import psutil

    return psutil.pid_exists(pid)


def _needs_reading(tally: Tally) -> bool:
    return bool(tally.to_read) and not tally.spent


def _urgency(memory: Memory, tally: Tally, is_at_start: bool) -> tuple[bool, bool, bool, int, bool, str]:
    is_locked = memory.hot or bool(memory.sealed_claims)
    return not tally.echoes, not is_at_start, not is_locked, -tally.doubt, not tally.due, memory.ref


def _work(note: NoteStatus, verdicts: Verdicts, hints: Hints, passed: Set[str], is_at_start: bool) -> NoteWork:
    memory, text = note.memory, note.text
    findings, rejected = hints(memory)
    for passage in (passage for passage in note.wrong if passage.kept):
        rejected.append(f"that line {passage.claims[0].claim.line} is wrong. {passage.verdict.why}")
    if note.spent:
        rejected.append("that this note is spent.")

    def safe(remarks: Iterable[str]) -> list[str]:
        return [flat(masked(text.masked(remark)))[:_LONGEST_HINT] for remark in dict.fromkeys(remarks)][:_MOST_HINTS]

    return NoteWork(
        memory.ref,
        verdicts.stash.host.path_of(memory.ref),
        memory.digest[:VERSION_LENGTH],
        {number: text.masked(line) for number, line in enumerate(text.lines, 1)},
        [claim for claim in note.claims if claim.needs_reading and claim.id not in passed],
        memory.hot,
        is_at_start,
        safe(findings),
        safe(rejected),
    )


def _first_part(work: NoteWork, room: int) -> NoteWork:
    """Return the note if it fits, and else as many of its first claims as do, with the lines around them."""
    if _size(work) <= room or not work.claims:
        return work
    fitting, too_many = 1, len(work.claims) + 1
    while too_many - fitting > 1:
        middle = (fitting + too_many) // 2
        if _size(_part(work, middle)) <= room:
            fitting = middle
        else:
            too_many = middle
    part = _part(work, fitting)
    return part if _size(part) <= room else _cut_short(part, room)


def _part(work: NoteWork, count: int) -> NoteWork:
    claims = work.claims[:count]
    near = _LINES_AROUND_A_PART
    shown = {number for claim in claims for number in range(claim.line - near, claim.end + near + 1)}
    lines = {number: line for number, line in work.lines.items() if number in shown}
    return replace(work, lines=lines, claims=claims, more=len(work.claims) - count)


def _cut_short(work: NoteWork, room: int) -> NoteWork:
    """Return a part whose one claim, such as a pasted log, is too long by itself."""
    claim, length = work.claims[0], max(room, _SHORTEST_CUT)
    while True:
        length //= 2
        text = claim.text[:length] + "…" if len(claim.text) > length else claim.text
        lines = dict(enumerate(text.split("\n"), claim.line))
        short = replace(work, lines=lines, claims=[claim._replace(text=text)], findings=[], rejected=[])
        if _size(short) <= room or length < _SHORTEST_CUT:
            return short


def _margin(claims: list[ClaimStatus], line: str) -> str:
    """Return the ids of the claims that start on a line. Where a claim shares the line, its first words follow."""
    rest_of_line = line.replace(claims[0].text.partition("\n")[0], "", 1)
    if len(claims) == 1 and not any(map(str.isalpha, rest_of_line)):
        return claims[0].id
    return " ".join(f"{claim.id} “{' '.join(claim.text.split()[:_FIRST_WORDS])[:40]}…”" for claim in claims)


def _size(work: NoteWork) -> int:
    return len(json.dumps(work.record())) + len(", ")


def _claim_record(claim: ClaimStatus) -> Record:
    record: Record = {"id": claim.id, "line": claim.line, "end": claim.end, "text": claim.text}
    return record | ({"hint": hint} if (hint := _hint(claim)) else {})


def _hint(claim: ClaimStatus) -> str:
    """Return why a claim is handed out again, or comes first."""
    if not claim.due_because:
        return ""
    earlier = f"Its verdict was `{claim.reading.verdict}`, but " if claim.reading else "Look closely: "
    return f"{earlier}{claim.due_because}."
