"""The person's own coding agent as a reader: starting it headless, their consent to that, and installing our tools."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from collections.abc import Callable

    from reviewer.audit.reader import Reader
    from reviewer.stash.stash import Stash


def make_reader(stash: "Stash", name: str, confirm: "Callable[[str], bool] | None" = None) -> "Reader":
    """Return the reader that runs an agent. The first time, `confirm` puts a question to the person."""
    from reviewer.agents.reader import AgentReader
    from reviewer.agents.roster import Roster

    roster = Roster(stash)
    roster.require_consent(name, confirm)
    return AgentReader(roster.agent(name), roster.program(name), stash)
