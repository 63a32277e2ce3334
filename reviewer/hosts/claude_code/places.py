"""Where Claude Code keeps a project's memory."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from reviewer.hosts.claude_code.settings import SCOPES, config_folder, settings_file
from reviewer.markdown.encoding import as_text

_SLUG_CUT_AT = 200  # characters. A longer one is cut there, and a hash is added


def auto_memory_of(project: Path, environment: Mapping[str, str], home: Path) -> list[Path]:
    """The folder in use first. One that a setting has replaced may still hold notes."""
    found = []
    for scope in reversed(SCOPES):
        with suppress(OSError, ValueError, LookupError, TypeError, AttributeError, RecursionError):
            settings = json.loads(as_text(settings_file(scope, environment, home, project).read_bytes()))
            if named := settings["autoMemoryDirectory"]:
                found.append(home / named[2:] if named.startswith("~/") else project / named)
                break
    projects = config_folder(environment, home) / "projects"
    if name := environment.get("CLAUDE_CODE_PROJECT_DIR_NAME"):
        found.append(projects / name / "memory")
    for slug in map(_slug, dict.fromkeys((_main_worktree(project), project))):
        found += sorted(projects.glob(f"{slug if len(slug) <= _SLUG_CUT_AT else slug[:_SLUG_CUT_AT] + '*'}/memory"))
    return found


def _slug(folder: Path) -> str:
    """As JavaScript counts: an emoji is two characters."""
    return re.sub(r"[^A-Za-z0-9]", lambda found: "--" if found[0] > "\uffff" else "-", str(folder))


def _main_worktree(project: Path) -> Path:
    """A repository's worktrees share one memory."""
    with suppress(OSError, ValueError):
        own = (project / (project / ".git").read_text(encoding="utf-8").removeprefix("gitdir:").strip()).resolve()
        if own.parts[-3:-1] == (".git", "worktrees"):
            return own.parents[2]
    return project
