"""Settings from the flags, the environment and the one optional config file, in that order."""

import getpass
import os
import shutil
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from platformdirs import user_config_path, user_data_path

from reviewer.errors import BadSetting, cause_of
from reviewer.llm.address import url_of
from reviewer.markdown.encoding import as_text
from reviewer.review import akm_lock_files
from reviewer.settings import AgentSettings, Policy, Settings, require

# The keys that do not go into Settings as they are.
_OWN_KEYS = {"theme": str, "policy": dict, "agents": dict, "keys": dict, "stash": dict}
_SETTING_KEYS = ("akm", "archive_after_days", "context_tokens", "embeddings", "host", "index_lines", "judge",
                 "layout", "model", "project", "states", "timeout_seconds")  # fmt: skip
_AGENT_VARIABLES = ("CLAUDE_CONFIG_DIR", "CLAUDE_CODE_PROJECT_DIR_NAME", "CLAUDE_CODE_DISABLE_AUTO_MEMORY",
                    "CODEX_HOME", "GEMINI_CLI_HOME")  # fmt: skip


@dataclass(frozen=True)
class Config:
    settings: Settings
    theme: str = ""
    keys: Mapping[str, str] = field(default_factory=dict)
    path: Path = Path("config.toml")


def load_config(stash: Path, **flags: str | None) -> Config:
    """Return the configuration for one stash. A flag overrides the environment, and that the config file."""
    named = os.environ.get("REVIEWER_CONFIG")
    path = Path(named) if named else user_config_path("reviewer", appauthor=False) / "config.toml"
    values = _read(path) if named or path.exists() else {}
    _check(values, path, "")
    for place, table in values.pop("stash", {}).items():
        _check(table, path, f'stash."{place}".')
        if Path(place).expanduser().resolve() == stash.resolve():
            values |= table | {"agents": values.get("agents", {}) | table.get("agents", {})}
    from_environment = {"host": os.environ.get("OLLAMA_HOST"), "embeddings": os.environ.get("REVIEWER_EMBEDDINGS")}
    values |= {key: value for given in (from_environment, flags) for key, value in given.items() if value}
    if host := flags.get("host"):
        url_of(host)  # one from elsewhere matters only once a model is needed
    settings = _settings(values)
    settings = replace(
        settings,
        akm=shutil.which(os.path.expanduser(values.get("akm", "akm"))) or "",
        akm_locks=akm_lock_files(stash, os.environ, Path.home()),
        embeddings=os.path.expanduser(settings.embeddings),
        project=os.path.expanduser(settings.project),
        home=os.path.realpath(os.path.expanduser("~")),
        agent_variables={name: os.environ[name] for name in _AGENT_VARIABLES if name in os.environ},
        probe_folder=str(user_data_path("reviewer", appauthor=False)),
        config_file=os.path.abspath(path),
        consent_folder=str(consent_folder()),
        api_key=os.environ.get("OLLAMA_API_KEY", ""),
        actor=_user(),
    )
    return Config(settings, values.get("theme", ""), values.get("keys", {}), path)


def consent_folder() -> Path:
    return user_data_path("reviewer", appauthor=False) / "consents"


def _read(path: Path) -> dict[str, Any]:
    import tomllib

    try:
        return tomllib.loads(as_text(path.read_bytes()))
    except (OSError, tomllib.TOMLDecodeError) as error:
        raise BadSetting(f"{path}: {cause_of(error)}. Correct the file, or remove it.") from None


def _check(table: Any, path: Path, prefix: str) -> None:
    """Raise `BadSetting` if a table has an unknown key or a bad value.

    Each table is checked by itself, so that a fault names its place even if it is for another stash.
    """
    try:
        require(isinstance(table, dict), "", "a table")
        known = ", ".join(sorted((*_SETTING_KEYS, *_OWN_KEYS)))
        for key, value in table.items():
            require(key in _SETTING_KEYS or key in _OWN_KEYS, key, f"removed or renamed: the keys are {known}")
            kind = _OWN_KEYS.get(key, object)
            require(isinstance(value, kind), key, "a table" if kind is dict else "a quoted text")
        keys = table.get("keys", {}).values()
        require(all(isinstance(key, str) and key for key in keys), "keys", 'action = "key" lines')
        _settings(table)
    except BadSetting as error:
        raise BadSetting(f"{path}: {str(error).replace('`', f'`{prefix}', 1)}") from None


def _settings(table: Mapping[str, Any]) -> Settings:
    policy = table.get("policy", {})
    require(policy.keys() <= {"default", "for", "prefer"}, "policy", "made of default, for and prefer")
    return Settings(
        **{key: table[key] for key in _SETTING_KEYS if key in table},
        policy=Policy(policy.get("default", "newest"), policy.get("for", {}), policy.get("prefer", ())),
        agents={name: _agent(name, agent) for name, agent in table.get("agents", {}).items()},
    )


def _agent(name: str, table: Any) -> AgentSettings:
    is_known = isinstance(table, dict) and table.keys() <= {"command", "args", "timeout_seconds"}
    require(is_known, f"agents.{name}", "a table of command, args and timeout_seconds")
    try:
        return AgentSettings(**table)
    except BadSetting as error:
        raise BadSetting(str(error).replace("`", f"`agents.{name}.", 1)) from None


def _user() -> str:
    try:
        return getpass.getuser()
    except (OSError, KeyError):
        return Settings.actor
