"""Find stashes on this machine, the way that each host does."""

import hashlib
import json
import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from reviewer.disk.folder import Folder
from reviewer.hosts.akm import config as akm_config
from reviewer.hosts.claude_code.places import auto_memory_of
from reviewer.hosts.claude_code.settings import config_folder
from reviewer.hosts.detection import name_of_host
from reviewer.hosts.project_stash import PROJECT_STASH
from reviewer.memory.refs import is_markdown
from reviewer.project.agent_files import has_instructions

find_akm_stash = akm_config.find_stash
akm_lock_files = akm_config.lock_files

_IN_A_PROJECT = {
    ".claude/agent-memory": "Claude Code, {}'s subagents",
    ".claude/agent-memory-local": "Claude Code, {}'s local subagents",
    ".claude/memory": "Claude Code, {}",
    ".serena/memories": "Serena, {}",
    "memory-bank": "Cline, {}'s memory bank",
    ".clinerules": "Cline, {}'s rules",
}
# The variable that moves a host's home, that home, the memory in it, and the label.
_IN_A_HOME = (
    ("CLAUDE_CONFIG_DIR", ".claude", "agent-memory", "Claude Code, your subagents"),
    ("SERENA_HOME", ".serena", "memories", "Serena, global"),
    ("HERMES_HOME", ".hermes", "memories", "Hermes"),
    ("CODEX_HOME", ".codex", "memories", "Codex"),
    ("CODEX_HOME", ".codex", "memories_v2", "Codex, second version"),
    ("OPENCLAW_STATE_DIR", ".openclaw", "workspace*", "OpenClaw"),
    ("", ".letta", "agents/*/memory", "Letta"),
    ("", ".letta", "*/memfs/*/memory", "Letta"),
    ("", "Documents/Cline", "Rules", "Cline, your rules"),
)
_SIGNS_OF_A_PROJECT = (
    "readme",
    "changelog",
    "license",
    "contributing",
    "package.json",
    "pyproject.toml",
    "_config.yml",
)


class Candidate(NamedTuple):
    label: str
    path: Path


def find_candidates(environment: Mapping[str, str], home: Path, here: Path) -> list[Candidate]:
    """Return every stash that can be found. The memory of the project around `here` comes first."""
    own = _usable(_of_project(environment, home, here))
    everywhere = _usable(chain(own, _elsewhere(environment, home, here)))
    return everywhere if own else [*_instructions_alone(home, here), *everywhere]


def find_project_stashes(environment: Mapping[str, str], home: Path, here: Path) -> list[Path]:
    """Return the memory folders of the project around `here`, or else the stash of its instruction files."""
    found = _usable(_of_project(environment, home, here)) or _instructions_alone(home, here)
    return [candidate.path for candidate in found]


def _instructions_alone(home: Path, here: Path) -> list[Candidate]:
    """Return the stash for a project without a memory folder. Its folder is made only when it is opened."""
    project = project_around(here, home)
    was_opened = os.path.isfile(project / PROJECT_STASH / "ledger.sqlite")
    if project == home or not (was_opened or has_instructions(Folder(project))):
        return []
    return [Candidate(f"Instruction files of {project.name}", project / PROJECT_STASH)]


def _usable(places: Iterable[tuple[str, Path]]) -> list[Candidate]:
    """Return the places that hold Markdown, each once."""
    found: dict[str, Candidate] = {}
    for label, path in places:
        if _holds_markdown(path):
            found.setdefault(os.path.realpath(path), Candidate(label, path))
    return list(found.values())


def project_around(here: Path, home: Path) -> Path:
    """Return the nearest repository around a folder, else the nearest folder with `.claude` or `.serena`, else itself.

    The home folder and those above it are passed over.
    """
    folders = [folder for folder in (here, *here.parents) if folder != home and folder not in home.parents]
    for marks in ((".git",), (".claude", ".serena")):
        for folder in folders:
            if any(os.path.exists(folder / mark) for mark in marks):
                return folder
    return here


