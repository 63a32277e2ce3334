"""Which instruction files each coding agent reads. These are facts only: `loads/` follows them."""

import tomllib
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from reviewer.hosts.budget import Delivery
from reviewer.hosts.claude_code.places import auto_memory_of, setting_values, stores_of_other_folders, why_unused
from reviewer.hosts.claude_code.sent import header_values, sent_text
from reviewer.hosts.claude_code.settings import config_folder
from reviewer.markdown.encoding import as_text

# The rest of the core reaches Claude Code's places through this module.
__all__ = [
    "AGENTS",
    "Agent",
    "Rules",
    "Surroundings",
    "auto_memory_of",
    "config_folder",
    "stores_of_other_folders",
    "why_unused",
]


class Surroundings(NamedTuple):
    """Where an agent is started."""

    project: Path
    environment: Mapping[str, str]
    home: Path


class Rules(NamedTuple):
    """A folder of rules, whose headers say when each one applies."""

    folder: str
    ending: str
    delivery: Callable[[str], Delivery]  # from the file's text


class Agent(NamedTuple):
    """The files that one coding agent reads as instructions, and the rules by which it picks them."""

    name: str
    files: tuple[str, ...]  # in any folder: the project's own at the start, a subfolder's on demand
    signs: tuple[str, ...]  # it is listed for a project that has one of these
    top_files: tuple[str, ...] = ()  # read only at the project's top
    fallback: tuple[str, ...] = ()  # read where none of `files` is there
    fallback_is_for_all: bool = False  # one of `files` at the top also turns the subfolders' fallback off
    reads_above: bool = False  # the folders above the project count too
    home: tuple[str, str, str] = ("", "", "")  # a variable, the folder in the home that it replaces, a folder below
    rules: Rules | None = None
    import_hops: int = 0  # how deep `@path` is followed
    asks_before_importing: bool = False  # a file from outside the project
    given: Callable[[str], str] = str.strip  # what it is sent of a file's text
    max_bytes: Callable[[Surroundings], int] | None = None  # of a folder's file and those above it, together
    excluded: Callable[[Surroundings], list[str]] | None = None  # globs that its settings leave out

    def home_folder(self, around: Surroundings) -> Path | None:
        """Return the folder of the person's own instructions, for every project."""
        variable, default, below = self.home
        return Path(around.environment.get(variable) or around.home / default, below) if variable else None


def _by_globs(key: str, without: Delivery) -> Callable[[str], Delivery]:
    """Return a function that reads a rule's globs under `key`. A rule with none is delivered as `without` says."""

    def delivery(text: str) -> Delivery:
        if not (globs := header_values(text, key)):
            return without
        if set(globs) == {"**"}:
            return Delivery("start", "It is a rule for every file.")
        return Delivery("on demand", f"It is a rule for {', '.join(globs)}.")

    return delivery


def _cursor_rule(text: str) -> Delivery:
    if header_values(text, "alwaysApply") == ["true"]:
        return Delivery("start", "It says `alwaysApply: true`.")
    if globs := header_values(text, "globs"):
        return Delivery("on demand", f"It is a rule for {', '.join(globs)}.")
    if header_values(text, "description"):
        return Delivery("on demand", "The agent may pick it by its description.")
    return Delivery("on demand", "It applies only when you mention it.")


def _claude_excludes(around: Surroundings) -> list[str]:
    lists = setting_values("claudeMdExcludes", *around)
    return [glob for globs in lists if isinstance(globs, list) for glob in globs if isinstance(glob, str)]


def _codex_max_bytes(around: Surroundings) -> int:
    for folder in filter(None, (around.project / ".codex", _CODEX.home_folder(around))):
        with suppress(OSError, ValueError, LookupError, TypeError, OverflowError):
            if (file := folder / "config.toml").is_file():
                return max(int(tomllib.loads(as_text(file.read_bytes()))["project_doc_max_bytes"]), 0)
    return 32_768


_CLAUDE_CODE = Agent(
    "Claude Code",
    files=("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md"),
    signs=("CLAUDE.md", "CLAUDE.local.md", ".claude", "AGENTS.md"),
    fallback=("AGENTS.md", ".claude/AGENTS.md"),
    fallback_is_for_all=True,
    reads_above=True,
    home=("CLAUDE_CONFIG_DIR", ".claude", ""),
    rules=Rules(".claude/rules", ".md", _by_globs("paths", Delivery("start", "It is a rule without `paths`."))),
    import_hops=4,
    asks_before_importing=True,
    given=sent_text,
    excluded=_claude_excludes,
)
_CODEX = Agent(
    "Codex",
    files=("AGENTS.override.md",),
    signs=("AGENTS.md", "AGENTS.override.md", ".codex"),
    fallback=("AGENTS.md",),
    home=("CODEX_HOME", ".codex", ""),
    max_bytes=_codex_max_bytes,
)
_GEMINI = Agent(
    "Gemini CLI",
    files=("GEMINI.md",),
    signs=("GEMINI.md", ".gemini"),
    home=("GEMINI_CLI_HOME", "", ".gemini"),
    import_hops=5,
)
_CURSOR = Agent(
    "Cursor",
    files=("AGENTS.md",),
    signs=(".cursor", ".cursorrules"),
    top_files=(".cursorrules",),
    rules=Rules(".cursor/rules", ".mdc", _cursor_rule),
    given=sent_text,
)
_COPILOT = Agent(
    "Copilot",
    files=("AGENTS.md",),
    signs=(".github/copilot-instructions.md", ".github/instructions"),
    top_files=(".github/copilot-instructions.md",),
    rules=Rules(
        ".github/instructions",
        ".instructions.md",
        _by_globs("applyTo", Delivery("on demand", "It has no `applyTo`, so it applies only when it is attached.")),
    ),
)
AGENTS = (_CLAUDE_CODE, _CODEX, _GEMINI, _CURSOR, _COPILOT)
