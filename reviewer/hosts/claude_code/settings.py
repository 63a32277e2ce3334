"""Claude Code's settings files: where they lie, and our hook's place in one."""

import json
import os
import re
import shlex
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from reviewer.disk import files
from reviewer.disk.changeset import naming
from reviewer.disk.folder import Folder
from reviewer.errors import Refused
from reviewer.markdown.diff import FileChange
from reviewer.markdown.encoding import decode, newline_of, with_newline
from reviewer.markdown.other_headers import with_json_text

SCOPES = ("user", "project", "local")  # a later one overrides an earlier

_EVENTS = ("PreToolUse", "PostToolUse")
_MATCHER = "Write|Edit|MultiEdit"
_TIMEOUT_SECONDS = 10
_PROGRAM = re.compile(r"reviewer(?:\.exe)?", re.I)
_PYTHON_ARGUMENTS = (["-P", "-m", "reviewer", "hook"], ["-m", "reviewer", "hook"])
_CALLS_US = re.compile(r"""\breviewer(?:\.exe)?['"]? hook\b""", re.I)


def config_folder(environment: Mapping[str, str], home: Path) -> Path:
    return Path(environment.get("CLAUDE_CONFIG_DIR") or home / ".claude")


def settings_file(scope: str, environment: Mapping[str, str], home: Path, project: Path) -> Path:
    if scope == "user":
        return config_folder(environment, home) / "settings.json"
    return project / ".claude" / ("settings.local.json" if scope == "local" else "settings.json")


class SettingsFile:
    """One settings file, to which our hook is added. Every byte outside the value of `hooks` stays as it is."""

    def __init__(self, path: Path) -> None:
        self.path = path
        real = Path(os.path.realpath(path))  # people link it from their dotfiles
        self._folder, self._name = Folder(real.parent), real.name
        with naming(str(path)):
            self._data = self._folder.read(real.name)
            self._text, self._encoding = decode(self._data or b"")

    def with_hook(self, words: list[str], without_shell: bool = False) -> bytes | None:
        """Return the file with a hook that runs these words. `without_shell` is for where the shell is not known."""
        command = {"command": words[0], "args": words[1:]} if without_shell else {"command": shlex.join(words)}
        hooks = self._hooks()
        for event in _EVENTS:
            groups = hooks.setdefault(event, [])
            ours = [handler for group in groups for handler in group.get("hooks", []) if _is_ours(handler)]
            for handler in ours:
                handler.pop("args", None)
                handler.update(command)
            if not ours:
                handler = {"type": "command", **command, "timeout": _TIMEOUT_SECONDS}
                groups.append({"matcher": _MATCHER, "hooks": [handler]})
        return self._with(hooks)

    def without_hook(self) -> bytes | None:
        """Return the file without our hook."""
        hooks = self._hooks()
        for event in hooks.keys() & _EVENTS:
            for group in [group for group in hooks[event] if any(map(_is_ours, group.get("hooks", [])))]:
                group["hooks"] = [handler for handler in group["hooks"] if not _is_ours(handler)]
                if not group["hooks"]:
                    hooks[event].remove(group)
                if not hooks[event]:
                    del hooks[event]
        return self._with(hooks)

    def own_commands_that_call_us(self) -> list[str]:
        """Return the person's own command lines that run our hook among other things. They are never changed."""
        groups = (group for event in _EVENTS for group in self._hooks().get(event, []))
        handlers = (handler for group in groups for handler in group.get("hooks", []) if isinstance(handler, dict))
        commands = (str(handler.get("command", "")) for handler in handlers if not _is_ours(handler))
        return list(dict.fromkeys(filter(_CALLS_US.search, commands)))

    def value_of(self, key: str) -> object:
        """Return a setting, or None where it is not set or the file is not valid."""
        with suppress(ValueError, AttributeError, RecursionError):
            return json.loads(self._text).get(key)
        return None

    def change_to(self, data: bytes | None) -> FileChange:
        return FileChange(str(self.path), self._data, data)

    def write(self, change: FileChange) -> None:
        change = change._replace(path=self._name)
        files.tidy(self._folder, [self._name])
        try:
            files.stage(self._folder, change, None)
            files.swap(self._folder, change)
        finally:
            files.tidy(self._folder, [self._name])

    def _hooks(self) -> dict[str, Any]:
        advice = "Nothing was written. Correct the file first."
        try:
            hooks: dict[str, Any] = json.loads(self._text.strip() or "{}").get("hooks", {})
            for event in hooks.keys() & _EVENTS:
                if not all(isinstance(group.get("hooks", []), list) for group in hooks[event] + []):
                    raise TypeError
        except (ValueError, RecursionError) as error:
            raise Refused(f"{self.path}: it is not valid JSON ({error}). {advice}") from None
        except (AttributeError, TypeError):
            raise Refused(f"{self.path}: its hooks are not in the form that Claude Code documents. {advice}") from None
        return hooks

    def _with(self, hooks: dict[str, Any]) -> bytes | None:
        """Return the file with this value for `hooks`, in its own indentation, line ends and encoding."""
        if hooks == self._hooks():
            return self._data
        text = self._text if self._text.strip() else "{}\n"
        start, end = text.index("{"), text.rindex("}") + 1
        indent = found[1] if (found := re.search(r'[\r\n]([ \t]+)"', text)) else "  "
        if not json.loads(text):
            source = json.dumps({"hooks": hooks}, indent=indent, ensure_ascii=False)
            source = with_newline(source, newline_of(text))
        else:
            value = json.dumps(hooks, indent=indent if found else None, ensure_ascii=False)
            value = value.replace("\n", newline_of(text) + indent)
            source = with_json_text(text[start:end], "hooks", value if hooks else None)
        return self._encoding.encode(text[:start] + (source if json.loads(source) else "{}") + text[end:])


def _is_ours(handler: Any) -> bool:
    """Tell whether a handler runs our hook and nothing else."""
    if not isinstance(handler, dict):
        return False
    command = str(handler.get("command", "")).replace("\\", "/")
    try:
        lexer = shlex.shlex(command, posix=True, punctuation_chars=True)
        lexer.whitespace_split = True
        program, *arguments = [command, *handler["args"]] if "args" in handler else lexer
    except (ValueError, TypeError):
        return False
    name = program.rpartition("/")[2]
    if _PROGRAM.fullmatch(name):
        return arguments == ["hook"]
    return name.startswith("py") and arguments in _PYTHON_ARGUMENTS
