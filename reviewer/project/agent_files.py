"""The files of a project that tell an agent what to believe: its instructions, and other agents' memory."""

import posixpath
import re
from contextlib import suppress

from reviewer.disk.folder import Folder
from reviewer.errors import Refused, Unreadable
from reviewer.markdown.encoding import as_text

_INSTRUCTIONS = ("CLAUDE.md", "CLAUDE.local.md", ".claude/CLAUDE.md", "AGENTS.md", "GEMINI.md")
_RULES = (".claude/rules",)
_STORES = (".claude/agent-memory", ".claude/agent-memory-local", ".claude/memory", ".serena/memories")
_CODE_OR_IMPORT = re.compile(r"```.*?```|`[^`\n]*`|(?<!\S)@([\w./-]+\.md)\b", re.S)


def instruction_files(project: Folder) -> dict[str, bytes]:
    """By path, with the files that they import as `@path`. An import from outside the project is not followed."""
    waiting = [*_INSTRUCTIONS, *(path for below in _RULES for path, _ in sorted(project.walk(below, [])))]
    found: dict[str, bytes] = {}
    for path in waiting:
        if path not in found and (data := _read(project, path)) is not None:
            found[path] = data
            imports = filter(None, _CODE_OR_IMPORT.findall(as_text(data)))
            waiting += [posixpath.normpath(posixpath.join(posixpath.dirname(path), each)) for each in imports]
    return found


def memory_files(project: Folder, apart_from: str) -> dict[str, bytes]:
    """By path, leaving out the folder `apart_from`."""
    stores = (store for store in _STORES if not f"{store}/".startswith(apart_from))
    paths = (path for store in stores for path, _ in sorted(project.walk(store, [])) if not path.startswith(apart_from))
    return {path: data for path in paths if (data := _read(project, path)) is not None}


def _read(project: Folder, path: str) -> bytes | None:
    with suppress(Refused, Unreadable):
        project.locate(path)
        return project.read(path)
    return None
