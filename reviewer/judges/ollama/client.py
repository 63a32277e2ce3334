"""One chat model. Its answers are logged, so that the same question gets the same answer."""

import json
import re
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

from reviewer.errors import ModelError
from reviewer.ledger import answers
from reviewer.ledger.database import Ledger
from reviewer.memory.digests import digest_of
from reviewer.ollama_server import OllamaServer
from reviewer.progress import Report, silent
from reviewer.settings import Settings

T = TypeVar("T")

_SEED = 7
_BYTES_PER_TOKEN = 3  # on the safe side for code and for Korean
_TEMPLATE_TOKEN = re.compile(r"<(\|[^<>]{0,40}\||/?s|/?think|(?:start|end)_of_turn)>|\[(/?INST)\]")


class Model:
    def __init__(self, settings: Settings, ledger: Ledger | None, report: Report = silent) -> None:
        self._server = OllamaServer(settings)
        self._settings = settings
        self._ledger = ledger
        self._report = report
        self.name, self.digest, length = self._server.choose(settings.model, "completion")
        self._context = min(settings.context_tokens, length or settings.context_tokens)
        self.calls = 0

    @property
    def room(self) -> int:
        """Bytes of prompt that are safe: some models cut the input at half the context, and say nothing."""
        return int(self._context * 0.45 * _BYTES_PER_TOKEN)

    def ask(self, system: str, data: str, read: Callable[[str], T], tokens: int, schema: Any = None) -> T:
        """The same question gets the same answer: the first usable one is logged, and replayed ever after."""
        request = self._request(system, data, tokens, schema)
        key = digest_of(json.dumps([self.digest, request], sort_keys=True).encode())
        if self._ledger and (reply := answers.find(self._ledger, key)) is not None:
            return read(reply)
        reply, cut = self._chat(request, think=False)
        try:
            read(self._whole(reply, cut))
        except ModelError:
            if cut:
                raise
            reply, cut = self._chat(request, think=None)  # told not to think, some models ignore the schema
            read(self._whole(reply, cut))
        if self._ledger:
            reply = answers.log(self._ledger, key, self._settings.clock(), self.name, reply)
        return read(reply)

    def stream(self, system: str, data: str, tokens: int) -> Iterator[str]:
        self.calls += 1
        said = ""
        with self._server.explained():
            for part in self._server.client.chat(
                self.name, stream=True, think=False, **self._request(system, data, tokens)
            ):
                said += part.message.content or ""
                yield part.message.content or ""
                if part.done:
                    self._whole(said, part.done_reason == "length")
                    return
        raise ModelError(f"The reply of {self.name} broke off. Try again.")

    def _request(self, system: str, data: str, tokens: int, schema: Any = None) -> dict[str, Any]:
        data = _TEMPLATE_TOKEN.sub(lambda found: f"({found[1] or found[2]})", data)
        if len((system + data).encode()) > self.room:
            raise ModelError(f"The text is too long for {self.name} at {self._context} tokens. Raise context_tokens.")
        return {
            "messages": [{"role": "system", "content": system}, {"role": "user", "content": data}],
            "format": schema,
            "options": {"temperature": 0, "seed": _SEED, "num_ctx": self._context, "num_predict": tokens},
        }

    def _chat(self, request: dict[str, Any], think: bool | None) -> tuple[str, bool]:
        if not self.calls and not self._server.is_loaded(self.name):
            self._report(f"Loading {self.name}, which can take minutes", 0, 0)
        self.calls += 1
        with self._server.explained():
            reply = self._server.client.chat(self.name, think=think, **request)
        if (reply.prompt_eval_count or 0) >= self._context - 1:
            raise ModelError(f"Ollama cut the prompt to {self._context} tokens. Raise context_tokens.")
        return reply.message.content or "", reply.done_reason == "length" or reply.done is False

    def _whole(self, reply: str, cut: bool) -> str:
        if cut:
            raise ModelError(f"The reply of {self.name} was cut off. Try a stronger model.")
        if not reply.strip():
            raise ModelError(f"The reply of {self.name} was empty. Try again, or try another model.")
        return reply
