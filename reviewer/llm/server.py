"""Calls to one Ollama server, with retries and a deadline. Every failure becomes a clear message."""

import math
import re
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import chain, islice
from typing import TYPE_CHECKING, Any, TypeVar

from reviewer.errors import BadSetting, ModelError, ModelUnavailable, OutOfTime
from reviewer.llm.address import is_loopback, url_of
from reviewer.settings import Settings

if TYPE_CHECKING:
    from ollama import ChatResponse, ProgressResponse, ResponseError

Json = dict[str, Any]
T = TypeVar("T")

PAUSES = (0.5, 2.0, 6.0)  # seconds before each new try, while the server is busy
_LONGEST_PAUSE = 30
_BUSY = (429, 503)
_LOOKUP_SECONDS = 10  # for what a server knows at once, such as its list of models
_OVERFLOW = re.compile(r"exceeds? .*context|longer than .*context", re.I)
_BAD_TOOL_CALL = re.compile(r"tool.?call|XML syntax|invalid character|unexpected end of JSON", re.I)
_WRONG_SHAPE = (ArithmeticError, AttributeError, LookupError, RecursionError, TypeError, ValueError)


class BadRequest(ModelError):
    """The server understood the request, and does not take it."""


class ContextOverflow(ModelError):
    """The messages do not fit in the model's context."""


class MalformedToolCall(ModelError):
    """The model wrote a tool call that the server could not parse."""


class OllamaServer:
    def __init__(self, settings: Settings) -> None:
        try:
            url = url_of(settings.host)
        except BadSetting as error:
            raise ModelUnavailable(str(error)) from None
        from reviewer.llm.bridge import BridgedClient

        self.host = re.sub(r"//[^/]*@", "//", url)
        self.is_local = is_loopback(url)
        self.deadline = math.inf  # by time.monotonic. A call that runs past it is given up
        self._timeout = settings.timeout_seconds
        try:
            self._client = BridgedClient(url, settings.api_key, use_proxies=not self.is_local)
        except (ImportError, OSError, ValueError) as error:
            raise ModelUnavailable(
                f"No connection to {self.host} can be set up ({_first_line(error)}). "
                "Check the API key, and the proxy and certificate variables."
            ) from None

    def installed(self) -> list[Json]:
        """Return the server's entry for each model that it has."""
        return list(self._look_up(self._client.list).get("models") or ())

    def details(self, model: str) -> Json:
        return self._look_up(lambda: self._client.show(model))

    def loaded(self) -> set[str]:
        """Return the names of the models in memory, or none if the server does not say."""
        with suppress(ModelError):
            return {model.model or "" for model in self._call(self._client.ps, _LOOKUP_SECONDS).models}
        return set()

    def embed(self, model: str, texts: Sequence[str]) -> Sequence[Sequence[float]]:
        return self._call(lambda: self._client.embed(model, texts)).embeddings

    def chat(self, **request: Any) -> Iterator["ChatResponse"]:
        """Yield the parts of a reply. The arguments are those of `ollama.chat`."""
        return self._stream(lambda: self._client.chat(stream=True, **request))

    def pull(self, model: str) -> Iterator["ProgressResponse"]:
        return self._stream(lambda: self._client.pull(model, stream=True))

    @contextmanager
    def explaining_errors(self) -> Iterator[None]:
        """Turn a failed call, or a failure to read its reply, into a `ModelError` that says what to do."""
        import httpx
        from ollama import ResponseError

        try:
            yield
        except ResponseError as error:
            raise self._refusal(error) from None
        except (ConnectionError, httpx.ConnectError, httpx.ConnectTimeout):
            raise ModelUnavailable(
                f"No Ollama server answers at {self.host}. Start one with `ollama serve`, or set --host."
            ) from None
        except httpx.TimeoutException:
            self._time_left()
            raise ModelUnavailable(
                f"Ollama at {self.host} did not answer in time; a model can take minutes to load. "
                f"Try again, or raise timeout_seconds (now {self._timeout:g})."
            ) from None
        except httpx.TransportError as error:
            raise ModelError(f"The reply from {self.host} broke off ({_first_line(error)}). See its log.") from None
        except (httpx.HTTPError, httpx.InvalidURL, *_WRONG_SHAPE) as error:
            raise ModelError(
                f"The reply from {self.host} is malformed ({_first_line(error)}). Check that it is Ollama."
            ) from None

    def _look_up(self, call: Callable[[], object]) -> Json:
        """Return the raw reply, even if the package rejects one of its fields."""

        def raw_reply() -> Json:
            with suppress(ValueError):
                call()
            return self._client.raw_reply()

        return self._call(raw_reply, _LOOKUP_SECONDS)

    def _stream(self, start: Callable[[], Iterator[T]]) -> Iterator[T]:
        def connect() -> Iterator[T]:
            parts = start()
            return chain(list(islice(parts, 1)), parts)  # the package sends nothing until the first part is read

        with self.explaining_errors():
            for part in self._call(connect):
                yield part
                if not getattr(part, "done", False):  # a whole reply is kept, however late it is
                    self._time_left()

    def _call(self, call: Callable[[], T], seconds: float = math.inf) -> T:
        """Make the call, and make it again after a pause while the server is busy."""
        from ollama import ResponseError

        pauses = list(PAUSES)
        with self.explaining_errors():
            while True:
                self._client.timeout_seconds = min(seconds, self._timeout, self._time_left())
                try:
                    return call()
                except ResponseError as error:
                    if error.status_code not in _BUSY or not pauses:
                        raise
                self._pause(pauses.pop(0))

    def _pause(self, seconds: float) -> None:
        response = self._client.last_response
        asked = response.headers.get("Retry-After", "") if response else ""
        time.sleep(min(int(asked) if asked.isdecimal() else seconds, _LONGEST_PAUSE, self._time_left()))

    def _time_left(self) -> float:
        if (left := self.deadline - time.monotonic()) <= 0:
            raise OutOfTime("The time is up.")
        return left

    def _refusal(self, error: "ResponseError") -> ModelError:
        status, said = error.status_code, _first_line(error.error)
        if _OVERFLOW.search(said):
            return ContextOverflow(f"The text does not fit in the model's context ({said}). Raise context_tokens.")
        kind = ModelError
        if status in (401, 403, 404, *_BUSY):
            kind = ModelUnavailable
        elif status == 400:
            kind = BadRequest
        elif _BAD_TOOL_CALL.search(said):
            kind = MalformedToolCall
        verb = f"answered {status}" if status > 0 else "says"  # an error inside a stream has no status
        return kind(f"Ollama at {self.host} {verb}: {said or 'no reason given'}. See its log.")


def well_formed(text: str) -> str:
    """Replace halves of surrogate pairs, which JSON can hold and a file or database cannot."""
    return text.encode(errors="replace").decode()


def _first_line(said: object) -> str:
    return well_formed(str(said).split("\n")[0][:200])
