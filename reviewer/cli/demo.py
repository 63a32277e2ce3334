"""A throwaway copy of the sample stash, and beside it the tiny project that its notes describe."""

import json
import os
import shutil
import subprocess
import tomllib
from pathlib import Path
from typing import Any

from reviewer.errors import ReviewerError
from reviewer.resources import SAMPLE_STASH
from reviewer.review import Review
from reviewer.review.audit import Receipt

SAMPLE_READER = "the sample audit"


def build_demo(scratch: Path) -> tuple[Path, Path]:
    """Build the sample stash and its project, and return both. Without git, the project has no history."""
    stash, project = scratch / "demo", scratch / "skerry"
    _copy_notes(stash / "memories")
    _build_project(project)
    return stash, project


def write_demo(project: Path) -> None:
    """Write the project into a new folder, with its notes and the sample verdicts, for trying commands."""
    if project.exists():
        raise ReviewerError(f"{project} is there already. Name a new folder.")
    _build_project(project)
    _copy_notes(project / ".claude" / "agent-memory")
    lines = [json.dumps(verdict) + "\n" for verdict in _sample()["verdict"]]
    (project / ".claude" / "sample-verdicts.jsonl").write_text("".join(lines), "utf-8")


def add_sample_audit(review: Review) -> Receipt:
    """Submit the sample's verdicts, under a name that says that no model read anything."""
    return review.audit.submit(_sample()["verdict"], by=SAMPLE_READER)


def _copy_notes(folder: Path) -> None:
    notes = SAMPLE_STASH / "memories"
    for source in notes.glob("**/*.md"):  # file by file, since an install may be read-only
        copy = folder / source.relative_to(notes)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, copy)


def _build_project(project: Path) -> None:
    project.mkdir(parents=True)
    _git(project, "", "init")
    for commit in _sample()["commit"]:
        _change_files(project, commit)
        _git(project, "", "add", "--all")
        _git(project, f"{commit['date']}T10:00:00Z", "commit", "--message", commit["subject"])


def _sample() -> dict[str, Any]:
    return tomllib.loads((SAMPLE_STASH / "project.toml").read_text("utf-8"))


def _change_files(project: Path, commit: dict[str, Any]) -> None:
    for old, new in commit.get("move", {}).items():
        os.renames(project / old, project / new)
    for path in commit.get("delete", []):
        (project / path).unlink()
    for path, text in commit.get("write", {}).items():
        (project / path).parent.mkdir(parents=True, exist_ok=True)
        (project / path).write_text(text, "utf-8")


def _git(project: Path, date: str, *words: str) -> None:
    """Run git with none of the person's own settings, which could sign the commits or run hooks."""
    environment = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    environment |= {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
    for role in ("AUTHOR", "COMMITTER"):
        environment |= {f"GIT_{role}_NAME": "demo", f"GIT_{role}_EMAIL": "", f"GIT_{role}_DATE": date}
    if program := shutil.which("git"):
        subprocess.run([program, *words], cwd=project, env=environment, capture_output=True, stdin=subprocess.DEVNULL)
