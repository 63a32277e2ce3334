"""One note's conversation with a model that calls tools. It ends with verdicts, or with a named failure."""

import json
import re
from collections import Counter
from collections.abc import Callable
from functools import partial
from typing import Literal

from reviewer.audit.reader import Task
from reviewer.audit.work import NoteWork
from reviewer.errors import UselessAnswer
from reviewer.llm.client import Model
from reviewer.llm.prompt import clipped
from reviewer.llm.reply import Reply, ToolCall
from reviewer.llm.server import ContextOverflow, Json, MalformedToolCall
from reviewer.local_reader.index import ProjectIndex
from reviewer.local_reader.opening import opening_search, query_for
from reviewer.local_reader.submitting import SUBMIT, Submissions
from reviewer.local_reader.tools import BadCall, ReadingTools, format_claims, other_notes
from reviewer.local_reader.transcript import BYTES_PER_TOKEN, DROPPED, Transcript
from reviewer.markdown.claims import CONTEXT_JOINT
from reviewer.text.visible import counted

Fault = Literal["malformed calls", "leaked calls", "loop", "no submission", "cut off", "context", "refused"]

TOOL_ADVICE = (
    "You get one note, with what a search for its claims found. Where that settles a claim, submit at once; otherwise "
    "search and read first. Each line of the note is NUMBER|TEXT, after the [ids] of the claims that start on it. "
    "Each verdict is one call of the tool `submit`, with no `ref` or `version`; text does not count. "
    "Make many calls in one turn. You are done when every id has a verdict."
)
# Shares of the context.
_REPLY, _OPENING, _ONE_RESULT, _ONE_TURN = 0.2, 0.3, 0.06, 0.2
_OPENING_BYTES_PER_CLAIM = 2000
_IDLE_TURNS = 12  # in a row, without a verdict
_LAST_CALL = 3  # turns before that, the model is told to submit
_CHANCES: dict[Fault, int] = {"malformed calls": 2, "loop": 2, "context": 2}  # before it fails the note; others get 1
_LEAKED_CALL = re.compile(
    r"</?(?:tool_call|function)\b|\[TOOL_CALLS\]|<\|?tool_call|\"(?:verdict|arguments)\"\s*:"
    r"|\b(?:submit|search_code|read_lines|search_log|search_notes)\s*[({]"
)


class NoteFailed(UselessAnswer):
    """The model could not finish one note. What it had submitted is kept."""

    def __init__(self, fault: Fault, detail: str) -> None:
        super().__init__(f"{fault}: {detail}")
        self.fault = fault


