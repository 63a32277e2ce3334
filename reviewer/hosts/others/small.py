"""Hermes, OpenClaw, Cline and Gemini CLI."""

import os
import re
from contextlib import suppress
from pathlib import Path

from reviewer.disk.folder import Folder
from reviewer.hosts.budget import Limit
from reviewer.hosts.claude_code.host import ClaudeCodeHost
from reviewer.hosts.others.kinds import InHome, LoadsFiles
from reviewer.memory.model import Memory

_HERMES_FULL = "Hermes refuses the agent's next addition"
_OPENCLAW_CUTS = "OpenClaw leaves out its middle, so the agent is not given all of it"
_OPENCLAW_LIMIT = Limit("", 20_000, "characters", _OPENCLAW_CUTS, ("../openclaw.json", "bootstrapMaxChars"), (0.7, 0.2))
_OPENCLAW_FILES = ("MEMORY", "AGENTS", "SOUL", "TOOLS", "IDENTITY", "USER", "HEARTBEAT", "BOOTSTRAP")
_CLINE_BANK = ("projectbrief", "productContext", "activeContext", "systemPatterns", "techContext", "progress")


class HermesHost(InHome, LoadsFiles):
    name = "hermes"
    agent = "Hermes"
    takes_headers = False
    main_files = ("MEMORY", "USER")
    refs = re.compile(r"(?:retired(?:-\d+)?/)?(?:MEMORY|USER)")
    limits = (
        Limit("MEMORY.md", 2200, "characters", _HERMES_FULL, ("../config.yaml", "memory_char_limit")),
        Limit("USER.md", 1375, "characters", _HERMES_FULL, ("../config.yaml", "user_char_limit")),
    )

    @classmethod
    def has_marks(cls, home: Path | None, memories: Path) -> bool:
        if home and ".hermes" in home.parts[-3:] and (home.name == ".hermes" or home.parent.name == "profiles"):
            return True
        files = [file for name in cls.main_files if os.path.isfile(file := memories / f"{name}.md")]
        if not files or any(file not in files for file in memories.glob("*.md")):
            return False
        with suppress(OSError):
            is_divided = any("§".encode() in file.read_bytes().split() for file in files)
            return is_divided or bool(home and os.path.isfile(home / "config.yaml"))
        return False


class OpenClawHost(LoadsFiles):
    name = "openclaw"
    agent = "OpenClaw"
    topic_folder = "memory"
    main_files = _OPENCLAW_FILES
    limits = tuple(_OPENCLAW_LIMIT._replace(files=f"{name}.md") for name in _OPENCLAW_FILES)

    @classmethod
    def recognises(cls, folder: Folder) -> bool:
        root = folder.root
        has_memory = any(os.path.exists(root / name) for name in ("memory", "MEMORY.md", "IDENTITY.md"))
        is_workspace = root.parent.name.startswith(".openclaw") and root.name.startswith("workspace")
        if is_workspace or (has_memory and os.path.isfile(root / "SOUL.md")):
            return True
        has_start_files = all(os.path.isfile(root / name) for name in ("AGENTS.md", "MEMORY.md"))
        return has_start_files and any(root.glob("memory/20??-??-??.md"))

    def is_loaded_at_start(self, memory: Memory) -> bool:
        return memory.current and memory.ref in self.main_files

    def takes_header(self, memory: Memory) -> bool:
        return memory.kind == "note"


class ClineHost(LoadsFiles):
    name = "cline"
    agent = "Cline"
    takes_headers = False
    main_files = _CLINE_BANK
    retired_ending = ".markdown"

    @classmethod
    def recognises(cls, folder: Folder) -> bool:
        root = folder.root
        in_bank = sum(os.path.isfile(root / f"{name}.md") for name in _CLINE_BANK[:-1])
        is_rules = root.name == ".clinerules" or root.parts[-2:] == ("Cline", "Rules")
        return is_rules or in_bank >= (1 if root.name == "memory-bank" else 2)

    def is_loaded_at_start(self, memory: Memory) -> bool:
        return memory.current


class GeminiHost(ClaudeCodeHost):
    """Gemini CLI. A project's memory has an index like Claude Code's. In `.gemini`, only `GEMINI.md` is memory."""

    name = "gemini"
    agent = "Gemini CLI"
    has_load_limit = False

    @classmethod
    def recognises(cls, folder: Folder) -> bool:
        parts = folder.root.parts
        return parts[-1] == ".gemini" or (parts[-1] == "memory" and parts[-4:-2] == (".gemini", "tmp"))

    def ref_of(self, path: str) -> str | None:
        may_be_memory = self.folder.root.name != ".gemini" or path == "GEMINI.md"
        return super().ref_of(path) if may_be_memory else self.folder.instruction_refs.get(path)
