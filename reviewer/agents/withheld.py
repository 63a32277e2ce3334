"""The files of a project that a headless agent may not open.

A model that loads a note, or finds it by a search, takes the note as evidence for itself. So notes reach it only as we
hand them out, with their secrets masked.
"""

import os
import re
from functools import cached_property
from pathlib import Path

from reviewer.project.git import git

_INSTRUCTIONS_AND_MEMORY = (
    "**/CLAUDE.md",
    "**/CLAUDE.local.md",
    "**/AGENTS.md",
    "**/AGENTS.override.md",
    "**/GEMINI.md",
    "**/.claude/rules/**",
    "**/.claude/memory/**",
    "**/.claude/agent-memory/**",
    "**/.claude/agent-memory-local/**",
    "**/.serena/memories/**",
    "**/.cursor/rules/**",
    "**/.cursorrules",
    "**/.clinerules",
)
_PRIVATE = ("**/.git/**", "**/.reviewer/**", "**/.akm/**", "**/.env", "**/.env.local")


class Withheld:
    """Patterns in the form of `.gitignore`, which start at the project's root and have no leading slash."""

    def __init__(self, project: Path | None, stash: Path) -> None:
        from pathspec import GitIgnoreSpec

        self._project = project
        self.patterns = [*_INSTRUCTIONS_AND_MEMORY, *_PRIVATE]
        if project and project.is_relative_to(stash):
            self.patterns.append("**/*.md")
        elif project and stash.is_relative_to(project):
            self.patterns.append(f"{escaped(stash.relative_to(project).as_posix())}/**")
        self._spec = GitIgnoreSpec.from_lines(f"/{pattern}" for pattern in self.patterns)

    def __contains__(self, path: object) -> bool:
        return self._spec.match_file(str(path))

    @cached_property
    def ignored(self) -> list[str]:
        """Patterns for what git ignores. It is no evidence, and it is where people keep their keys."""
        words = ("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
        listed = os.fsdecode(self._project and git(self._project, *words) or b"").split("\0")
        paths = (path for path in listed if path not in ("", "./") and path not in self)
        return [escaped(path) + ("**" if path.endswith("/") else "") for path in paths]


def escaped(path: str) -> str:
    """Return a pattern that matches this path alone."""
    return re.sub(r"[\\\[\]*?]", r"\\\g<0>", path)