class Conversation:
    """A fault is pointed out to the model first. It fails the note only if the model keeps making it."""

    def __init__(self, model: Model, context: int, task: Task, note: NoteWork, index: ProjectIndex | None) -> None:
        self.submissions = Submissions(task, note)
        self._model = model
        self._context = context
        self._task = task
        self._note = note
        self._tools = ReadingTools(index, partial(other_notes, task, note.ref), self._bytes(_ONE_RESULT))
        self._schemas = [*self._tools.schemas, SUBMIT]
        self._faults = Counter[Fault]()
        self._results: dict[str, Json] = {}  # by call
        self._transcript = Transcript(
            f"{task.prompt.rstrip()}\n\n{TOOL_ADVICE}",
            self._assignment(),
            self._opening(index),
            self._schemas,
            int(context * (1 - _REPLY)),
        )

    def run(self, checkpoint: Callable[[], None]) -> None:
        """Talk until every claim has a verdict, or raise `NoteFailed`. `checkpoint` may raise, to stop the model."""
        submissions, idle = self.submissions, 0
        while submissions.open:
            if idle == _IDLE_TURNS:
                raise NoteFailed("no submission", f"{self._model.name} gave no verdict in {idle} turns.")
            if idle == _IDLE_TURNS - _LAST_CALL:
                self._transcript.add_remark(f"Stop searching. Submit claims {submissions.still_open()} now.")
            open_before = len(submissions.open)
            self._task.report(f"{self._model.name} is reading {self._note.ref}: {counted(open_before, 'claim')} to go")
            self._take_turn(checkpoint)
            idle += 1
            if len(submissions.open) < open_before:
                idle = 0
                self._faults.clear()
        if not submissions.taken:
            reason = submissions.last_refusal
            raise NoteFailed("refused", f"each verdict of {self._model.name} was refused twice. {reason}")

    def _take_turn(self, checkpoint: Callable[[], None]) -> None:
        checkpoint()
        if not self._transcript.fit():
            raise NoteFailed("context", f"the note does not fit in {self._context} tokens. Raise context_tokens.")
        try:
            tokens = int(self._context * _REPLY)
            reply = self._model.converse(self._transcript.messages, self._schemas, self._context, tokens, checkpoint)
        except ContextOverflow as error:
            self._count("context", str(error))
            self._transcript.overflowed()
        except MalformedToolCall as error:
            self._count("malformed calls", str(error))
            self._transcript.add_remark("Your last tool call could not be parsed. Make it again, with plain values.")
        else:
            self._transcript.add_reply(reply)
            if reply.calls:
                self._answer_calls(reply.calls)
            else:
                self._answer_text(reply)

    def _answer_calls(self, calls: tuple[ToolCall, ...]) -> None:
        """Answer each call. A turn counts as malformed, or as a loop, only if none of its calls was of use."""
        room, bad, repeated = self._bytes(_ONE_TURN), [], 0
        for call in calls:
            key = json.dumps(call, sort_keys=True)
            try:
                if call.name == "submit":
                    self._transcript.add_result(call.name, self.submissions.call(call.arguments))
                elif key in self._results and self._results[key]["content"] != DROPPED:
                    repeated += 1
                    self._transcript.add_result(call.name, "You made this call before. Its result is above.")
                elif room <= 0:
                    self._transcript.add_result(call.name, "Not run: too many calls in one turn. Ask again.")
                else:
                    result = self._tools.call(call.name, call.arguments)
                    room -= len(result.encode())
                    self._results[key] = self._transcript.add_result(call.name, result)
            except BadCall as error:
                bad.append(str(error))
                self._transcript.add_result(call.name, f"Error: {error}")
        self._transcript.messages[-1]["content"] += f"\n(Claims without a verdict: {self.submissions.still_open()})"
        if len(bad) == len(calls):
            self._count("malformed calls", f"{self._model.name} kept calling its tools wrongly. {bad[0]}")
        elif len(bad) + repeated == len(calls):
            self._count("loop", f"{self._model.name} kept repeating a call of {clipped(calls[0].name, 40)}.")

    def _answer_text(self, reply: Reply) -> None:
        name, remark = self._model.name, ""
        if reply.ending == "length":
            self._count("cut off", f"{name} ran out of room before a call. Raise context_tokens, or try another model.")
            self._transcript.messages[-1] = {"role": "assistant", "content": DROPPED}
            remark = "That was too long. Take a few claims at a time. "
        elif _LEAKED_CALL.search(reply.text):
            self._count("leaked calls", f"{name} wrote its tool calls as text. Update Ollama, or try another model.")
            remark = "That was text, so nothing was run. "
        else:
            self._count("no submission", f"{name} answered without calling submit.")
        self._transcript.add_remark(f"{remark}Call the tool `submit` for claims {self.submissions.still_open()}.")

    def _count(self, fault: Fault, detail: str) -> None:
        self._faults[fault] += 1
        if self._faults[fault] > _CHANCES.get(fault, 1):
            raise NoteFailed(fault, detail)

    def _assignment(self) -> str:
        """Return the note. A part of a long one may lack its headings, so they are named."""
        shown = self._note.text
        contexts = dict.fromkeys(claim.context for claim in self._note.claims)
        unseen = [context for context in contexts if not all(part in shown for part in context.split(CONTEXT_JOINT))]
        is_part = len(self._note.lines) < max(self._note.lines, default=0)
        above = [f"--- This part stands under: {clipped(context, 200)}" for context in unseen[:3] if is_part]
        return "\n".join((self.submissions.note_text(), *above))

    def _opening(self, index: ProjectIndex | None) -> str:
        queries = [query_for(claim) for claim in self._note.claims]
        room = opening_room(self._context, len(queries))
        if index:
            found = opening_search(index, queries, room).text
        else:
            neighbours = {
                claim.id: claim for query in queries for claim in other_notes(self._task, self._note.ref, query)[:3]
            }
            found = format_claims(neighbours.values()).encode()[:room].decode(errors="ignore")
        return f"# What a search for these claims found\n{found or 'Nothing.'}"

    def _bytes(self, share: float) -> int:
        return int(self._context * share * BYTES_PER_TOKEN)


def opening_room(context: int, claims: int) -> int:
    """Return the bytes that the opening search may take."""
    return min(int(context * _OPENING * BYTES_PER_TOKEN), claims * _OPENING_BYTES_PER_CLAIM)
