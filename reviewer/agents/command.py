"""Any command from the config as a reader. It gets the prompt on stdin, and prints its verdicts or uses our server."""

import json
import re

from reviewer.agents.agent import Agent, Ending, Launch, Session

_MCP_CONFIG, _PROMPT_FILE = "{mcp_config}", "{prompt_file}"
_START_OF_JSON = re.compile(r'^[ \t]*+(?=(?:\[\s*+)?\{\s*+")', re.M)
_MOST_BROKEN_VALUES = 1000  # each costs a pass over the output
_BY_PRINTING = """\
The project is your working folder. To submit, end your answer with all verdicts as one JSON array, which starts on a
line of its own. Nobody can answer a question."""
_BY_TOOL = """\
The project is your working folder. Submit with submit_verdicts, after each note. Nobody can answer a question. When
every claim has its verdict, stop."""


class Command(Agent):
    provider = "wherever that command sends them"
    limits = "It runs with your rights: only its own flags keep it from writing."
    how_to_install = "Install it, or correct its `command` in the config file."
    how_to_log_in = "Log in to it"

    def launch(self, session: Session) -> Launch:
        arguments = self.words[1:]
        has_tools = any(_MCP_CONFIG in word for word in arguments)
        text = f"{session.prompt}\n{_BY_TOOL if has_tools else _BY_PRINTING}\n\n{session.notes}"
        if has_tools:
            arguments = [word.replace(_MCP_CONFIG, session.mcp_config()) for word in arguments]
        if any(_PROMPT_FILE in word for word in arguments):
            arguments = [word.replace(_PROMPT_FILE, session.write("prompt.md", text)) for word in arguments]
        return Launch(arguments, text, session.project or session.empty_folder())

    def ending(self, stdout: str) -> Ending:
        return Ending(answer=stdout)

    def printed_verdicts(self, stdout: str) -> list[object]:
        """Return the verdicts in each JSON value that starts a line. Prose and code fences are passed over."""
        verdicts: list[object] = []
        position = broken = 0
        while broken < _MOST_BROKEN_VALUES and (start := _START_OF_JSON.search(stdout, position)):
            try:
                value, position = json.JSONDecoder().raw_decode(stdout, start.end())
            except (ValueError, RecursionError):
                position, broken = start.end() + 1, broken + 1
                continue
            items = value.get("verdicts", [value]) if isinstance(value, dict) else value
            if isinstance(items, list):
                verdicts += [item for item in items if isinstance(item, dict) and "verdict" in item]
        return verdicts
