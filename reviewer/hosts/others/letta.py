"""Letta Code: a git repository whose committed files are the memory, under a hook that rejects unknown keys."""

import os
import subprocess
from collections.abc import Collection

from reviewer.disk.changeset import Changeset, Touched
from reviewer.disk.folder import Folder
from reviewer.errors import Refused, cause_of
from reviewer.hosts.budget import Limit
from reviewer.hosts.host import Memories
from reviewer.hosts.others.kinds import LoadsFiles
from reviewer.markdown.document import read_document

_TIMEOUT_SECONDS = 60
_AUTHOR = ("-c", "user.name=reviewer", "-c", "user.email=reviewer@localhost")
_POLICY = ("system/.letta-policy.yml", "system_prompt_token_limit")


class LettaHost(LoadsFiles):
    name = "letta"
    takes_headers = False
    needs_description = True
    commits_each_write = True
    limits = (Limit("system/**/*.md", 20_000, "tokens", "Letta refuses the next commit", _POLICY),)

    @classmethod
    def recognises(cls, folder: Folder) -> bool:
        root = folder.root
        if root.name == "memory" and root.parts[-4:-2] == (".letta", "agents"):
            return True
        marks = ("system/persona.md", "system/human.md", _POLICY[0])
        return any(os.path.isfile(root / mark) for mark in marks)

    def follow_up(self, changes: Changeset, touched: list[Touched], memories: Memories) -> None:
        for before, after, *_ in touched:
            path = self.path_of(after.ref)
            is_changed = before and (before.digest, before.current) != (after.digest, after.current)
            data = changes.seen[path] or b""
            if is_changed and b"read_only" in data and read_document(data).scalar("read_only") == "true":
                raise Refused(f"{path}: it is `read_only`, so Letta would refuse the change. Lift that in Letta.")

    def publish(self, paths: Collection[str]) -> None:
        """Its agent sees only what is committed, and cannot write while anything is not."""
        if not os.path.exists(self.folder.root / ".git"):
            return
        pending = self._git("status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", "--", *paths)
        if changed := [os.fsdecode(entry[3:]) for entry in pending.split(b"\0") if entry]:
            self._git("add", "--all", "--", *changed)
            self._git(*_AUTHOR, "commit", "--quiet", "--message", "Review memory", "--", *changed)

    def _git(self, *words: str) -> bytes:
        advice = "Letta sees them once you commit them."
        environment = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
        try:
            done = subprocess.run(
                ["git", "--literal-pathspecs", *words],
                cwd=self.folder.root,
                env=environment,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                timeout=_TIMEOUT_SECONDS,
            )
        except (OSError, subprocess.TimeoutExpired) as error:
            raise Refused(f"git could not run: {cause_of(error)}. {advice}") from None
        if done.returncode:
            said = (done.stderr + done.stdout).decode(errors="replace").strip()[-300:]
            raise Refused(f"git refused: {said} {advice}")
        return done.stdout
