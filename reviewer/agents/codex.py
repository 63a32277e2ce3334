"""Codex, headless. It reads files only through a shell, so it gets none, and reads the project through our tools."""

import json

from reviewer.agents.agent import SERVER_NAME, Agent, Ending, Launch, Session, json_events

_FLAGS = (
    "--json",
    "--sandbox=read-only",
    "--ephemeral",
    "--skip-git-repo-check",
    "--ignore-user-config",  # with its servers and hooks. The login still counts
    "--ignore-rules",
)
# Set with `-c`, which passes over a name that this version lacks. `--disable` would fail on it.
_FEATURES_OFF = (
    "apps",
    "browser_use",
    "computer_use",
    "hooks",
    "image_generation",
    "memories",
    "multi_agent",
    "plugins",
    "shell_tool",
    "unified_exec",
    "view_image",
)
_SERVER_START_SECONDS = 60
_TOOLS = """\
Read the project with search_code, read_lines and search_log, and other notes with search_notes. You have no shell.
Submit with submit_verdicts, after each note. Nobody can answer a question. When every claim has its verdict, stop."""


class Codex(Agent):
    provider = "OpenAI, unless this command names another provider"
    limits = "It can only read the project and submit verdicts."
    how_to_install = "Install it with `npm install -g @openai/codex`."
    how_to_log_in = "Run `codex login`"

    def launch(self, session: Session) -> Launch:
        server = f"mcp_servers.{SERVER_NAME}"
        values = {
            "approval_policy": "never",
            "web_search": "disabled",
            "project_doc_max_bytes": 0,
            **{f"features.{feature}": False for feature in _FEATURES_OFF},
            f"{server}.command": session.server[0],
            f"{server}.args": session.server[1:],
            f"{server}.required": True,
            f"{server}.startup_timeout_sec": _SERVER_START_SECONDS,
            f"{server}.default_tools_approval_mode": "approve",
        }
        # For these values, JSON is also TOML.
        overrides = [f"--config={key}={json.dumps(value, ensure_ascii=False)}" for key, value in values.items()]
        arguments = [*self.command[1:], "exec", *self.settings.args, *_FLAGS, *overrides, "-"]
        # Outside the project it finds none of the project's instructions, settings or skills.
        return Launch(arguments, f"{session.prompt}\n{_TOOLS}\n\n{session.notes}", session.empty_folder())

    def ending(self, stdout: str) -> Ending:
        error = answer = ""
        for event in json_events(stdout):
            kind, item, failure = event.get("type"), event.get("item"), event.get("error", event)
            if kind in ("error", "turn.failed"):
                error = str(failure.get("message") if isinstance(failure, dict) else failure)
            elif kind == "turn.completed":
                error = ""  # it has recovered from an earlier one
            elif isinstance(item, dict) and item.get("type") == "agent_message":
                answer = str(item.get("text", ""))
        return Ending(error, answer)
