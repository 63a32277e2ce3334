"""The `ollama` package's client, with its gaps bridged through the hooks of httpx.

Importing this module costs almost half a second, so only `OllamaServer` does, when one is made.
"""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any
from urllib.parse import unquote, urlsplit

import httpx

_CONNECT_SECONDS = 3


@contextmanager
def _without_connection_variables() -> Iterator[None]:
    """Hide the variables from which the package builds a client on import, since a bad one would break the import."""
    names = [name for name in os.environ if name.upper().endswith(("OLLAMA_HOST", "_PROXY", "SSL_CERT_FILE"))]
    hidden = {name: os.environ.pop(name) for name in names}
    try:
        yield
    finally:
        os.environ.update(hidden)


with _without_connection_variables():
    import ollama


class BridgedClient(ollama.Client):
    """Adds a timeout for each call, the raw reply, safe line splitting, and a chat that is never truncated."""

    def __init__(self, url: str, api_key: str, use_proxies: bool) -> None:
        self.timeout_seconds: float | None = None  # of the next call
        self.last_response: httpx.Response | None = None
        self._api_key = api_key
        address = urlsplit(url)  # the package drops a user and password from the address
        super().__init__(
            url,
            auth=(unquote(address.username), unquote(address.password or "")) if address.username else None,
            headers={"Authorization": f"Bearer {api_key}"} if api_key else None,
            follow_redirects=False,  # notes go to this host and no other
            trust_env=use_proxies,
            event_hooks={"request": [self._before_request], "response": [self._after_response]},
        )

    def raw_reply(self) -> dict[str, Any]:
        """Return the last reply as it was sent. The package drops `remote_host`, which marks a cloud model."""
        return dict(self.last_response.json()) if self.last_response else {}

    def _before_request(self, request: httpx.Request) -> None:
        self.last_response = None
        request.extensions["timeout"] = httpx.Timeout(self.timeout_seconds, connect=_CONNECT_SECONDS).as_dict()
        if not self._api_key and request.headers.get("Authorization", "").startswith("Bearer "):
            del request.headers["Authorization"]  # the package took it from the environment, not from our settings
        if request.url.path.endswith("/api/chat"):
            # Without these, a server whose context overflows silently drops the oldest messages: the task.
            body = json.dumps(json.loads(request.content) | {"truncate": False, "shift": False}).encode()
            request.stream = httpx.ByteStream(body)
            request.headers["Content-Length"] = str(len(body))

    def _after_response(self, response: httpx.Response) -> None:
        self.last_response = response
        response.iter_lines = partial(_json_lines, response)  # type: ignore[method-assign]


def _json_lines(response: httpx.Response) -> Iterator[str]:
    """Split a stream at line feeds only. httpx also splits at U+0085 and U+2028, which JSON leaves unescaped."""
    rest = b""
    for data in response.iter_bytes():
        *lines, rest = (rest + data).split(b"\n")
        yield from (_with_role(line) for line in lines if line.strip())
    if rest.strip():
        yield _with_role(rest)


def _with_role(line: bytes) -> str:
    """Add the role to a streamed message. The package needs one, and servers that imitate Ollama leave it out."""
    part = json.loads(line)
    if isinstance(part.get("message"), dict):
        part["message"].setdefault("role", "assistant")
    return json.dumps(part)
