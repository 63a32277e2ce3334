"""Registering `reviewer hook` with the one host that has hooks."""

import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from reviewer.errors import Refused
from reviewer.hosts.claude_code.settings import SCOPES, SettingsFile, settings_file
from reviewer.hosts.discovery import project_around
from reviewer.project.git import git

HOOK_SCOPES = SCOPES
_LOCAL = ".claude/settings.local.json"


class HookSettings(SettingsFile):
    """Claude Code's settings file of one scope. It also checks whether another scope turns hooks off."""

    def __init__(self, scope: str, environment: Mapping[str, str], home: Path, here: Path) -> None:
        self._scope, self._project = scope, project_around(here, home)
        self._paths = {name: settings_file(name, environment, home, self._project) for name in SCOPES}
        super().__init__(self._paths[scope])

    def why_hooks_are_off(self) -> str:
        """Return a warning if a setting keeps Claude Code from running any hook here."""
        for path in reversed(self._paths.values()):
            with suppress(Refused):
                if (is_off := SettingsFile(path).value_of("disableAllHooks")) is not None:
                    return f"The hook will NOT run: {path} sets `disableAllHooks`. Take that out." if is_off else ""
        return ""

    def keep_out_of_git(self) -> str:
        """Have git ignore the local settings, which hold a path of this machine. Return what was done, if anything."""
        if self._scope != "local" or not git(self._project, "ls-files", "--others", "--exclude-standard", "--", _LOCAL):
            return ""
        found = git(self._project, "rev-parse", "--git-path", "info/exclude") or b""
        exclude = self._project / os.fsdecode(found.strip())
        try:
            exclude.parent.mkdir(exist_ok=True)
            with open(exclude, "a", encoding="utf-8") as file:
                file.write(f"\n**/{_LOCAL}\n")
        except OSError:
            return f"{_LOCAL} holds a path of this machine. Add it to .gitignore."
        return f"Added {_LOCAL} to {exclude}, since it holds a path of this machine."