def _of_project(environment: Mapping[str, str], home: Path, here: Path) -> Iterator[tuple[str, Path]]:
    """Yield a label and a path for each place where the project around `here` may keep memory."""
    project = project_around(here, home)
    if project == home:
        return
    folders = [folder for folder in (here, *here.parents) if folder.is_relative_to(project)]
    yield from (("This folder", folder) for folder in folders[:1] if _is_memory(folder))
    yield from ((f"Claude Code, {project.name}", path) for path in auto_memory_of(project, environment, home))
    for folder in folders:
        yield from ((label.format(folder.name), folder / place) for place, label in _IN_A_PROJECT.items())
    for path in _gemini_memory_of(project, _gemini_folder(environment, home)):
        yield f"Gemini CLI, {project.name}", path
    for folder in (project, project / "memory", project / ".memory"):
        if _is_memory(folder):
            yield f"Memory in {project.name}", folder


def _elsewhere(environment: Mapping[str, str], home: Path, here: Path) -> Iterator[tuple[str, Path]]:
    """Yield a label and a path for each place where any host may keep memory on this machine."""
    if akm := find_akm_stash(environment, home):
        yield "The akm stash", akm
    for folder in sorted(config_folder(environment, home).glob("projects/*/memory")):
        yield f"Claude Code project {folder.parent.name}", folder
    for variable, default, pattern, label in _IN_A_HOME:
        for folder in sorted(Path(environment.get(variable) or home / default).glob(pattern)):
            yield (f"{label}, {folder.parent.name}" if "*/" in pattern else label), folder
    gemini = _gemini_folder(environment, home)
    yield from ((f"Gemini CLI, {folder.parent.name}", folder) for folder in sorted(gemini.glob("tmp/*/memory")))
    if os.path.isfile(gemini / "GEMINI.md"):
        yield "Gemini CLI, global", gemini
    is_in_repository = os.path.exists(project_around(here, home) / ".git")
    if here != home and not is_in_repository and not _looks_like_project(here) and _holds_markdown(here, depth=1):
        yield "This folder", here


def _gemini_folder(environment: Mapping[str, str], home: Path) -> Path:
    """Return Gemini's own folder. Its variable replaces the home folder, not `.gemini`."""
    return Path(environment.get("GEMINI_CLI_HOME") or home) / ".gemini"


def _gemini_memory_of(project: Path, gemini: Path) -> Iterator[Path]:
    """Yield where Gemini may keep a project's memory: under its registered name, and under an older version's hash."""
    with suppress(OSError, ValueError, LookupError, TypeError):
        name = json.loads((gemini / "projects.json").read_bytes())["projects"][str(project)]
        yield gemini / "tmp" / name / "memory"
    yield gemini / "tmp" / hashlib.sha256(os.fsencode(project)).hexdigest() / "memory"


def _is_memory(folder: Path) -> bool:
    """Tell whether a host keeps memory in this folder.

    A project with a `MEMORY.md` at its top does not count, or all its pages would be taken for notes.
    """
    with suppress(OSError):
        host = name_of_host(folder) if os.path.isdir(folder) else "plain"
        if host == "claude-code":
            return os.path.exists(folder / "MEMORY.md") and not _looks_like_project(folder)
        return host != "plain" and (host != "akm" or _holds_markdown(folder / "memories"))
    return False


def _looks_like_project(folder: Path) -> bool:
    with suppress(OSError):
        return any(name.lower().startswith(_SIGNS_OF_A_PROJECT) for name in os.listdir(folder))
    return False


def _holds_markdown(folder: Path, depth: int = 4) -> bool:
    with suppress(OSError):
        patterns = ("/".join("*" * (level + 1)) for level in range(depth))
        return any(is_markdown(path.name) for pattern in patterns for path in folder.glob(pattern))
    return False
