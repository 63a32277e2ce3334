"""`reviewer hook`: answer one of Claude Code's tool events.

It starts with every Write and Edit, so each step imports only what that step needs.
"""

import json
import os
import sys

_LEDGERS = ((".akm/reviewer", "memories"), (".reviewer", ""))  # with the folder of memories, unless one is recorded
_TOOLS = ("Write", "Edit", "MultiEdit")
_EVENTS = ("PreToolUse", "PostToolUse")


def main() -> None:
    """Whatever goes wrong, the call goes through: nothing is printed, and the exit code is 0."""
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
    if not file.lower().endswith((".md", ".markdown", ".mdx", ".mdc")):
        return None
    for ledger, ref in _stashes_of(file):
        if name == "PreToolUse":
            from reviewer.locks.denial import reason_to_deny

            if reason := reason_to_deny(ledger, ref, file, call):
                return {"hookEventName": name, "permissionDecision": "deny", "permissionDecisionReason": reason}
        else:
            from reviewer.locks.reminder import reminder

            if context := reminder(ledger, ref, file, call):
                return {"hookEventName": name, "additionalContext": context}
    return None


def _stashes_of(file: str) -> list[tuple[str, str]]:
    """Each ledger above the file, with the file's ref in it. A store and the folder around it may each have one."""
    found, root = [], file
    while root != (root := os.path.dirname(root)):
        for state_folder, memory_folder in (*_LEDGERS, (f"../.reviewer-{os.path.basename(root)}", "")):  # Codex's
            if os.path.isfile(ledger := os.path.join(root, state_folder, "ledger.sqlite")):
                from reviewer.hosts.record import recorded_layout

                recorded = recorded_layout(os.path.dirname(ledger))
                below = os.path.join(root, recorded[1] if recorded else memory_folder, "")
                path = file.removeprefix(below).replace(os.sep, "/")
                if file.startswith(below) and "/." not in f"/{path.rpartition('/')[0]}":
                    found.append((ledger, path.removesuffix(".md")))
    return found
