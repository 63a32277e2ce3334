"""Find stashes on this machine, the way that each host does."""

import json
import os
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from reviewer.memory.refs import is_markdown


class Candidate(NamedTuple):
    label: str
    path: Path


def find_akm_stash(environment: Mapping[str, str], home: Path) -> Path | None:
    named = [environment.get("AKM_BUNDLE_DIR"), environment.get("AKM_STASH_DIR")]
    default = home / "Documents" / "akm" if sys.platform == "win32" else home / "akm"
    for place in [*named, _configured(_akm_config_folder(environment, home) / "config.json"), str(default)]:
        if place:
            path = home / place[2:] if place.startswith("~/") else Path(place)
            if path.is_dir():
                return path
    return None


def _akm_config_folder(environment: Mapping[str, str], home: Path) -> Path:
    if named := environment.get("AKM_CONFIG_DIR"):
        return Path(named)
    base = environment.get("APPDATA" if sys.platform == "win32" else "XDG_CONFIG_HOME")
    return Path(base or home / ".config") / "akm"


def _configured(config_file: Path) -> str | None:
    try:
        config: Any = json.loads(config_file.read_text(encoding="utf-8-sig"))
        if "bundles" not in config:
            return str(Path(config["stashDir"]))
        bundle = config["bundles"][config["defaultBundle"]]
        components = bundle.get("components") or {}
        components = list(components.values() if isinstance(components, dict) else components)
        return str(Path(bundle["path"], components[0].get("root", "") if len(components) == 1 else ""))
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        return None


def find_candidates(environment: Mapping[str, str], home: Path, here: Path) -> list[Candidate]:
    """Claude Code's project memories and subagent stores, and the current folder if it holds Markdown."""
    claude = Path(environment.get("CLAUDE_CONFIG_DIR") or home / ".claude")
    found = [
        Candidate(f"Claude Code project {folder.parent.name}", folder)
        for folder in sorted(claude.glob("projects/*/memory"))
    ]
    stores = [("your", claude / "agent-memory")]
    for folder in (here, *here.parents):
        stores += [(f"{folder.name}'s", folder / ".claude" / name) for name in ("agent-memory", "agent-memory-local")]
    found += [Candidate(f"Claude Code, {owner} subagents", folder) for owner, folder in stores]
    usable = {c.path: c for c in reversed(found) if _holds_markdown(c.path, "*", "*/*")}
    candidates = list(reversed(usable.values()))
    if (here / "memories").is_dir() or (here != home and _holds_markdown(here, "*")):
        candidates.append(Candidate("This folder", here))
    return candidates


def project_around(here: Path, home: Path) -> Path:
    """The repository that the folder is in, else the folder itself. A home kept in git is no project."""
    return next((each for each in (here, *here.parents) if each != home and os.path.exists(each / ".git")), here)


def _holds_markdown(folder: Path, *patterns: str) -> bool:
    return any(is_markdown(path.name) for pattern in patterns for path in folder.glob(pattern))
