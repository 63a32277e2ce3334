"""Find the project that a stash describes."""

import os
import re
from contextlib import suppress
from pathlib import Path

from reviewer.hosts.project_stash import PROJECT_STASH
from reviewer.project.git import repository_of

_AGENT_FOLDERS = (".claude", ".serena", PROJECT_STASH)
_CUT_AT = 200  # characters. A longer slug is cut there, and a hash is added


def project_of(stash: Path) -> Path | None:
    """Return the project's folder, or None.

    That is the folder which a Claude Code slug in the path stands for, else the one that holds
    `.claude` or `.serena`, else the repository around the stash.
    """
    for folder in (stash, *stash.parents):
        if folder.parent.name == "projects" and is_slug(folder.name):
            found = folder_of_slug(folder.name)
            return found and found.resolve()
        if folder.name in _AGENT_FOLDERS:
            # `~/.claude/projects` keeps the memory of projects that lie elsewhere.
            return None if stash.is_relative_to(folder / "projects") else folder.parent
    return repository_of(stash)


def is_slug(name: str) -> bool:
    return bool(re.fullmatch(r"(?:[A-Za-z]-)?-[A-Za-z0-9-]+", name))


def folder_of_slug(slug: str) -> Path | None:
    """Return the folder that a name under Claude Code's `projects/` stands for, if just one fits.

    Every character but a letter or digit became a dash, so only the disk can tell what it was.
    """
    drive = re.match(r"([A-Za-z])--", slug)
    start, rest = (Path(f"{drive[1]}:/"), slug[3:]) if drive else (Path("/"), slug[1:])
    is_cut = len(slug) > _CUT_AT
    found = _below(start, rest[: _CUT_AT - len(slug)] if is_cut else rest, is_cut)
    return found[0] if len(found) == 1 else None


def _below(folder: Path, rest: str, is_cut: bool) -> list[Path]:
    found = []
    for name in _names(folder, rest):
        spelled = _slug(name)
        if not os.path.isdir(folder / name):
            continue
        if spelled == rest or (is_cut and spelled.startswith(rest) and os.path.exists(folder / name / ".git")):
            found.append(folder / name)
        elif rest.startswith(f"{spelled}-"):
            found += _below(folder / name, rest[len(spelled) + 1 :], is_cut)
    return found


def _names(folder: Path, rest: str) -> list[str]:
    with suppress(OSError):
        return [name for name in os.listdir(folder) if _slug(name[0])[0] == rest[:1]]
    return [first] if (first := rest.partition("-")[0]) else []  # it may be passed through, but not listed


def _slug(name: str) -> str:
    """Spell a name as Claude Code does. JavaScript counts an emoji as two characters."""
    return re.sub(r"[^A-Za-z0-9]", lambda found: "--" if found[0] > "\uffff" else "-", name)
