"""Registering `reviewer hook` with the one host that has hooks."""

from collections.abc import Mapping
from pathlib import Path

from reviewer.hosts.claude_code.settings import SCOPES, SettingsFile, settings_file
from reviewer.hosts.discovery import project_around

HOOK_SCOPES = SCOPES


class HookSettings(SettingsFile):
    def __init__(self, scope: str, environment: Mapping[str, str], home: Path, here: Path) -> None:
        super().__init__(settings_file(scope, environment, home, project_around(here, home)))
