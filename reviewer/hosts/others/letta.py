"""Letta Code: a git repository whose committed files are the memory, under a hook that rejects unknown keys."""

import json
import os
import re
import subprocess
from collections.abc import Collection
from contextlib import suppress
from typing import Any

from reviewer.disk.changeset import Changeset, Touched
from reviewer.disk.folder import Folder
from reviewer.errors import Refused, Unreadable, cause_of
from reviewer.hosts.budget import Budget, Limit
from reviewer.hosts.claude_code.store import Store
from reviewer.hosts.host import Memories
from reviewer.hosts.index_entries import INDEX_NAME
from reviewer.hosts.others.kinds import LoadsFiles
from reviewer.markdown.document import read_document
from reviewer.markdown.encoding import as_text
from reviewer.markdown.splice import Fields
from reviewer.memory.model import Memory
from reviewer.settings import Settings

_TIMEOUT_SECONDS = 60
_AUTHOR = ("-c", "user.name=reviewer", "-c", "user.email=reviewer@localhost")
_POLICY = ("system/.letta-policy.yml", "system_prompt_token_limit")
_CONFIG = ".memfs.config.json"
_DEFAULT_CONFIG = {"maxFileCharacters": 20_000, "maxCoreMemoryCharacters": 65_536}
_REFUSES = "Letta refuses the next commit"
_GLOB_PARTS = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}


