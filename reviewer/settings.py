"""All that the core is told from outside. It reads no environment and no config file itself."""

import re
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, get_args

from reviewer.errors import BadSetting

JudgeChoice = Literal["auto", "builtin", "ollama"]
Operator = Literal["newest", "evidence", "ask", "rules"]
LayoutChoice = Literal[
    "auto", "akm", "claude-code", "cline", "codex", "gemini", "hermes", "letta", "openclaw", "serena", "plain"
]
StateStore = Literal["auto", "header", "ledger"]

DEFAULT_HOST = "http://127.0.0.1:11434"


@dataclass(frozen=True)
class Policy:
    """How the winner of a conflict is suggested. A matcher is `tag:NAME` or `path:GLOB`."""

    default: Operator = "newest"
    overrides: Mapping[str, Operator] = field(default_factory=dict)  # by matcher; the first match holds
    prefer: tuple[str, ...] = ()  # for `rules`: the first matcher that fits one side alone picks it

    def __post_init__(self) -> None:
        require(isinstance(self.overrides, Mapping), "policy.for", "a table")
        require(isinstance(self.prefer, list | tuple), "policy.prefer", "a list")
        for operator in (self.default, *self.overrides.values()):
            _require_choice("policy", operator, get_args(Operator))
        for matcher in (*self.overrides, *self.prefer):
            well_formed = re.match(r"(tag|path):.", str(matcher))
            require(well_formed, "policy", f"matched by tag:NAME or path:GLOB, not {matcher!r}")


@dataclass(frozen=True)
class AgentSettings:
    """How to start one coding agent as a reader. `claude` and `codex` need none of it."""

    command: Sequence[str] = ()  # the words that start it; no shell reads them
    args: Sequence[str] = ()  # further flags, such as its model
    timeout_seconds: float = 600.0  # how long it may stay silent

    def __post_init__(self) -> None:
        for key, words in (("command", self.command), ("args", self.args)):
            is_words = isinstance(words, list | tuple) and all(isinstance(word, str) for word in words)
            require(is_words and "\0" not in "".join(words), key, 'a list of words, as in ["one", "two"]')
        _require_number("timeout_seconds", self.timeout_seconds, 0.1)


@dataclass(frozen=True)
class Settings:
    """The settings of one open stash. A value that cannot be used raises `BadSetting`."""

    judge: JudgeChoice = "auto"
    host: str = DEFAULT_HOST
    api_key: str = field(default="", repr=False)  # for a server behind a proxy that wants one
    model: str = ""  # empty: the best that is installed
    context_tokens: int = 4096
    timeout_seconds: float = 600.0
    embeddings: str = "builtin"  # or `lexical`, `ollama:NAME`, or a model's folder
    policy: Policy = field(default_factory=Policy)
    layout: LayoutChoice = "auto"
    states: StateStore = "auto"  # in the header, unless that would harm the file
    archive_after_days: int = 30
    index_lines: int = 0  # a limit of one's own on an index, below the host's; 0: none
    akm: str = ""  # path of the akm program; empty: never run it
    project: str = ""  # the folder that the stash describes; empty: find it
    home: str = ""  # the person's, which is never taken for a project
    agent_variables: Mapping[str, str] = field(default_factory=dict)  # those that say where an agent looks
    akm_locks: tuple[str, ...] = ()  # where akm may keep its lock on this stash, outside it
    probe_folder: str = ""  # where `doctor` keeps each model's result; empty: with the stash's state
    agents: Mapping[str, AgentSettings] = field(default_factory=dict)  # by the name that `audit --agent` takes
    config_file: str = ""  # where these settings were read; one inside the project or the stash may name no agent
    consent_folder: str = ""  # where the person's consent to an agent is kept; empty: ask every time
    actor: str = "a person"
    clock: Callable[[], float] = time.time

    def __post_init__(self) -> None:
        for key, choices in (("judge", JudgeChoice), ("layout", LayoutChoice), ("states", StateStore)):
            _require_choice(key, getattr(self, key), get_args(choices))
        for key in ("host", "model", "embeddings", "akm", "actor", "project"):
            require(isinstance(getattr(self, key), str), key, "a quoted text")
        for key, least in (("context_tokens", 1024), ("timeout_seconds", 0.1), ("archive_after_days", 1)):
            _require_number(key, getattr(self, key), least)
        _require_number("index_lines", self.index_lines, 0)


def require(holds: object, key: str, expected: str) -> None:
    """Raise `BadSetting` unless the condition holds. `expected` completes the sentence "`key` must be ..."."""
    if not holds:
        raise BadSetting(f"`{key}` must be {expected}.")


def _require_number(key: str, value: float, least: float) -> None:
    is_number = type(value) in (int, type(least))
    require(is_number and least <= value < 1e9, key, f"a number of at least {least}")


def _require_choice(key: str, value: object, choices: tuple[str, ...]) -> None:
    require(value in choices, key, f"one of {', '.join(choices)}, not {value!r}")
