"""Where Claude Code keeps a project's memory."""

import json
import os
import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from reviewer.hosts.claude_code.sent import header_values
from reviewer.hosts.claude_code.settings import SCOPES, config_folder, settings_file
from reviewer.markdown.encoding import as_text
from reviewer.project.git import repository_of
from reviewer.project.locate import folder_of_slug

_SLUG_CUT_AT = 200  # characters. A longer one is cut there, and a hash is added
_SUBAGENT_SCOPES = {"agent-memory": "project", "agent-memory-local": "local"}
_WORKTREE_SLUGS = ("--claude-worktrees-", "--worktrees-")


def setting_values(key: str, project: Path, environment: Mapping[str, str], home: Path) -> list[object]:
    """Return what each of Claude Code's settings files gives for a key. The one that overrides the others is first."""
    values = []
    for file in (settings_file(scope, environment, home, project) for scope in reversed(SCOPES)):
        with suppress(OSError, ValueError, LookupError, TypeError, RecursionError):
            if file.is_file():
                values.append(json.loads(as_text(file.read_bytes()))[key])
    return values


def auto_memory_of(project: Path, environment: Mapping[str, str], home: Path) -> list[Path]:
    """Return the project's memory folders, the one in use first. One that a setting has replaced may hold notes."""
    settings = setting_values("autoMemoryDirectory", project, environment, home)
    named = [name for name in settings if name and isinstance(name, str)][:1]
    found = [home / name[2:] if name.startswith("~/") else project / name for name in named]
    projects = config_folder(environment, home) / "projects"
    if name := environment.get("CLAUDE_CODE_PROJECT_DIR_NAME"):
        found.append(projects / name / "memory")
    for slug in map(_slug, dict.fromkeys((_main_worktree(project), project))):
        found += sorted(projects.glob(f"{slug if len(slug) <= _SLUG_CUT_AT else slug[:_SLUG_CUT_AT] + '*'}/memory"))
    return found


def why_unused(store: Path, project: Path, environment: Mapping[str, str], home: Path) -> str:
    """Return why no session of the project loads this folder's index. It is empty if one does, or may."""
    if store.parent.name in _SUBAGENT_SCOPES:
        return _why_no_subagent(store, project)
    own = [os.path.realpath(folder) for folder in auto_memory_of(project, environment, home)]
    if own[:1] == [str(store)]:
        is_off = setting_values("autoMemoryEnabled", project, environment, home)[:1] == [False]
        is_off = is_off or environment.get("CLAUDE_CODE_DISABLE_AUTO_MEMORY", "").lower() in ("1", "true")
        return "Auto memory is switched off." if is_off else ""
    if str(store) in own:
        return f"Claude Code keeps this project's memory in {own[0]} instead."
    if store == project / ".claude" / "memory":
        return "Claude Code does not look here. Set `autoMemoryDirectory` to this folder, or import it in CLAUDE.md."
    return ""


def stores_of_other_folders(project: Path, environment: Mapping[str, str], home: Path) -> list[Path]:
    """Return the memory that Claude Code once kept for a worktree or a subfolder of this repository."""
    main = _main_worktree(project)
    if not os.path.exists(main / ".git") or len(_slug(main)) > _SLUG_CUT_AT:
        return []
    found = []
    for store in sorted((config_folder(environment, home) / "projects").glob(f"{_slug(main)}-*/memory")):
        folder = folder_of_slug(store.parent.name)
        if folder is None:  # it is gone, and a sibling such as `shop-old` is spelled like a subfolder of `shop`
            is_ours = store.parent.name.removeprefix(_slug(main)).startswith(_WORKTREE_SLUGS)
        else:
            is_ours = _main_worktree(repository_of(folder) or folder) == main
        if is_ours:
            found.append(store)
    return found


def _why_no_subagent(store: Path, project: Path) -> str:
    """Return why the subagent of this store does not load it, or "".

    Only its definition can tell: a subagent that the project does not define may be a plugin's.
    """
    scope = _SUBAGENT_SCOPES[store.parent.name]
    for file in (project / ".claude" / "agents").glob("**/*.md") if store.is_relative_to(project) else ():
        with suppress(OSError):
            text = as_text(file.read_bytes()) if file.is_file() else ""
            if header_values(text, "name") == [store.name] and header_values(text, "memory") != [scope]:
                return f"{file.relative_to(project).as_posix()} does not say `memory: {scope}`."
    return ""


def _slug(folder: Path) -> str:
    """Return Claude Code's name for a project's folder. It counts as JavaScript does, so an emoji is two dashes."""
    return re.sub(r"[^A-Za-z0-9]", lambda found: "--" if found[0] > "\uffff" else "-", str(folder))


def _main_worktree(project: Path) -> Path:
    """Return the main worktree of a repository, whose memory all its other worktrees share."""
    with suppress(OSError, ValueError):
        own = (project / (project / ".git").read_text(encoding="utf-8").removeprefix("gitdir:").strip()).resolve()
        if own.parts[-3:-1] == (".git", "worktrees"):
            return own.parents[2]
    return project
