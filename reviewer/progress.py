"""How long work tells a front end where it stands."""

from collections.abc import Callable

Report = Callable[[str, int, int], None]  # what is going on, how much is done, of how much; no stage: it is over


def silent(stage: str, done: int, total: int) -> None:
    """Ignore progress. This is the report for callers that show none."""
