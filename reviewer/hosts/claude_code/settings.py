"""Claude Code's settings files: where they lie, and our hook's place in one."""

import json
import os
import re
from collections.abc import Mapping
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
_OURS = re.compile(r"""(?:^|[\s/\\'"])reviewer(?:\.exe)?['"]? hook$""", re.I)


def config_folder(environment: Mapping[str, str], home: Path) -> Path:
    return Path(environment.get("CLAUDE_CONFIG_DIR") or home / ".claude")


def settings_file(scope: str, environment: Mapping[str, str], home: Path, project: Path) -> Path:
    if scope == "user":
        return config_folder(environment, home) / "settings.json"
    return project / ".claude" / ("settings.local.json" if scope == "local" else "settings.json")


class SettingsFile:
    """Every byte outside the value of `hooks` stays as it is."""

    def __init__(self, path: Path) -> None:
        self.path = path
        real = Path(os.path.realpath(path))  # people link it from their dotfiles
        self._folder, self._name = Folder(real.parent), real.name
        with naming(str(path)):
            self._data = self._folder.read(real.name)
            self._text, self._encoding = decode(self._data or b"")

    def with_hook(self, command: str) -> bytes | None:
        hooks = self._hooks()
        for event in _EVENTS:
            groups = hooks.setdefault(event, [])
            ours = [handler for group in groups for handler in group.get("hooks", []) if _is_ours(handler)]
            for handler in ours:
                handler["command"] = command
            if not ours:
                handler = {"type": "command", "command": command, "timeout": _TIMEOUT_SECONDS}
                groups.append({"matcher": _MATCHER, "hooks": [handler]})
        return self._with(hooks)

    def without_hook(self) -> bytes | None:
        hooks = self._hooks()
        for event in hooks.keys() & _EVENTS:
            for group in [each for each in hooks[event] if any(map(_is_ours, each.get("hooks", [])))]:
                group["hooks"] = [handler for handler in group["hooks"] if not _is_ours(handler)]
                if not group["hooks"]:
                    hooks[event].remove(group)
                if not hooks[event]:
                    del hooks[event]
        return self._with(hooks)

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
                if not all(isinstance(each.get("hooks", []), list) for each in hooks[event] + []):
                    raise TypeError
        except (ValueError, RecursionError) as error:
            raise Refused(f"{self.path}: it is not valid JSON ({error}). {advice}") from None
        except (AttributeError, TypeError):
            raise Refused(f"{self.path}: its hooks are not in the form that Claude Code documents. {advice}") from None
        return hooks

    def _with(self, hooks: dict[str, Any]) -> bytes | None:
        if hooks == self._hooks():
            return self._data
        text = self._text if self._text.strip() else "{}\n"
        start, end = text.index("{"), text.rindex("}") + 1
        indent = found[1] if (found := re.search(r'[\r\n]([ \t]+)"', text)) else "  "
        if not json.loads(text):
            source = json.dumps({"hooks": hooks}, indent=indent, ensure_ascii=False)
            source = with_newline(source, newline_of(text))
        else:
            spelled = json.dumps(hooks, indent=indent if found else None, ensure_ascii=False)
            spelled = spelled.replace("\n", newline_of(text) + indent)
            source = with_json_text(text[start:end], "hooks", spelled if hooks else None)
        return self._encoding.encode(text[:start] + (source if json.loads(source) else "{}") + text[end:])


def _is_ours(handler: Any) -> bool:
    return isinstance(handler, dict) and bool(_OURS.search(str(handler.get("command", ""))))
