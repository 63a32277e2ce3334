"""Have a model redo a note passage by passage. Each one that it changes is a hunk, to take or to leave."""

import re
import textwrap
from collections.abc import Iterator

from reviewer.errors import ModelError, ModelUnavailable, UselessAnswer
from reviewer.llm import writer as tasks
from reviewer.llm.prompt import Task
from reviewer.llm.writer import Writer
from reviewer.markdown.claims import Claim, flat
from reviewer.markdown.document import Document
from reviewer.markdown.passages import Hunk, Stretch, passages
from reviewer.memory.model import Memory
from reviewer.progress import Report
from reviewer.stash.notes import claims_of
from reviewer.text import status
from reviewer.text.secrets import masked, secrets_in
from reviewer.text.words import words_of

_SHORTEST_PASSAGE = 80  # bytes. Less is not worth a call, unless it is a record or is overtaken
_LEAST_SAVED = 0.05  # of a passage
_LEAST_OWN = 0.4  # of a draft's words, those that its passage has
_LATER_CLAIMS = 2
_SHARED_WORDS, _SHARED_SHARE = 3, 0.4  # with a later claim on the same matter
_MARKER = re.compile(r"(?:[-*+]|\d+[.)]) +(?:\[.\] +)?")


class Condenser:
    def __init__(self, writer: Writer, memory: Memory, document: Document, shorten: bool = True) -> None:
        """Without `shorten`, it rewords and keeps every fact."""
        self.failures: list[ModelError] = []
        self._writer = writer
        self._memory = memory
        self._body = document.body
        self._claims = claims_of(document)
        self._secrets = secrets_in(self._body)
        self._shorten = shorten
        self._task: Task = tasks.SHORTEN_INDEX if memory.kind == "index" else tasks.CONDENSE
        self._task = self._task if shorten else tasks.REWRITE
        news = (each for each in self._claims if status.is_settled(each.text) or status.announces_change(each.text))
        self._news = [(each, words_of(each.text)) for each in news] if self._task is tasks.CONDENSE else []

    def hunks(self, report: Report) -> Iterator[Hunk]:
        """A passage on which the model fails stays as it is."""
        every = passages(self._body, self._claims, self._writer.passage_size, self._is_fixed)
        wanted = [each for each in every if self._is_worth_asking(each)]
        for number, passage in enumerate(wanted):
            report(f"{'Condensing' if self._shorten else 'Rewriting'} {self._memory.ref}", number, len(wanted))
            old = self._body[passage.start : passage.end]
            hunk = Hunk(old, old, self._body.count(old, 0, passage.start), self._later(passage))
            try:
                hunk = self.drafted(hunk)
            except ModelUnavailable:
                raise
            except ModelError as error:
                self.failures.append(error)
            if self._is_a_gain(hunk):
                yield hunk

    def drafted(self, hunk: Hunk) -> Hunk:
        draft = self._writer.passage(self._task, textwrap.dedent(hunk.old), hunk.later)
        as_it_stands = not self._writer.guidance.strip()  # the person may ask for another language, or form
        if draft and as_it_stands and (fault := _why_no_draft(hunk, draft)):
            raise UselessAnswer(f"{self._writer.model.name} {fault}, so the passage stays as it is.")
        return hunk._replace(new=shaped_like(hunk.old, draft))

    def _is_fixed(self, claim: Claim) -> bool:
        is_secret = any(each.start < claim.end and claim.start < each.end for each in self._secrets)
        return is_secret or flat(claim.text) in self._memory.sealed_claims

    def _is_worth_asking(self, passage: Stretch) -> bool:
        is_history = any(claim.role == "record" for claim in passage.claims) or self._later(passage)
        return not self._shorten or passage.end - passage.start >= _SHORTEST_PASSAGE or bool(is_history)

    def _is_a_gain(self, hunk: Hunk) -> bool:
        old, new = flat(hunk.old), flat(hunk.new)
        return len(new) <= len(old) * (1 - _LEAST_SAVED) if self._shorten else new != old

    def _later(self, passage: Stretch) -> tuple[str, ...]:
        """Claims further down that settle or correct something of its."""
        said = [words_of(claim.text) for claim in passage.claims]
        scored: list[tuple[float, Claim]] = []
        for claim, words in (each for each in self._news if each[0].start >= passage.end):
            shares = (len(each & words) / len(each) for each in said if len(each & words) >= _SHARED_WORDS)
            if (share := max(shares, default=0)) >= _SHARED_SHARE:
                scored.append((share, claim))
        return tuple(masked(claim.text) for _, claim in sorted(scored, key=lambda each: -each[0])[:_LATER_CLAIMS])


def _why_no_draft(hunk: Hunk, draft: str) -> str:
    """Small models also answer with a remark, such as "No changes made"."""
    said, known = words_of(draft), words_of(" ".join((hunk.old, *hunk.later)))
    if len(said & known) < len(said) * _LEAST_OWN:
        return "answered in other words than the passage has"
    if _is_table(hunk.old) and not _is_table(draft):
        return "took the rows out of their table"
    return ""


def _is_table(text: str) -> bool:
    return all(line.lstrip().startswith("|") for line in text.splitlines())


def shaped_like(old: str, draft: str) -> str:
    """With the indentation of the old passage. A draft of one line is an item only if that was one."""
    indent = old[: len(old) - len(old.lstrip(" \t"))]
    was, now = _MARKER.match(old.lstrip()), _MARKER.match(draft)
    if draft and "\n" not in draft and bool(was) != bool(now):
        draft = (was[0] if was else "") + draft[now.end() if now else 0 :]
    return textwrap.indent(draft, indent)
