"""All that the core is told from outside. It reads no environment and no config file itself."""

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Literal

JudgeChoice = Literal["auto", "builtin", "ollama"]
Operator = Literal["newest", "evidence", "ask", "rules"]
LayoutChoice = Literal["auto", "akm", "claude-code", "plain"]
StateStore = Literal["header", "ledger"]

DEFAULT_HOST = "http://127.0.0.1:11434"


@dataclass(frozen=True)
class Policy:
    """Who is suggested as the winner of a conflict. A matcher is `tag:NAME` or `path:GLOB`."""

    default: Operator = "newest"
    overrides: Mapping[str, Operator] = field(default_factory=dict)  # by matcher; the first match holds
    prefer: tuple[str, ...] = ()  # for `rules`: the first matcher that fits one side alone picks it


@dataclass(frozen=True)
class Settings:
    judge: JudgeChoice = "auto"
    host: str = DEFAULT_HOST
    model: str = ""  # empty: the best that is installed
    context_tokens: int = 4096
    timeout_seconds: float = 600.0
    embeddings: str = "builtin"  # or `lexical`, `ollama:NAME`, or a model's folder
    policy: Policy = field(default_factory=Policy)
    layout: LayoutChoice = "auto"
    states: StateStore = "header"
    archive_after_days: int = 30
    akm: str = ""  # path of the akm program; empty: never run it
    probe_folder: str = ""  # where `doctor` keeps each model's result; empty: with the stash's state
    actor: str = "a person"
    clock: Callable[[], float] = time.time
