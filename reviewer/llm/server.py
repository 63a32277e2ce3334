"""Calls to one Ollama server. Every way that one can fail ends in a clear message.

They go through httpx itself: Ollama's client drops `remote_host`, the only sure sign of a cloud model.
"""

import json
import math
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import httpx

from reviewer.errors import BadSetting, ModelError, ModelUnavailable, OutOfTime
from reviewer.llm.address import is_loopback, url_of
from reviewer.settings import Settings

Json = dict[str, Any]

PAUSES = (0.5, 2.0, 6.0)  # seconds before each new try, while the server is busy
_LONGEST_PAUSE = 30
_BUSY = (429, 503)
_CONNECT_SECONDS = 3
_LISTING_SECONDS = 10


class BadRequest(ModelError):
    """The server understood the request, and does not take it."""


class OllamaServer:
    def __init__(self, settings: Settings) -> None:
        try:
            url = url_of(settings.host)
        except BadSetting as error:
            raise ModelUnavailable(str(error)) from None
        self.host = re.sub(r"//[^/]*@", "//", url)
        self.is_local = is_loopback(url)
        self.deadline = math.inf  # by time.monotonic. A call that runs past it is given up
        self._timeout = settings.timeout_seconds
        headers = {"Authorization": f"Bearer {settings.api_key}"} if settings.api_key else {}
        with self.explained():
            # Text goes to this host and no other: not after a redirect, nor through a proxy on the way to loopback.
            self._client = httpx.Client(
                base_url=url, headers=headers, follow_redirects=False, trust_env=not self.is_local
            )

    def look_up(self, path: str, body: Json | None = None) -> Json:
        """For what a server knows at once, such as its list of models."""
        with self._response(path, body, min(self._timeout, _LISTING_SECONDS)) as response:
            return self._parsed(response.read())

    def post(self, path: str, body: Json) -> Json:
        with self._response(path, body, self._timeout) as response:
            return self._parsed(response.read())

    def stream(self, path: str, body: Json) -> Iterator[Json]:
        with self._response(path, body, self._timeout) as response:
            rest = b""
            for data in response.iter_bytes():  # not `iter_lines`, which also breaks at separators inside a text
                *lines, rest = (rest + data).split(b"\n")
                yield from (self._parsed(line) for line in lines if line.strip())
                self._time_left()
            if rest.strip():
                yield self._parsed(rest)

    @contextmanager
    def explained(self) -> Iterator[None]:
        """Around a call, and around reading its reply, which may have any shape."""
        try:
            yield
        except (httpx.ConnectError, httpx.ConnectTimeout):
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
            raise ModelError(f"The reply from {self.host} broke off ({_brief(error)}). See Ollama's log.") from None
        except (
            httpx.HTTPError, httpx.InvalidURL, ArithmeticError, AttributeError, LookupError, RecursionError,
            TypeError, ValueError,
        ) as error:  # fmt: skip
            raise ModelError(
                f"The reply from {self.host} is malformed ({_brief(error)}). Check that it is Ollama."
            ) from None

    @contextmanager
    def _response(self, path: str, body: Json | None, seconds: float) -> Iterator[httpx.Response]:
        method = "GET" if body is None else "POST"
        for pause in (*PAUSES, None):
            timeout = httpx.Timeout(min(seconds, self._time_left()), connect=_CONNECT_SECONDS)
            with self.explained(), self._client.stream(method, path, json=body, timeout=timeout) as response:
                if response.is_success:
                    yield response
                    return
                if response.status_code not in _BUSY or pause is None:
                    raise self._refusal(response)
                asked = response.headers.get("Retry-After", "")
                time.sleep(min(int(asked) if asked.isdecimal() else pause, _LONGEST_PAUSE, self._time_left()))

    def _time_left(self) -> float:
        if (left := self.deadline - time.monotonic()) <= 0:
            raise OutOfTime("The time is up.")
        return left

    def _parsed(self, data: bytes) -> Json:
        reply = json.loads(data)
        if error := reply.get("error"):
            raise ModelError(f"Ollama at {self.host} says: {_brief(error)}. See its log.")
        return dict(reply)

    def _refusal(self, response: httpx.Response) -> ModelError:
        status, said = response.status_code, response.read().decode(errors="replace")
        try:
            said = json.loads(said)["error"]
        except (ValueError, LookupError, TypeError):
            said = said or response.reason_phrase
        kind = ModelUnavailable if status in (401, 403, 404, *_BUSY) else BadRequest if status == 400 else ModelError
        return kind(f"Ollama at {self.host} answered {status}: {_brief(said)}. See its log.")


def well_formed(text: str) -> str:
    """JSON can hold half of a surrogate pair, which no file or database can."""
    return text.encode(errors="replace").decode()


def _brief(said: object) -> str:
    return well_formed(str(said).split("\n")[0][:200])
