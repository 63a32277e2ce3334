"""One chat model. Its answers are logged, so that no question is asked twice."""

import json
import re
import time
from collections.abc import Callable, Iterator, Sequence

from reviewer.errors import ModelError, UselessAnswer
from reviewer.ledger import answers
from reviewer.ledger.database import Ledger
from reviewer.llm.models import Installed
from reviewer.llm.prompt import Task
from reviewer.llm.reply import Odds, Reply, odds_in
from reviewer.llm.server import BadRequest, ContextOverflow, Json, OllamaServer
from reviewer.memory.digests import digest_of
from reviewer.progress import Report, silent
from reviewer.settings import Settings

_SEED = 7
_BYTES_PER_TOKEN = 3  # on the safe side for code and for Korean
_SMALLEST_CONTEXT = 1024
_WORD_TOKENS = 6  # for an answer of one word, with whatever marks a model puts before it
_ALTERNATIVES = 20  # the most that Ollama gives
_THINKING_TOKENS = 3072
_KEPT_BY_A_CUT = 16  # tokens beyond half the context
_ALWAYS_THINKS = re.compile(r"gpt-?oss", re.I)


class Model:
    def __init__(
        self, server: OllamaServer, found: Installed, settings: Settings, ledger: Ledger | None, report: Report = silent
    ) -> None:
        self.server = server
        self.name, self.digest = found.name, found.digest
        self.installed = found
        self.calls = 0
        self.seconds: list[float] = []  # of each call that was answered
        self._settings = settings
        self._ledger = ledger
        self._report = report
        self._context = max(_SMALLEST_CONTEXT, min(settings.context_tokens, found.context or settings.context_tokens))
        self._can_think = "thinking" in found.capabilities
        self._think: bool | str | None = "low" if _ALWAYS_THINKS.search(f"{found.name} {found.family}") else False

    @property
    def judge_name(self) -> str:
        return f"ollama:{self.name}"

    @property
    def calls_tools(self) -> bool:
        return "tools" in self.installed.capabilities

    @property
    def room(self) -> int:
        """The bytes that a prompt may have. The other half of the context is for the answer."""
        return int(self._context * 0.45 * _BYTES_PER_TOKEN)

    def odds(self, task: Task, data: str, words: Sequence[str]) -> Odds:
        """Ask a question with a one-word answer, and return the probability of each of `words`."""
        request = self._request(task, data, _WORD_TOKENS) | {"logprobs": True, "top_logprobs": _ALTERNATIVES}

        def ask() -> str:
            reply = self._reply(request)
            if found := odds_in(reply, words):
                return json.dumps(found)
            self._require_whole(reply, may_be_cut=bool(reply.text))
            raise UselessAnswer(
                f"The reply of {self.name} is malformed: {reply.text[:60]!r} is none of {', '.join(words)}. "
                "Try another model."
            )

        return dict(json.loads(self._logged(task, data, ask)))

    def write(self, task: Task, data: str, tokens: int, watch: Callable[[str], object] | None = None) -> str:
        """Return a text of at most `tokens`. `watch` is given all the text so far, each time it grows."""

        def ask() -> str:
            return self._require_whole(self._reply(self._request(task, data, tokens), watch))

        return self._logged(task, data, ask)

    def fill_in(self, task: Task, data: str, schema: Json, tokens: int) -> str:
        """Return JSON in the given schema. The answer is not logged."""
        return self._require_whole(self._reply(self._request(task, data, tokens) | {"format": schema}))

    def stream(self, task: Task, data: str, tokens: int) -> Iterator[str]:
        """Yield the answer piece by piece. It is not logged."""
        said, reply = "", Reply()
        for reply in self._ask(self._request(task, data, tokens)):
            yield reply.text[len(said) :]
            said = reply.text
        self._require_whole(reply)

    def converse(
        self, messages: Sequence[Json], tools: Sequence[Json], context: int, tokens: int, on_part: Callable[[], None]
    ) -> Reply:
        """Return the next turn of a conversation with tools. `on_part` may raise, to stop the model.

        The model thinks if it can, and samples as its maker set it to: greedy decoding makes thinking models loop.
        """
        options = {"seed": _SEED, "num_ctx": context, "num_predict": tokens}
        request = {"model": self.name, "messages": messages, "tools": tools, "options": options}
        reply = Reply()
        for so_far in self._chat(request | {"think": self._can_think or None}):
            reply = so_far
            on_part()
        if reply.prompt_tokens >= context - 1:
            raise ContextOverflow(f"Ollama cut the prompt to {reply.prompt_tokens} tokens. Raise context_tokens.")
        if not reply.ending:
            raise ModelError(f"The reply of {self.name} broke off. Try again.")
        return reply

    def has_answered(self, task: Task, data: str) -> bool:
        return bool(self._ledger) and self._find(self._key(task, data)) is not None

    def _logged(self, task: Task, data: str, ask: Callable[[], str]) -> str:
        key = self._key(task, data)
        if (known := self._find(key)) is not None:
            return known
        answer = ask()
        return answers.log(self._ledger, key, self._settings.clock(), self.name, answer) if self._ledger else answer

    def _find(self, key: str) -> str | None:
        return answers.find(self._ledger, key) if self._ledger else None

    def _key(self, task: Task, data: str) -> str:
        return digest_of(json.dumps([self.digest, task, data]).encode())

    def _request(self, task: Task, data: str, tokens: int) -> Json:
        messages = task.messages(data, self.room)
        if sum(len(message["content"].encode()) for message in messages) > self.room:
            raise ModelError(f"The text is too long for {self.name} at {self._context} tokens. Raise context_tokens.")
        options = {"temperature": 0, "seed": _SEED, "num_ctx": self._context, "num_predict": tokens}
        return {"model": self.name, "messages": messages, "options": options}

    def _reply(self, request: Json, watch: Callable[[str], object] | None = None) -> Reply:
        reply = Reply()
        for reply in self._ask(request):
            if watch and reply.text:
                watch(reply.text)
        return reply

    def _ask(self, request: Json) -> Iterator[Reply]:
        """Yield the reply as it grows. A model that thinks though told not to is asked again, with room for that."""
        reply = Reply()
        extra = 0 if self._think is False else _THINKING_TOKENS
        options = request["options"] | {key: request["options"][key] + extra for key in ("num_ctx", "num_predict")}
        try:
            for reply in self._chat(request | {"options": options, "think": self._think}):
                self._require_uncut(reply.prompt_tokens, options["num_ctx"])
                yield reply
        except BadRequest:
            if self._think != "low":
                raise
            self._think = self._can_think or None  # some servers take a level only for a model that has levels
        else:
            if reply.text or self._think is not False or not (reply.thought or self._can_think):
                return
            self._think = "low" if self._can_think else None
        yield from self._ask(request)

    def _chat(self, request: Json) -> Iterator[Reply]:
        if not self.calls and self.name not in self.server.loaded():
            self._report(f"Loading {self.name}, which can take minutes", 0, 0)
        self.calls += 1
        reply, began = Reply(), time.monotonic()
        for part in self.server.chat(**request):
            reply = reply.extended(part)
            yield reply
        self.seconds.append(time.monotonic() - began)

    def _require_uncut(self, read: int, context: int) -> None:
        """Fail if the prompt was cut. Older servers cut it to the context, or to half of it, and do not say so."""
        if read >= context - 1 or -1 <= read - context // 2 <= _KEPT_BY_A_CUT:
            raise ContextOverflow(f"Ollama cut the prompt to {read} tokens. Raise context_tokens.")

    def _require_whole(self, reply: Reply, may_be_cut: bool = False) -> str:
        if not reply.ending:
            raise ModelError(f"The reply of {self.name} broke off. Try again.")
        if reply.ending == "length" and not may_be_cut:
            raise UselessAnswer(f"The reply of {self.name} was cut off. Try a stronger model.")
        if not reply.text:
            raise UselessAnswer(f"The reply of {self.name} was empty. Try again, or try another model.")
        return reply.text
