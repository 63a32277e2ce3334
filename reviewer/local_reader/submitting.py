"""The `submit` tool: each call is one verdict, which passes the same checks as any reader's."""

import json
import re
from collections import Counter
from contextlib import suppress
from dataclasses import replace

from reviewer.audit.reader import Task
from reviewer.audit.verdict import WORDS
from reviewer.audit.work import NoteWork
from reviewer.llm.server import Json
from reviewer.local_reader.tools import BadCall, number_argument, parameter, text_argument, tool
from reviewer.markdown.claims import flat

_PLACE = {
    "type": "object",
    "properties": {key: {"type": "string"} for key in ("path", "commit", "absent", "in", "ref")}
    | {key: {"type": "integer"} for key in ("line", "end")},
}
SUBMIT = tool(
    "submit",
    "Hand in one verdict on this note. Name claims by `ids`, or by `line` and `end`. Call it once for each verdict.",
    ["verdict"],
    verdict=parameter("string", "spent is for the whole note.") | {"enum": list(WORDS)},
    ids=parameter("array", 'Claims that share the verdict, such as ["c1", "c4-c9"].') | {"items": {"type": "string"}},
    line=parameter("integer", "The note's first line that `new` replaces."),
    end=parameter("integer", "The last such line."),
    why=parameter("string", "One sentence."),
    evidence=parameter("array", "Needed for holds and wrong.") | {"items": _PLACE},
    new=parameter("string", "Only for wrong: the corrected lines, or with one id the corrected claim."),
    sure=parameter("boolean", "False for a close call."),
)
_TRIES = 2  # a refused verdict goes back to the model once
_IDS = re.compile(r"\bc([0-9]{1,6})\b(?:\s*[-–]\s*c?([0-9]{1,6})\b)?", re.I)
_PATH_AND_LINES = re.compile(r"(.+?):L?([0-9]{1,9})(?:\s*[-–]\s*L?([0-9]{1,9}))?")


class Submissions:
    """The verdicts of one conversation. Its claims are called c1, c2 and so on, since models miscopy long ids."""

    def __init__(self, task: Task, note: NoteWork) -> None:
        self._claims = {f"c{number}": claim for number, claim in enumerate(note.claims, 1)}
        self.open = dict(self._claims)  # those without a verdict
        self.taken = 0
        self.last_refusal = ""
        self._task = task
        self._note = note
        self._refusals = Counter[str]()

    def note_text(self) -> str:
        """Return the note as any reader gets it, but with the short ids."""
        claims = [claim._replace(id=short_id) for short_id, claim in self._claims.items()]
        return replace(self._note, claims=claims).as_text()

    def still_open(self) -> str:
        return " ".join(self.open) or "none"

    def call(self, arguments: Json) -> str:
        """Submit one call's verdict, and return what the model is told. Raises `BadCall`."""
        word = text_argument(arguments, "verdict").lower()
        if word not in WORDS:
            raise BadCall(f"`verdict` must be one of {', '.join(WORDS)}.")
        verdict: Json = {"verdict": word, "why": arguments.get("why"), "evidence": _places(arguments.get("evidence"))}
        if arguments.get("sure") is not None:
            verdict["sure"] = str(arguments["sure"]).lower() == "true"
        if word == "spent":
            return self._submit(verdict | {"ref": self._note.ref}, list(self.open), tries_of=["spent"])
        new = arguments.get("new") if word == "wrong" else None
        ids, line = self._ids(arguments.get("ids") or arguments.get("id")), number_argument(arguments, "line")
        if line and (not ids or new is not None):
            end = max(line, number_argument(arguments, "end"))
            ids = self._on_lines(line, end, new)
            if word == "wrong" or not ids:
                place = {"ref": self._note.ref, "version": self._note.version, "line": line, "end": end}
                return self._submit(verdict | place | {"new": new}, ids, tries_of=ids or [f"line {line}"])
            ids = [short_id for short_id in ids if short_id in self.open] or ids  # it must not undo a `wrong`
        if not ids:
            raise BadCall('Name the claims in `ids`, such as ["c1"], or give `line`.')
        return self._submit(verdict | {"ids": [self._claims[short_id].id for short_id in ids], "new": new}, ids, ids)

    def _submit(self, verdict: Json, ids: list[str], tries_of: list[str]) -> str:
        """Submit a verdict that settles `ids`. A refusal is counted under each of `tries_of`."""
        if all(self._refusals[key] >= _TRIES for key in tries_of):
            return "That was refused twice, so it stays unread. Go on with the others."
        receipt = self._task.submit([verdict])
        if not receipt.refused:
            self.taken += 1
            for short_id in ids:
                self.open.pop(short_id, None)
            return f"Taken{' for ' * bool(ids)}{' '.join(ids)}."
        self.last_refusal = receipt.refused[0].reason
        self._refusals.update(tries_of)
        given_up = [key for key in tries_of if self._refusals[key] >= _TRIES]
        self._task.skip([self.open.pop(key).id for key in given_up if key in self.open])
        advice = "It stays unread." if given_up == tries_of else "Mend it, and submit it once more."
        return f"Refused: {self.last_refusal} {advice}"

    def _ids(self, given: object) -> list[str]:
        spans = [(int(first), int(last or first)) for first, last in _IDS.findall(str(given or ""))]
        if (given and not spans) or not all(1 <= first <= last <= len(self._claims) for first, last in spans):
            raise BadCall(f"`ids` must name claims of this note: c1 to c{len(self._claims)}.")
        return list(dict.fromkeys(f"c{number}" for first, last in spans for number in range(first, last + 1)))

    def _on_lines(self, line: int, end: int, new: object) -> list[str]:
        """Return the claims on these lines, but not those that a correction repeats word for word."""
        ids = [short_id for short_id, claim in self._claims.items() if claim.line <= end and line <= claim.end]
        return [short_id for short_id in ids if flat(self._claims[short_id].text) not in flat(str(new or ""))] or ids


def _places(given: object) -> object:
    """Return evidence as a list of places. Models also send it as JSON in a text, or as "path:10-14"."""
    if isinstance(given, str):
        with suppress(ValueError, RecursionError):
            given = json.loads(given)
    places = given if isinstance(given, list) else [given] if given else []
    return [_place(place) for place in places]


def _place(given: object) -> object:
    if isinstance(given, str) and (found := _PATH_AND_LINES.fullmatch(given.strip())):
        return {"path": found[1], "line": int(found[2]), "end": int(found[3] or found[2])}
    if isinstance(given, dict):
        return {key: value for key, value in given.items() if value}  # unused keys come filled with "" or 0
    return given
