"""What differs from one coding agent to the next: how it is started, and how its output is read."""

import json
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from reviewer.agents.withheld import Withheld
from reviewer.settings import AgentSettings

SERVER_NAME = "reviewer"  # what an agent calls our MCP server


class Session(NamedTuple):
    """What an agent is given for one batch."""

    prompt: str  # the instructions that every reader gets
    notes: str
    project: Path | None
    withheld: Withheld
    server: list[str]  # the command of an MCP server with this batch's tools
    scratch: Path  # a private folder, which is deleted afterwards

    def write(self, name: str, text: str) -> str:
        """Write a scratch file, and return its path."""
        (self.scratch / name).write_text(text, encoding="utf-8", errors="replace")
        return str(self.scratch / name)

    def mcp_config(self) -> str:
        """Write a file that names our server in the form that most agents read, and return its path."""
        server = {"command": self.server[0], "args": self.server[1:]}
        return self.write("mcp.json", json.dumps({"mcpServers": {SERVER_NAME: server}}))

    def empty_folder(self) -> Path:
        (self.scratch / "empty").mkdir(exist_ok=True)
        return self.scratch / "empty"


class Launch(NamedTuple):
    arguments: list[str]  # all that follows the program
    stdin: str
    folder: Path


class Ending(NamedTuple):
    """What an agent's output says about its session."""

    error: str = ""  # the failure that it reported, if any
    answer: str = ""  # its last words


class Agent(ABC):
    """One kind of agent, with the person's settings for it."""

    provider: str  # who gets the notes and the code, as the question of consent words it
    limits: str  # what it can do, likewise
    how_to_install: str
    how_to_log_in: str
    reads_files_itself = False  # otherwise it gets our tools for the code

    def __init__(self, name: str, settings: AgentSettings) -> None:
        self.name = name
        self.settings = settings
        self.command = list(settings.command or [name])
        self.words = [*self.command, *settings.args]  # all that the person chose, and so what they consent to

    @abstractmethod
    def launch(self, session: Session) -> Launch:
        """Return how to start the agent on one batch."""

    @abstractmethod
    def ending(self, stdout: str) -> Ending:
        """Read the output of a session, which may have been cut short."""

    def printed_verdicts(self, stdout: str) -> list[object]:
        """Return the verdicts in the output, for an agent that submits by printing."""
        return []


def json_events(stdout: str) -> Iterator[dict[str, Any]]:
    """Yield each line of the output that is a JSON object."""
    for line in stdout.split("\n"):
        with suppress(ValueError, RecursionError):
            if isinstance(event := json.loads(line), dict):
                yield event
