"""One Ollama server and its models. Every way that a call can fail ends in a clear message."""

import ipaddress
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from urllib.parse import urlsplit

import httpx
import ollama

from reviewer.errors import ModelError, ModelUnavailable
from reviewer.settings import Settings

SUGGESTED_MODEL = "qwen3:8b"
_CONNECT_SECONDS = 3
_LISTING_SECONDS = 10
_LARGEST_AUTOMATIC_BYTES = 20e9


class OllamaServer:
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


def _is_loopback(host: str) -> bool:
    name = urlsplit(host if "//" in host else f"//{host}").hostname or "localhost"
    try:
        return ipaddress.ip_address(name).is_loopback or ipaddress.ip_address(name).is_unspecified
    except ValueError:
        return name == "localhost"
