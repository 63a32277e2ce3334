"""The connection between a running audit and the MCP server that its agent starts.

That server opens no stash. It passes each call on to the audit, which so sees every verdict as it comes. A call is
one line of JSON over loopback, with a token from a file that only the person can read.
"""

import hmac
import json
import secrets
import socket
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from reviewer.errors import Refused, cause_of

Json = dict[str, Any]

_LOOPBACK = "127.0.0.1"
_LONGEST_CALL = 16 * 2**20  # bytes
_TRANSFER_SECONDS = 5


class RelayServer:
    """The audit's end of the connection. It answers only inside `serve`, on the caller's thread."""

    def __init__(self, ticket: Path, tools: Sequence[Json], call: Callable[[str, Json], str]) -> None:
        self._call = call
        self._token = secrets.token_hex(16).encode()
        self._socket = socket.create_server((_LOOPBACK, 0))
        port = self._socket.getsockname()[1]
        ticket.write_text(json.dumps({"port": port, "token": self._token.decode(), "tools": tools}), encoding="ascii")

    def close(self) -> None:
        self._socket.close()

    def serve(self, seconds: float) -> bool:
        """Wait so long for one call, and answer it. Tell whether one came."""
        self._socket.settimeout(seconds)
        try:
            connection, _ = self._socket.accept()
        except OSError:
            return False
        with connection:
            connection.settimeout(_TRANSFER_SECONDS)
            if (request := self._receive(connection)) is None:
                return False
            try:
                reply = {"answer": self._call(request["name"], request["arguments"])}
            except Refused as refusal:
                reply = {"error": str(refusal)}
            with suppress(OSError):  # the agent has gone, and what it submitted is kept all the same
                connection.sendall(json.dumps(reply).encode())
        return True

    def _receive(self, connection: socket.socket) -> Json | None:
        with suppress(OSError, ValueError, RecursionError), connection.makefile("rb") as stream:
            if hmac.compare_digest(stream.read(len(self._token)), self._token):
                return dict(json.loads(stream.readline(_LONGEST_CALL)))
        return None


class RelayClient:
    """The MCP server's end of the connection."""

    def __init__(self, ticket: Path) -> None:
        try:
            given = json.loads(ticket.read_bytes())
            self._port, self._token = int(given["port"]), str(given["token"])
            self.tools: list[Json] = given["tools"]
        except (OSError, ValueError, LookupError, TypeError) as error:
            raise Refused(f"{ticket}: {cause_of(error)}. Only `reviewer audit` starts the server this way.") from None

    def call(self, name: str, arguments: Json) -> str:
        """Return the tool's answer. Raises `Refused` with a message for the model."""
        request = f"{self._token}{json.dumps({'name': name, 'arguments': arguments})}\n".encode()
        if len(request) > _LONGEST_CALL:
            raise Refused(f"A call may be up to {_LONGEST_CALL // 2**20} MB. Send it in parts.")
        try:
            with socket.create_connection((_LOOPBACK, self._port)) as connection, connection.makefile("rb") as stream:
                connection.sendall(request)
                reply = json.load(stream)
        except (OSError, ValueError):
            raise Refused("The audit has ended. Stop now.") from None
        if "error" in reply:
            raise Refused(reply["error"])
        return str(reply["answer"])