class LettaHost(LoadsFiles):
    """Letta Code's memory. A newer agent has a `MEMORY.md` in every folder, and an older one has `system/`."""

    name = "letta"
    agent = "Letta Code"
    takes_headers = False
    needs_description = True
    commits_each_write = True

    def __init__(self, folder: Folder, settings: Settings, memory_folder: str | None = None) -> None:
        super().__init__(folder, settings, memory_folder)
        self._has_indexes = os.path.isfile(folder.root / INDEX_NAME)
        if self._has_indexes:
            self.retired_ending = ".markdown"  # a `.md` file would need an index in each folder above it
        else:
            self.limits = (Limit("system/**/*.md", 20_000, "tokens", _REFUSES, _POLICY),)

    @classmethod
    def recognises(cls, folder: Folder) -> bool:
        root = folder.root
        if root.name == "memory" and root.parts[-3:-2] in (("agents",), ("memfs",)) and ".letta" in root.parts[-5:]:
            return True
        marks = ("system/persona.md", "system/human.md", _POLICY[0], _CONFIG)
        return any(os.path.isfile(root / mark) for mark in marks)

    def is_loaded_at_start(self, memory: Memory) -> bool:
        return memory.current and ("/" not in memory.ref if self._has_indexes else memory.ref.startswith("system/"))

    def header_for_new(self, ref: str, description: str) -> Fields:
        name = {"name": ref.rpartition("/")[2]} if self._has_indexes else {}
        return {**name, "description": description}

    def follow_up(self, changes: Changeset, touched: list[Touched], memories: Memories) -> None:
        for before, after, *_ in touched:
            path = self.path_of(after.ref)
            is_changed = before and (before.digest, before.current) != (after.digest, after.current)
            data = changes.seen[path] or b""
            if is_changed and b"read_only" in data and read_document(data).scalar("read_only") == "true":
                raise Refused(f"{path}: it is `read_only`, so Letta would refuse the change. Lift that in Letta.")
            if self._has_indexes and (before is None or before.current != after.current):
                self._keep_index(changes, after, memories)

    def _keep_index(self, changes: Changeset, memory: Memory, memories: Memories) -> None:
        """List a note in its folder's index while it is current, and only then."""
        ref = self.place_for(memory.ref, retired=False)
        folder, slash, name = ref.rpartition("/")
        if f"{name}.md" == INDEX_NAME:
            raise Refused(f"{ref}: Letta needs this index in its folder. Contradict single lines of it.")
        if changes.read(folder + slash + INDEX_NAME) is not None:
            store = Store(changes, folder + slash, [note for note in memories.values() if note.in_stash])
            if memory.current:
                store.relist(memory._replace(ref=ref))
            else:
                store.unlist(ref)
            store.save()

    def _measured(self) -> list[tuple[Limit, Budget]]:
        config = self._config()
        sizes = self._sizes() if config else {}
        limits = [(path, size, _file_limit(config, path)) for path, size in sizes.items()]
        used = [(path, size, limit) for path, size, limit in limits if limit and size > limit]
        if self._has_indexes and (limit := _number(config.get("maxCoreMemoryCharacters"))):
            used.insert(0, ("*.md", sum(size for path, size in sizes.items() if "/" not in path), limit))
        return super()._measured() + [
            (
                Limit(path, limit, "characters", _REFUSES),
                Budget(path, f"{size:,} of {limit:,} characters", size > limit, share=size / limit),
            )
            for path, size, limit in used
        ]

    def _config(self) -> dict[str, Any]:
        with suppress(Unreadable, ValueError, RecursionError):
            if isinstance(config := json.loads(as_text(self.folder.read(_CONFIG))), dict):
                return config
        return _DEFAULT_CONFIG if self._has_indexes else {}

    def _sizes(self) -> dict[str, int]:
        """Return the characters of each file that Letta limits."""
        sizes = {}
        for path, _ in sorted(self.folder.walk("", [])):
            is_memory = (
                not path.startswith("skills/") if self._has_indexes else path.startswith(("system/", "reference/"))
            )
            if is_memory and path.endswith(".md"):
                with suppress(Unreadable):
                    sizes[path] = len((self.folder.read(path) or b"").decode(errors="replace"))
        return sizes

    def record(self, paths: Collection[str]) -> None:
        """Commit at once, so that a change which Letta's hook refuses leaves no dirty tree to stop its agent."""
        try:
            staged = self._stage(paths)
        except Refused:  # git is missing or busy; `publish` tries again, and says so
            return
        self._commit(staged, "So nothing was changed.")

    def publish(self, paths: Collection[str]) -> None:
        """Commit these files. Letta's agent sees only what is committed, and cannot write while anything is not."""
        advice = "Letta sees them once you commit them."
        try:
            staged = self._stage(paths)
        except Refused as error:
            raise Refused(f"{error} {advice}") from None
        self._commit(staged, advice)

    def _stage(self, paths: Collection[str]) -> list[str]:
        """Stage those of these files that have changed, and return them."""
        paths = [path for path in paths if not path.startswith("../")]  # a project's instruction files are not Letta's
        if not paths or not os.path.exists(self.folder.root / ".git"):
            return []
        pending = self._git("status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", "--", *paths)
        if changed := [os.fsdecode(entry[3:]) for entry in pending.split(b"\0") if entry]:
            self._git("add", "--all", "--", *changed)
        return changed

    def _commit(self, staged: list[str], advice: str) -> None:
        try:
            if staged:
                self._git(*_AUTHOR, "commit", "--quiet", "--message", "Review memory", "--", *staged)
        except Refused as error:
            with suppress(Refused):
                self._git("reset", "--quiet", "--", *staged)
            raise Refused(f"Letta did not take the commit. {error} {advice}") from None

    def _git(self, *words: str) -> bytes:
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
            raise Refused(f"git could not run: {cause_of(error)}.") from None
        if done.returncode:
            said = (done.stderr + done.stdout).decode(errors="replace").strip()[-300:]
            raise Refused(f"git refused: {said}")
        return done.stdout


def _file_limit(config: dict[str, Any], path: str) -> int | None:
    """Return the limit of the first pattern that fits the path, or else the common one."""
    overrides = config.get("fileCharacterLimits")
    for override in overrides if isinstance(overrides, list) else ():
        if isinstance(override, dict) and isinstance(glob := override.get("pattern"), str):
            parts = re.findall(r"\*\*/?|.", glob)
            if re.fullmatch("".join(_GLOB_PARTS.get(part) or re.escape(part) for part in parts), path):
                return _number(override.get("maxCharacters"))
    return _number(config.get("maxFileCharacters"))


def _number(value: object) -> int | None:
    return value if isinstance(value, int) else None
