"""The files of a project that tell an agent what to believe: its instructions, and other agents' memory."""

import os
import posixpath
import re
from collections.abc import Iterator
from contextlib import suppress

from reviewer.disk.folder import Folder, is_searched
from reviewer.errors import Refused, Unreadable
from reviewer.markdown.encoding import as_text
from reviewer.project.git import git, repository_of

_IN_ANY_FOLDER = ("CLAUDE.md", "CLAUDE.local.md", "AGENTS.md", "AGENTS.override.md", "GEMINI.md")
AT_THE_TOP = (*_IN_ANY_FOLDER, ".claude/CLAUDE.md", ".github/copilot-instructions.md", ".cursorrules")
_RULES = {".claude/rules": ".md", ".cursor/rules": ".mdc", ".github/instructions": ".instructions.md"}
_STORES = (".claude/agent-memory", ".claude/agent-memory-local", ".claude/memory", ".serena/memories")
_NOT_THE_PROJECTS = {".git", "node_modules"}
_OWN_PART = re.compile(r"/(?:\.(?:claude|cursor)/rules/.*|\.claude/CLAUDE\.md|[^/]*)$")
_CODE_OR_IMPORT = re.compile(r"```.*?```|`[^`\n]*`|(?<!\S)@([\w./-]+\.md)\b", re.S)


def instruction_files(project: Folder) -> dict[str, bytes]:
    """Return the project's instruction files by path, with the files that they import as `@path`.

    A symlink stands for its target. Nothing outside the project is followed.
    """
    waiting = [*_in_usual_places(project), *_nested(project)]
    found: dict[str, bytes] = {}
    for named in waiting:
        path = _real_path(project, named)
        if path and path not in found and (data := _read(project, path)) is not None:
            found[path] = data
            imports = filter(None, _CODE_OR_IMPORT.findall(as_text(data)))
            waiting += [posixpath.normpath(posixpath.join(posixpath.dirname(path), name)) for name in imports]
    return found


def has_instructions(project: Folder) -> bool:
    """Tell whether a project has any instruction file, without reading one."""
    return any(_in_usual_places(project)) or any(_nested(project))


def may_be_instructions(path: str) -> bool:
    """Tell whether a file of this name can be an instruction file at all."""
    has_ending = path.endswith((".md", ".mdc")) or path == ".cursorrules"
    return has_ending and _NOT_THE_PROJECTS.isdisjoint(path.split("/"))


def is_for_a_subfolder(path: str) -> bool:
    """Tell whether a file instructs only work in one folder of the project."""
    if path.rpartition("/")[2] in _IN_ANY_FOLDER:
        return path not in AT_THE_TOP
    return any(f"/{folder}/" in path and path.endswith(ending) for folder, ending in _RULES.items())


def memory_files(project: Folder, apart_from: str) -> dict[str, bytes]:
    """Return the notes of the project's stores by path, leaving out the folder `apart_from`."""
    stores = (store for store in _STORES if not f"{store}/".startswith(apart_from))
    paths = (path for store in stores for path, _ in sorted(project.walk(store, [])) if not path.startswith(apart_from))
    return {path: data for path in paths if (data := _read(project, path)) is not None}


def _in_usual_places(project: Folder) -> Iterator[str]:
    """Yield the files at the top and in the rules folders, even those that git ignores."""
    names = set()
    with suppress(OSError):
        names.update(os.listdir(project.root))  # where case is ignored, `agents.md` would pass for `AGENTS.md`
    yield from (path for path in AT_THE_TOP if path.partition("/")[0] in names and os.path.isfile(project.root / path))
    for folder in _RULES:  # a file with the wrong ending is meant as a rule too
        paths = (path for path, _ in project.walk(folder, []) if may_be_instructions(path))
        yield from sorted(path for path in paths if not path.lower().endswith("/readme.md"))


def _nested(project: Folder) -> list[str]:
    """Return the files of subfolders. Only git can tell the project's own folders from what is installed in it."""
    if repository_of(project.root) is None:
        return []
    listing = git(project.root, "ls-files", "-z", "--cached", "--others", "--exclude-standard") or b""
    paths = (os.fsdecode(path) for path in listing.split(b"\0") if path.endswith((b".md", b".mdc")))
    return sorted(path for path in paths if is_for_a_subfolder(path) and _is_in_a_working_folder(path))


def _is_in_a_working_folder(path: str) -> bool:
    """Tell whether a file is outside hidden folders, where an `AGENTS.md` is mostly part of an installed skill."""
    return is_searched(_OWN_PART.sub("", path, count=1))


def _real_path(project: Folder, path: str) -> str:
    """Return where symlinks lead a path. It is empty unless that is a possible instruction file in the project."""
    real, inside = os.path.realpath(project.root / path), os.path.join(project.root, "")
    relative = real.removeprefix(inside).replace(os.sep, "/")
    return relative if real.startswith(inside) and may_be_instructions(relative) and relative.isprintable() else ""


def _read(project: Folder, path: str) -> bytes | None:
    with suppress(Refused, Unreadable):
        project.locate(path)
        return project.read(path)
    return None
