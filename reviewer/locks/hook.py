"""`reviewer hook`: answer one of Claude Code's tool events.

It starts with every Write and Edit, so each step imports only what that step needs.
"""

import json
import os
import sys

from reviewer.hosts.project_stash import PROJECT_STASH, lock_holders
from reviewer.hosts.record import SHARED_NAME, recorded_layout, shared_beside, state_beside

_LEDGERS = ((".akm/reviewer", "memories"), (".reviewer", ""))  # with the folder of memories, unless one is recorded
_MEMORY_FOLDERS = (".claude/agent-memory", ".claude/memory", ".serena/memories", "memory-bank", PROJECT_STASH)
_INSTRUCTIONS = ("CLAUDE.md", "CLAUDE.local.md", "AGENTS.md", "GEMINI.md")
_TOOLS = ("Write", "Edit", "MultiEdit")
_EVENTS = ("PreToolUse", "PostToolUse")
_NOT_THE_AGENTS = "This file holds the team's locks and decisions. Only `reviewer` writes it, when a person decides."

# The fields of a `Sources`, which is imported only once one is found, and the written file's ref in that stash.
_Holder = tuple[tuple[str, str, str], str]


def main() -> None:
    """Read one event from standard input, and print the answer if there is one.

    Whatever goes wrong, the call goes through: no answer is printed, and the exit code is 0.
    """
    try:
        if reply := _answer(sys.stdin.buffer.read()):
            sys.stdout.write(f"{json.dumps({'hookSpecificOutput': reply})}\n")
    except Exception as error:
        sys.stderr.write(f"reviewer hook: {type(error).__name__}: {str(error)[:200]!a}. The call was let through.\n")


def _answer(data: bytes) -> dict[str, str] | None:
    event = json.loads(data)
    name = event.get("hook_event_name")
    if name not in _EVENTS or event.get("tool_name") not in _TOOLS:
        return None
    call = event["tool_input"]
    file = os.path.realpath(os.path.join(event.get("cwd", ""), os.path.expanduser(call["file_path"])))
    if name == "PreToolUse" and os.path.basename(file) == SHARED_NAME:
        return _denial(_NOT_THE_AGENTS)
    if not file.lower().endswith((".md", ".markdown", ".mdx", ".mdc", ".cursorrules")):
        return None
    sharers = _sharers_in_project(file) if name == "PreToolUse" else []
    # No reminder for the project's other pages, such as its README.
    holders = _holders_of(file) if name == "PreToolUse" or os.path.basename(file) in _INSTRUCTIONS else []
    for files, ref in (*_stashes_of(file), *holders, *sharers):
        from reviewer.ledger.shared_seals import Sources

        if name == "PreToolUse":
            from reviewer.locks.denial import reason_to_deny

            if reason := reason_to_deny(Sources(*files), ref, file, call):
                return _denial(reason)
        else:
            from reviewer.locks.reminder import reminder

            if context := reminder(Sources(*files), ref, file, call):
                return {"hookEventName": name, "additionalContext": context}
    return None


def _stashes_of(file: str) -> list[_Holder]:
    """Return each stash that has the file as a note. A store and the folder around it may both be one."""
    places: list[tuple[str, str]] = []  # a ledger, or none in a fresh clone, and the folder of its notes
    root = file
    while root != (root := os.path.dirname(root)):
        for state_folder, memory_folder in (*_LEDGERS, (state_beside(root), "")):
            if os.path.isfile(ledger := os.path.join(root, state_folder, "ledger.sqlite")):
                recorded = recorded_layout(os.path.dirname(ledger))
                places.append((ledger, os.path.join(root, recorded[1] if recorded else memory_folder, "")))
        if _shared_file_in(root):
            places.append(("", os.path.join(root, "")))
    with_ledger = {notes for ledger, notes in places if ledger}
    found = []
    for ledger, notes in places:
        path = file.removeprefix(notes).replace(os.sep, "/")
        is_hidden = "/." in f"/{path.rpartition('/')[0]}"
        if (ledger or notes not in with_ledger) and file.startswith(notes) and not is_hidden:
            found.append(((ledger, _shared_file_in(os.path.dirname(notes)), notes), path.removesuffix(".md")))
    return found


def _holders_of(file: str) -> list[_Holder]:
    """Return each stash that locks instruction files of a project around the file."""
    found, project = [], file
    while project != (project := os.path.dirname(project)):
        for state_folder in lock_holders(project):
            ref = os.path.relpath(file, project).replace(os.sep, "/")
            found.append(((os.path.join(state_folder, "ledger.sqlite"), "", project), ref))
    return found


def _sharers_in_project(file: str) -> list[_Holder]:
    """Return the shared files in the project's usual memory folders, which may lock its instruction files."""
    project = os.path.dirname(file)
    while not os.path.exists(os.path.join(project, ".git")):
        if project == (project := os.path.dirname(project)):
            return []
    folders = [os.path.join(project, folder) for folder in _MEMORY_FOLDERS]
    if os.path.isdir(agents := os.path.join(project, _MEMORY_FOLDERS[0])):
        folders += [os.path.join(agents, name) for name in os.listdir(agents)]
    ref = os.path.relpath(file, project).replace(os.sep, "/")
    shared = (_shared_file_in(folder) for folder in folders if not file.startswith(os.path.join(folder, "")))
    return [(("", path, project), ref) for path in shared if path]


def _shared_file_in(folder: str) -> str:
    paths = (os.path.join(folder, name) for name in (SHARED_NAME, shared_beside(folder)))
    return next(filter(os.path.isfile, paths), "")


def _denial(reason: str) -> dict[str, str]:
    return {"hookEventName": "PreToolUse", "permissionDecision": "deny", "permissionDecisionReason": reason}
