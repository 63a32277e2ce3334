"""The folder that a name under Claude Code's `projects/` stands for."""

import os
import re
from contextlib import suppress
from pathlib import Path

_CUT_AT = 200  # characters. A longer slug is cut there, and a hash is added


def is_slug(name: str) -> bool:
    return bool(re.fullmatch(r"(?:[A-Za-z]-)?-[A-Za-z0-9-]+", name))


def folder_of_slug(slug: str) -> Path | None:
    """Every character but a letter or digit became a dash, so the disk tells which. None unless one folder fits."""
    drive = re.match(r"([A-Za-z])--", slug)
    start, rest = (Path(f"{drive[1]}:/"), slug[3:]) if drive else (Path("/"), slug[1:])
    is_cut = len(slug) > _CUT_AT
    found = _below(start, rest[: _CUT_AT - len(slug)] if is_cut else rest, is_cut)
    return found[0] if len(found) == 1 else None


def _below(folder: Path, rest: str, is_cut: bool) -> list[Path]:
    found = []
    for name in _names(folder, rest):
        spelled = _slug(name)
        if not os.path.isdir(folder / name):
            continue
        if spelled == rest or (is_cut and spelled.startswith(rest) and os.path.exists(folder / name / ".git")):
            found.append(folder / name)
        elif rest.startswith(f"{spelled}-"):
            found += _below(folder / name, rest[len(spelled) + 1 :], is_cut)
    return found


def _names(folder: Path, rest: str) -> list[str]:
    with suppress(OSError):
        return [name for name in os.listdir(folder) if _slug(name[0])[0] == rest[:1]]
    return [first] if (first := rest.partition("-")[0]) else []  # it may be passed through, but not listed


def _slug(name: str) -> str:
    """As JavaScript counts: an emoji is two characters."""
    return re.sub(r"[^A-Za-z0-9]", lambda found: "--" if found[0] > "\uffff" else "-", name)
