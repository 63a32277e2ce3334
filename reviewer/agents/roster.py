"""Which agents can read a stash, and whether the person has agreed to each."""

import os
import shlex
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from reviewer.agents.agent import Agent
from reviewer.agents.claude import Claude
from reviewer.agents.codex import Codex
from reviewer.agents.command import Command
from reviewer.agents.consent import Consent, Consents
from reviewer.errors import BadSetting, ModelUnavailable, NeedsConfirmation, Refused, ReviewerError
from reviewer.project.git import repository_of
from reviewer.project.locate import project_of
from reviewer.settings import AgentSettings
from reviewer.stash.stash import Stash

_BUILT_IN: dict[str, type[Agent]] = {"claude": Claude, "codex": Codex}


class AgentStatus(NamedTuple):
    name: str
    program: str = ""  # its full path
    consented: bool = False  # for this project
    problem: str = ""  # why it cannot be started


class Roster:
    """The built-in agents, and those of the config file. It starts none of them."""

    def __init__(self, stash: Stash) -> None:
        self._settings = settings = stash.settings
        self._subject = stash.project or stash.folder.root
        # The project is also found anew, since the config file that is in question can name another.
        places = [folder for folder in (stash.folder.root, stash.project, project_of(stash.folder.root)) if folder]
        self._untrusted = [*places, *filter(None, map(repository_of, places))]
        kept_in = Path(settings.consent_folder) if settings.consent_folder else None
        self._consents = Consents(kept_in) if kept_in and not self._untrusted_holder(kept_in) else None

    def statuses(self) -> list[AgentStatus]:
        return [self._status(name) for name in self._names()]

    def agent(self, name: str) -> Agent:
        if name not in self._names():
            raise BadSetting(
                f"There is no agent {name!r}. Choose from {', '.join(self._names())}, "
                f"or give its command under [agents.{name}] in the config file."
            )
        configured, config_file = self._settings.agents.get(name), self._settings.config_file
        if configured and config_file and (folder := self._untrusted_holder(Path(config_file))):
            raise BadSetting(
                f"{config_file}: it lies inside {folder}, so it may not set up an agent. "
                f"Move [agents.{name}] to a config file of your own, outside the project and the stash."
            )
        if name not in _BUILT_IN and configured and not configured.command:
            raise BadSetting(f"`agents.{name}` needs a `command`: the words that start it.")
        return _BUILT_IN.get(name, Command)(name, configured or AgentSettings())

    def program(self, name: str) -> str:
        """Return the full path of the agent's program. The current folder, often the project, is never searched."""
        agent = self.agent(name)
        word = os.path.expanduser(agent.command[0])
        if os.path.dirname(word) and not os.path.isabs(word):
            raise BadSetting(
                f"`agents.{name}.command` must start with a program's name or its full path, not {word!r}."
            )
        places = (os.path.join(folder, word) for folder in os.get_exec_path() if os.path.isabs(folder))
        program = shutil.which(word) if os.path.isabs(word) else next(filter(None, map(shutil.which, places)), None)
        if not program:
            raise ModelUnavailable(f"`{word}` is not installed, or not on the PATH. {agent.how_to_install}")
        return program

    def question(self, name: str) -> str | None:
        """Return what to ask the person before this agent is started, or None if they have agreed already."""
        agent = self.agent(name)
        self.program(name)  # a missing program is told before anything is asked
        if self._consents is not None and self._consent_to(agent) in self._consents:
            return None
        return (
            f"`{shlex.join(agent.words)}` will read the notes and the code of {self._subject}, on your account with "
            f"it. They go to {agent.provider}. {agent.limits} Allow that for this project?"
        )

    def keep_consent(self, name: str) -> None:
        if self._consents is not None:
            self._consents.give(self._consent_to(self.agent(name)))

    def require_consent(self, name: str, confirm: Callable[[str], bool] | None) -> None:
        """Ask the person if they have not agreed yet, and raise unless they do."""
        if question := self.question(name):
            if confirm is None:
                raise NeedsConfirmation(question)
            if not confirm(question):
                raise Refused(f"{name} was not started, and nothing was sent.")
            self.keep_consent(name)

    def _untrusted_holder(self, path: Path) -> Path | None:
        """Return the project or stash that holds a path, or what it links to. Such a file may have come with a clone.

        A home folder stays the person's own, even where it is a repository or lies in one.
        """
        home = Path(self._settings.home) if self._settings.home else None
        for place in (path.parent.resolve() / path.name, path.resolve()):
            for folder in map(Path.resolve, self._untrusted):
                is_at_home = home and home.is_relative_to(folder) and place.is_relative_to(home)
                if place.is_relative_to(folder) and not is_at_home:
                    return folder
        return None

    def _names(self) -> list[str]:
        return list(dict.fromkeys((*_BUILT_IN, *self._settings.agents)))

    def _consent_to(self, agent: Agent) -> Consent:
        return Consent(agent.name, agent.words, str(self._subject))

    def _status(self, name: str) -> AgentStatus:
        try:
            return AgentStatus(name, self.program(name), self.question(name) is None)
        except ReviewerError as error:
            return AgentStatus(name, problem=str(error))
