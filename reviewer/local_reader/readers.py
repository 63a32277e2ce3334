"""The two ways in which a local model reads notes: with tools, or one question a claim."""

import math
import time
from functools import partial

from reviewer.audit.reader import Task
from reviewer.audit.status import ClaimStatus
from reviewer.audit.work import NoteWork
from reviewer.disk.cache import Cache
from reviewer.errors import OutOfTime, UselessAnswer
from reviewer.llm import questions
from reviewer.llm.client import Model
from reviewer.llm.models import has_room_to_work
from reviewer.local_reader.conversation import Conversation
from reviewer.local_reader.index import ProjectIndex
from reviewer.local_reader.opening import opening_search, query_for
from reviewer.local_reader.tools import format_claims, other_notes
from reviewer.settings import Settings

_CONTEXT, _SMALL_CONTEXT = 32_000, 16_000  # tokens
_BATCH_CHARS_PER_TOKEN = 0.55  # a batch's JSON holds its text twice, so a note takes a tenth of the context
_EVIDENCE_BYTES = 2600  # for one question: about three pieces of code and three commits


def audit_context(model: Model, settings: Settings) -> int:
    """Return the tokens of context for an audit. It is the same for every note, since a change reloads the model."""
    if settings.context_tokens != Settings.context_tokens:
        wanted = settings.context_tokens
    else:
        wanted = _CONTEXT if has_room_to_work(model.server, model.installed.size) else _SMALL_CONTEXT
    return min(wanted, model.installed.context or wanted)


class ModelReader:
    """Reads one note a batch. With `uses_tools` it gives verdicts; without, it only ranks claims by doubt."""

    batch_notes = 1

    def __init__(self, model: Model, context: int, uses_tools: bool, cache: Cache | None = None) -> None:
        self.name = model.name
        self.batch_chars = int(context * _BATCH_CHARS_PER_TOKEN)
        self.model = model
        self.context = context
        self.uses_tools = uses_tools
        self._cache = cache
        self._index: ProjectIndex | None = None

    def read(self, task: Task) -> None:
        self.keep_to_budget(task)
        for note in task.batch.notes:
            index = self._index_for(task)
            if self.uses_tools:
                Conversation(self.model, self.context, task, note, index).run(partial(self.require_time, task))
            else:
                self._rank(task, note, index)

    def keep_to_budget(self, task: Task) -> None:
        self.model.server.deadline = math.inf if task.seconds_left is None else time.monotonic() + task.seconds_left

    def require_time(self, task: Task) -> None:
        if task.should_stop():
            raise OutOfTime("The audit was stopped.")

    def _index_for(self, task: Task) -> ProjectIndex | None:
        """Return the project's index, which shows the files as they are now."""
        if self._index:
            self._index.refresh()
        elif task.project:
            task.report("Indexing the project")
            self._index = ProjectIndex(task.project, task.stash, self._cache)
        return self._index

    def _rank(self, task: Task, note: NoteWork, index: ProjectIndex | None) -> None:
        """Ask of each claim whether it is out of date. Answers are logged, so none is asked for twice."""
        useless = []
        for number, claim in enumerate(note.claims, 1):
            self.require_time(task)
            task.report(f"{self.name} is ranking {note.ref}: claim {number} of {len(note.claims)}")
            question = questions.refuted(claim.text, claim.context, self._evidence(task, claim, index))
            try:
                task.rank({claim.id: self.model.odds(*question)[question.words[0]]})
            except UselessAnswer as error:
                useless.append(error)
                task.skip([claim.id])
        if len(useless) == len(note.claims):
            raise useless[0]

    def _evidence(self, task: Task, claim: ClaimStatus, index: ProjectIndex | None) -> str:
        room = min(_EVIDENCE_BYTES, self.model.room // 3)
        if index:
            return opening_search(index, [query_for(claim)], room).text
        return format_claims(other_notes(task, claim.ref, query_for(claim))[:3]).encode()[:room].decode(errors="ignore")
