"""Have a model redo a note passage by passage. Each one that it changes is a hunk, to take or to leave."""

from collections.abc import Collection, Iterator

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


class Condenser:
    """Asks for one passage at a time. Without `shorten`, it has them reworded with every fact kept."""

    def __init__(
        self, writer: Writer, memory: Memory, document: Document, shorten: bool = True, done: Collection[int] = ()
    ) -> None:
        """`done` has the start of each claim that another hunk covers already."""
        self._done = done
        self.failures: list[ModelError] = []
        self._writer = writer
        self._memory = memory
        self._body = document.body
        self._claims = claims_of(document)
        self._secrets = secrets_in(self._body)
        self._shorten = shorten
        self._task: Task = tasks.SHORTEN_INDEX if memory.kind == "index" else tasks.CONDENSE
        self._task = self._task if shorten else tasks.REWRITE
        news = (claim for claim in self._claims if status.is_settled(claim.text) or status.announces_change(claim.text))
        self._news = [(claim, words_of(claim.text)) for claim in news] if self._task is tasks.CONDENSE else []

    def hunks(self, report: Report) -> Iterator[Hunk]:
        """Yield a hunk for each passage that the model improves. One on which it fails stays as it is."""
        every = passages(self._body, self._claims, self._writer.passage_size, self._is_fixed)
        wanted = list(filter(self._is_worth_asking, every))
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
        draft = self._writer.passage(self._task, hunk.old, hunk.later)
        as_it_stands = not self._writer.guidance.strip()  # the person may ask for another language, or form
        if draft and as_it_stands and (fault := _why_no_draft(hunk, draft)):
            raise UselessAnswer(f"{self._writer.model.name} {fault}, so the passage stays as it is.")
        return hunk._replace(new=draft)

    def _is_fixed(self, claim: Claim) -> bool:
        is_secret = any(secret.start < claim.end and claim.start < secret.end for secret in self._secrets)
        return is_secret or claim.start in self._done or flat(claim.text) in self._memory.sealed_claims

    def _is_worth_asking(self, passage: Stretch) -> bool:
        is_history = any(claim.role == "record" for claim in passage.claims) or self._later(passage)
        return not self._shorten or passage.end - passage.start >= _SHORTEST_PASSAGE or bool(is_history)

    def _is_a_gain(self, hunk: Hunk) -> bool:
        old, new = flat(hunk.old), flat(hunk.new)
        return len(new) <= len(old) * (1 - _LEAST_SAVED) if self._shorten else new != old

    def _later(self, passage: Stretch) -> tuple[str, ...]:
        """Return the claims further down that seem to settle or correct something in a passage."""
        said = [words_of(claim.text) for claim in passage.claims]
        scored: list[tuple[float, Claim]] = []
        for claim, words in self._news:
            shares = (len(own & words) / len(own) for own in said if len(own & words) >= _SHARED_WORDS)
            if claim.start >= passage.end and (share := max(shares, default=0)) >= _SHARED_SHARE:
                scored.append((share, claim))
        return tuple(masked(claim.text) for _, claim in sorted(scored, key=lambda pair: -pair[0])[:_LATER_CLAIMS])


def _why_no_draft(hunk: Hunk, draft: str) -> str:
    """Say why an answer cannot replace its passage, if it cannot. Small models answer "No changes made", say."""
    said, known = words_of(draft), words_of(" ".join((hunk.old, *hunk.later)))
    if len(said & known) < len(said) * _LEAST_OWN:
        return "answered in other words than the passage has"
    if _is_table(hunk.old) and not _is_table(draft):
        return "took the rows out of their table"
    return ""


def _is_table(text: str) -> bool:
    return all(line.lstrip().startswith("|") for line in text.splitlines())
