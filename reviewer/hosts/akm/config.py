"""Where akm keeps things on this machine, by its variables and its `config.json`."""

import hashlib
import json
import os
import re
import sys
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from reviewer.markdown.encoding import as_text

_TEXT_OR_COMMENT = re.compile(r'("(?:[^"\\]|\\.)*+")|//[^\n]*+|/\*.*?\*/', re.S)
_ODD_CONFIG = (LookupError, TypeError, AttributeError)


def find_stash(environment: Mapping[str, str], home: Path) -> Path | None:
    """Return the stash that akm would use, or None if there is no such folder."""
    return next((path for path in _stash_places(environment, home) if os.path.isdir(path)), None)


def lock_files(stash: Path, environment: Mapping[str, str], home: Path) -> tuple[str, ...]:
    """Return the files in which akm may keep this stash's lock, from 0.9.11 on.

    akm names the lock after the stash's path as it was written, so each way to write that path has its own.
    """
    named = Path(os.path.abspath(stash))
    named = named.parent if named.name == "memories" and not os.path.isdir(named / "memories") else named
    real = Path(os.path.realpath(named))
    spellings = [path for path in _stash_places(environment, home) if Path(os.path.realpath(path)) == real]
    absolute = (os.path.normcase(os.path.abspath(path)) for path in (*spellings, named, real))
    keys = dict.fromkeys(hashlib.sha256(os.fsencode(text.replace("\\", "/"))).hexdigest()[:8] for text in absolute)
    states = _state_folders(environment, home)
    return tuple(str(state / "locks" / key / "improve.lock") for state in states for key in keys)


def _stash_places(environment: Mapping[str, str], home: Path) -> list[Path]:
    named = [environment.get("AKM_BUNDLE_DIR"), environment.get("AKM_STASH_DIR"), _configured_stash(environment, home)]
    default = home / "Documents" / "akm" if sys.platform == "win32" else home / "akm"
    return [*(_expanded(place, home) for place in named if place), default]


def _configured_stash(environment: Mapping[str, str], home: Path) -> str | None:
    config = _config(environment, home)
    with suppress(*_ODD_CONFIG):
        if "bundles" not in config:
            return str(Path(config["stashDir"]))
        bundle = config["bundles"][config["defaultBundle"]]
        components = bundle.get("components") or {}
        components = list(components.values() if isinstance(components, dict) else components)
        return str(Path(bundle["path"], components[0].get("root", "") if len(components) == 1 else ""))
    return None


def _state_folders(environment: Mapping[str, str], home: Path) -> list[Path]:
    """Return every folder in which some version of akm would keep its state."""
    found = [Path(named)] if (named := environment.get("AKM_STATE_DIR")) else []
    with suppress(*_ODD_CONFIG):
        configured = _expanded(_config(environment, home)["paths"]["state"], home)
        found.append(_config_file(environment, home).parent / configured)
    if sys.platform == "win32":
        return [*found, Path(environment.get("LOCALAPPDATA") or home / "AppData/Local") / "akm/state"]
    return [*found, Path(environment.get("XDG_STATE_HOME") or home / ".local/state") / "akm"]


def _config(environment: Mapping[str, str], home: Path) -> Any:
    """Return akm's parsed `config.json`, which may hold comments. It is empty if it cannot be read."""
    with suppress(OSError, ValueError, RecursionError):
        text = as_text(_config_file(environment, home).read_bytes())
        return json.loads(_TEXT_OR_COMMENT.sub(lambda found: found[1] or "", text))
    return {}


def _config_file(environment: Mapping[str, str], home: Path) -> Path:
    if named := environment.get("AKM_CONFIG_FILE"):
        return _expanded(named, home)
    base = environment.get("APPDATA" if sys.platform == "win32" else "XDG_CONFIG_HOME")
    return Path(environment.get("AKM_CONFIG_DIR") or Path(base or home / ".config") / "akm") / "config.json"


def _expanded(place: str, home: Path) -> Path:
    return home / place[2:] if place.startswith("~/") else Path(place)
