"""When each line of a committed file was written."""

from collections.abc import Callable
from pathlib import Path

from reviewer.project.git import git


def line_dates(file: Path, warn: Callable[[str], None]) -> dict[str, float]:
    """By the line's text without its indentation, so that it holds for a copy with other edits. Empty without git."""
    printed = git(
        file.parent, "blame", "--line-porcelain", "--no-textconv", "-w", "-M", "HEAD", "--", file.name, warn=warn
    )
    dates: dict[str, float] = {}
    moment = 0.0
    for line in (printed or b"").split(b"\n"):
        if line.startswith(b"author-time "):
            moment = float(line.split()[1])
        elif line.startswith(b"\t") and (text := line.decode("utf-8", "replace").strip()):
            dates[text] = min(moment, dates.get(text, moment))
    return dates
