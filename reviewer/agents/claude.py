"""Claude Code, headless: it reads the project with its own Read, Grep and Glob, and submits through our server."""

import json
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from reviewer.agents.agent import SERVER_NAME, Agent, Ending, Launch, Session, json_events
from reviewer.agents.withheld import escaped
from reviewer.errors import Refused, cause_of
from reviewer.markdown.encoding import as_text

_FLAGS = (
    "--print",
    "--restricted",  # it loads no settings file but ours, and reads nothing outside the project
    "--tools=Read,Grep,Glob",
    "--permission-mode=dontAsk",
    f"--allowedTools=mcp__{SERVER_NAME}__*",
    "--strict-mcp-config",
    "--disable-slash-commands",
    "--no-session-persistence",  # a transcript would keep notes where a purge does not reach
    "--output-format=stream-json",  # so that silence means a hang
    "--verbose",
)
_VARIABLES = {
    "CLAUDE_CODE_DISABLE_AUTO_MEMORY": "1",
    "CLAUDE_CODE_DISABLE_CLAUDE_MDS": "1",
    "CLAUDE_CODE_DISABLE_ATTACHMENTS": "1",  # an `@path` in a note would attach that file
}
_RETRIES = "5"  # its own ten take minutes to report a wrong key
# What the person's own settings say about their provider, login and model.
_KEPT_SETTINGS = (
    "apiKeyHelper",
    "awsAuthRefresh",
    "awsCredentialExport",
    "gcpAuthRefresh",
    "effortLevel",
    "env",
    "model",
    "modelOverrides",
)
_TOOLS = """\
Read the code with Grep, Glob and Read, and the git log with search_log. The project is your working folder. Its notes,
instruction files and ignored files are closed to you: search_notes finds claims of other notes. Submit with
submit_verdicts, after each note. Nobody can answer a question. When every claim has its verdict, stop."""


class Claude(Agent):
    provider = "Anthropic, or the provider that your Claude Code is set to use"
    limits = "It can only read the project and submit verdicts."
    how_to_install = "Install it with `npm install -g @anthropic-ai/claude-code`."
    how_to_log_in = "Run `claude auth login`"
    reads_files_itself = True

    def launch(self, session: Session) -> Launch:
        folder = session.project or session.empty_folder()
        arguments = [
            *self.command[1:],
            *self.settings.args,
            *_FLAGS,
            f"--mcp-config={session.mcp_config()}",
            f"--settings={session.write('settings.json', json.dumps(_settings(session, folder)))}",
            "--system-prompt-file=" + session.write("prompt.md", f"{session.prompt}\n{_TOOLS}"),
        ]
        return Launch(arguments, session.notes, folder)

    def ending(self, stdout: str) -> Ending:
        error = answer = server_failure = ""
        for event in json_events(stdout):
            if event.get("subtype") == "init" and _server_failed(event):
                server_failure = "It could not start `reviewer mcp`, so it had no way to submit."
            elif event.get("subtype") == "api_retry":
                error = f"{event.get('error')} ({event.get('error_status')})"
            elif event.get("type") == "assistant":
                error = ""
            elif event.get("type") == "result":
                answer = str(event.get("result") or event.get("errors") or event.get("subtype"))
                error = answer if event.get("is_error") else ""
        return Ending(error or server_failure, answer)


def _server_failed(init: dict[str, Any]) -> bool:
    return not any(server.get("status") in ("connected", "pending") for server in init.get("mcp_servers", []))


def _settings(session: Session, folder: Path) -> dict[str, Any]:
    """Return the only settings that Claude Code loads: the person's login, and every rule that narrows its reading."""
    config_folder = Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude")
    own = _read_settings(config_folder / "settings.json")
    denied = [_rule(folder, pattern) for pattern in (*session.withheld.patterns, *session.withheld.ignored)]
    denied += _read_denials(own, config_folder)
    for name in ("settings.json", "settings.local.json"):
        denied += _read_denials(_read_settings(folder / ".claude" / name), folder)
    retries = {"CLAUDE_CODE_MAX_RETRIES": os.environ.get("CLAUDE_CODE_MAX_RETRIES", _RETRIES)}
    return {key: own[key] for key in _KEPT_SETTINGS if key in own} | {
        "env": retries | _table(own, "env") | _VARIABLES,
        "disableAllHooks": True,
        "autoMemoryEnabled": False,
        "permissions": {"deny": denied},
    }


def _read_settings(path: Path) -> dict[str, Any]:
    """Return a settings file's content, which is empty if there is no such file.

    A broken file is refused, since it may name the provider to use, or files that must not be read.
    """
    try:
        settings = json.loads(as_text(path.read_bytes()).strip() or "{}") if path.is_file() else {}
    except (OSError, ValueError, RecursionError) as error:
        raise Refused(f"{path}: {cause_of(error)}. Claude Code was not started. Correct the file first.") from None
    return settings if isinstance(settings, dict) else {}


def _table(settings: dict[str, Any], key: str) -> dict[str, Any]:
    return value if isinstance(value := settings.get(key), dict) else {}


def _read_denials(settings: dict[str, Any], base: Path) -> Iterator[str]:
    """Yield a file's `Read` deny rules. One slash starts at that file's own base, so such a rule is made absolute."""
    rules = _table(settings, "permissions").get("deny")
    for rule in map(str, rules if isinstance(rules, list) else ()):
        if anchored := re.fullmatch(r"Read\(/(?!/)(.*)\)", rule):
            yield _rule(base, anchored[1])
        elif rule.startswith("Read("):
            yield rule


def _rule(folder: Path, pattern: str) -> str:
    root = re.sub(r"^([A-Za-z]):", lambda drive: f"/{drive[1].lower()}", folder.as_posix())
    return f"Read(/{escaped(root).rstrip('/')}/{pattern})"
