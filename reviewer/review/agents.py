"""The person's own coding agents: which can read, the consent to each, and installing our tools for them."""

from pathlib import Path
from typing import TYPE_CHECKING

from reviewer.agents.consent import Consent, Consents
from reviewer.agents.install import AGENTS as INSTALLABLE_AGENTS
from reviewer.agents.install import Installer
from reviewer.review.open_stash import Part

if TYPE_CHECKING:  # no other command should pay for loading these
    from reviewer.agents.relay import RelayClient
    from reviewer.agents.roster import AgentStatus, Roster

__all__ = ["INSTALLABLE_AGENTS", "AgentStatus", "Agents", "Consent", "Consents", "Installer", "RelayClient"]


class Agents(Part):
    """Lists the coding agents that can read, and keeps the person's consent to each.

    None of these methods starts an agent. `review.audit.reader(agent=name)` and `review.audit.run` do.
    """

    def available(self) -> list["AgentStatus"]:
        """Return the built-in and the configured agents, each with its program or the reason that it cannot start."""
        return self._roster().statuses()

    def question(self, name: str) -> str | None:
        """Return what to ask the person before this agent reads this project, or None if they have agreed already."""
        return self._roster().question(name)

    def consent(self, name: str) -> None:
        """Keep the person's yes to `question`. Call it only on their answer."""
        self._roster().keep_consent(name)

    def _roster(self) -> "Roster":
        from reviewer.agents.roster import Roster

        return Roster(self._stash)


def connect_to_audit(ticket: Path) -> "RelayClient":
    """Return a client of the running audit that wrote this ticket file."""
    from reviewer.agents.relay import RelayClient

    return RelayClient(ticket)
