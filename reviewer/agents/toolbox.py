"""The tools that a headless agent gets: for reading the project and the notes, and for submitting verdicts."""

import json
from typing import Any, NamedTuple

from reviewer.agents.withheld import Withheld
from reviewer.audit.fields import VERDICT_SCHEMA, parse_verdicts
from reviewer.audit.reader import Task
from reviewer.audit.submission import Receipt
from reviewer.errors import Refused
from reviewer.local_reader.index import ProjectIndex
from reviewer.local_reader.tools import BadCall, ReadingTools

_ANSWER_BYTES = 24_000  # under the smallest limit that the known agents set on a tool's result
_FILE_TOOLS = ("search_code", "read_lines")


class Tool(NamedTuple):
    name: str
    description: str
    schema: dict[str, Any]
    read_only: bool = True


SUBMIT = Tool(
    "submit_verdicts",
    "Hand in verdicts on claims. Each is checked by itself, and a refusal says what to mend. No file changes.",
    {
        "type": "object",
        "properties": {"verdicts": {"type": "array", "items": VERDICT_SCHEMA}},
        "required": ["verdicts"],
    },
    read_only=False,
)


class Toolbox:
    """The tools for one batch."""

    def __init__(self, task: Task, index: ProjectIndex | None, withheld: Withheld, with_file_tools: bool) -> None:
        self._task, self._index, self._withheld = task, index, withheld
        self._reading = ReadingTools(index, task.search, _ANSWER_BYTES)
        functions = (schema["function"] for schema in self._reading.schemas)
        reading = (Tool(function["name"], function["description"], function["parameters"]) for function in functions)
        self.tools = [SUBMIT, *(tool for tool in reading if with_file_tools or tool.name not in _FILE_TOOLS)]
        self.submitted = self.taken = 0  # verdicts

    def call(self, name: str, arguments: dict[str, Any]) -> str:
        """Return a tool's answer. Raises `Refused` with a message for the model."""
        if name not in (names := [tool.name for tool in self.tools]):
            raise Refused(f"There is no such tool. The tools are {', '.join(names)}.")
        if name == SUBMIT.name:
            return json.dumps(self.submit(verdicts_in(arguments.get("verdicts"))).record())
        path = str(arguments.get("path"))
        if name == "read_lines" and self._index and self._index.code.relative(path) in self._withheld:
            raise Refused(f"{path} is memory, instructions or private, and so no evidence. Use search_notes for notes.")
        try:
            return self._reading.call(name, arguments)
        except BadCall as error:
            raise Refused(str(error)) from None

    def submit(self, verdicts: list[object]) -> Receipt:
        receipt = self._task.submit(verdicts)
        self.submitted += len(verdicts)
        self.taken += receipt.taken
        return receipt


def verdicts_in(argument: object) -> list[object]:
    """Return the verdicts of a call. Models also send a single one, or the array as a JSON text."""
    if isinstance(argument, str):
        return parse_verdicts(argument)
    if isinstance(argument, dict):
        return [argument]
    if not isinstance(argument, list):
        raise Refused("`verdicts` must be an array of verdicts.")
    return argument
