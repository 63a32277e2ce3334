"""One model on one Ollama server. Every way that a call can fail ends in a clear message."""

import ipaddress
import json
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar
from urllib.parse import urlsplit

import httpx
import numpy as np
import ollama

from reviewer.consolidate.embedders import Vectors
from reviewer.errors import ModelError, ModelUnavailable
from reviewer.ledger.database import Ledger
from reviewer.memory.digests import digest_of
from reviewer.progress import Report, silent
from reviewer.settings import Settings

T = TypeVar("T")

SUGGESTED_MODEL = "qwen3:8b"
_SEED = 7
_CONNECT_SECONDS = 3
_LISTING_SECONDS = 10
_LARGEST_AUTOMATIC_BYTES = 20e9
_BYTES_PER_TOKEN = 3  # on the safe side for code and for Korean
_TEMPLATE_TOKEN = re.compile(r"<(\|[^<>]{0,40}\||/?s|/?think|(?:start|end)_of_turn)>|\[(/?INST)\]")


class _Server:
    def __init__(self, settings: Settings) -> None:
        self.host = settings.host
        self._timeout = settings.timeout_seconds
        with self.explained():
            self.client, self._quick = (self._connect(t) for t in (self._timeout, min(self._timeout, _LISTING_SECONDS)))

    def _connect(self, timeout: float) -> ollama.Client:
        # Text goes to this host and no other: not after a redirect, nor through a proxy on the way to loopback.
        return ollama.Client(
            self.host,
            timeout=httpx.Timeout(timeout, connect=_CONNECT_SECONDS),
            follow_redirects=False,
            trust_env=not _is_loopback(self.host),
        )

    def choose(self, name: str, purpose: str) -> tuple[str, str, int]:
        """The model's full name, digest and context length."""
        with self.explained():
            installed = [each for each in self._quick.list().models if each.model]
        if name:
            installed = [each for each in installed if each.model in (name, f"{name}:latest")]
        # The largest is usually the best, up to what a workstation runs at a tolerable speed.
        installed.sort(
            key=lambda each: (
                abs((each.size or 0) - _LARGEST_AUTOMATIC_BYTES)
                + (1e15 if (each.size or 0) > _LARGEST_AUTOMATIC_BYTES else 0)
            )
        )
        for each in installed:
            full_name = str(each.model)
            if re.search(r"[:-]cloud$", full_name):
                if name:
                    raise ModelUnavailable(
                        f"{full_name} runs in Ollama's cloud. Name a model that runs on {self.host}."
                    )
                continue
            capabilities, context = self._details(full_name)
            if name or (purpose in capabilities if capabilities else "embed" not in full_name):
                return full_name, each.digest or full_name, context
        lacks = f"the model {name}" if name else "any chat model"
        raise ModelUnavailable(
            f"Ollama at {self.host} does not have {lacks}. Run `ollama pull {name or SUGGESTED_MODEL}`."
        )

    def _details(self, name: str) -> tuple[Sequence[str], int]:
        try:
            with self.explained():
                shown = self._quick.show(name)
        except ModelError:
            return (), 0
        lengths = (value for key, value in (shown.modelinfo or {}).items() if key.endswith(".context_length"))
        return shown.capabilities or (), int(next(lengths, 0))

    def is_loaded(self, name: str) -> bool:
        try:
            with self.explained():
                return any(each.model == name for each in self._quick.ps().models)
        except ModelError:
            return False

    @contextmanager
    def explained(self) -> Iterator[None]:
        try:
            yield
        except (ConnectionError, httpx.ConnectError, httpx.ConnectTimeout):
            raise ModelUnavailable(
                f"No Ollama server answers at {self.host}. Start one with `ollama serve`, or set --host."
            ) from None
        except httpx.TimeoutException:
            raise ModelUnavailable(
                f"Ollama at {self.host} did not answer in time; a model can take minutes to load. "
                f"Try again, or raise timeout_seconds (now {self._timeout:g})."
            ) from None
        except ollama.ResponseError as error:
            failure = ModelUnavailable if error.status_code in (401, 403, 404) else ModelError
            raise failure(
                f"Ollama at {self.host} answered {error.status_code}: {str(error.error)[:200]}. See its log."
            ) from None
        except (httpx.HTTPError, httpx.InvalidURL, ValueError, TypeError) as error:
            cause = str(error).split("\n")[0][:120]
            raise ModelError(f"The reply from {self.host} is malformed ({cause}). Check that it is Ollama.") from None


class Model:
    def __init__(self, settings: Settings, ledger: Ledger | None, report: Report = silent) -> None:
        self._server = _Server(settings)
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
        logged = "SELECT reply FROM verdicts WHERE key = ?"
        if self._ledger and (reply := self._ledger.value(logged, key)) is not None:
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
            self._ledger.rows(
                "INSERT OR IGNORE INTO verdicts VALUES (?, ?, ?, ?)", key, self._settings.clock(), self.name, reply
            )
            reply = self._ledger.value(logged, key)  # another scan may have been first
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


class OllamaEmbedder:
    def __init__(self, settings: Settings, name: str) -> None:
        try:
            self._server = _Server(settings)
            self._model, digest, _ = self._server.choose(name, "embedding")
        except ModelError as error:
            raise ModelUnavailable(str(error)) from None
        self.name = f"ollama:{self._model} {digest[:12]}"

    def embed(self, texts: Sequence[str]) -> Vectors:
        try:
            with self._server.explained():
                parts = (self._server.client.embed(self._model, texts[n : n + 64]) for n in range(0, len(texts), 64))
                vectors = np.array([vector for part in parts for vector in part.embeddings], np.float32)
        except ModelError as error:
            raise ModelUnavailable(str(error)) from None
        if vectors.ndim != 2 or len(vectors) != len(texts):
            raise ModelUnavailable(f"{self._model} gave no vector for some texts. Name an embedding model.")
        return vectors


def _is_loopback(host: str) -> bool:
    name = urlsplit(host if "//" in host else f"//{host}").hostname or "localhost"
    try:
        return ipaddress.ip_address(name).is_loopback or ipaddress.ip_address(name).is_unspecified
    except ValueError:
        return name == "localhost"
