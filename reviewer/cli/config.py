"""Settings from the flags, the environment and the one optional config file, in that order."""

import getpass
import os
import re
import shutil
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, get_args
from urllib.parse import urlsplit

from platformdirs import user_config_path, user_data_path

from reviewer.errors import BadSetting, cause_of
from reviewer.memory.encoding import as_text
from reviewer.settings import JudgeChoice, LayoutChoice, Operator, Policy, Settings, StateStore

_CHOICES = {"judge": get_args(JudgeChoice), "layout": get_args(LayoutChoice), "states": get_args(StateStore)}
_TEXTS = ("host", "model", "embeddings", "akm", "theme")
_LEAST = {"context_tokens": 1024, "timeout_seconds": 0.1, "archive_after_days": 1}
_TABLES = ("policy", "keys", "stash")


@dataclass(frozen=True)
class Config:
    settings: Settings
    theme: str = ""
    keys: Mapping[str, str] = field(default_factory=dict)
    path: Path = Path("config.toml")


def load_config(stash: Path, **flags: str | None) -> Config:
    named = os.environ.get("REVIEWER_CONFIG")
    path = Path(named) if named else user_config_path("reviewer", appauthor=False) / "config.toml"
    values = _read(path) if named or path.exists() else {}
    _check(values, path, "")
    for place, table in values.pop("stash", {}).items():
        _check(table, path, f'stash."{place}".')
        if Path(place).expanduser().resolve() == stash.resolve():
            values |= table
    from_environment = {"host": os.environ.get("OLLAMA_HOST"), "embeddings": os.environ.get("REVIEWER_EMBEDDINGS")}
    values |= {key: value for given in (from_environment, flags) for key, value in given.items() if value}
    values.pop("stash", None)
    theme, keys, policy = values.pop("theme", ""), values.pop("keys", {}), values.pop("policy", {})
    values["akm"] = shutil.which(os.path.expanduser(values.get("akm", "akm"))) or ""
    settings = Settings(
        **values,
        policy=Policy(policy.get("default", "newest"), policy.get("for", {}), tuple(policy.get("prefer", ()))),
        probe_folder=str(user_data_path("reviewer", appauthor=False)),
        actor=_user(),
    )
    _check_host(settings.host)
    return Config(replace(settings, embeddings=os.path.expanduser(settings.embeddings)), theme, keys, path)


def _read(path: Path) -> dict[str, Any]:
    import tomllib

    try:
        return tomllib.loads(as_text(path.read_bytes()))
    except (OSError, tomllib.TOMLDecodeError) as error:
        raise BadSetting(f"{path}: {cause_of(error)}. Correct the file, or remove it.") from None


def _check(table: Any, path: Path, prefix: str) -> None:
    def require(holds: object, key: str, expected: str) -> None:
        if not holds:
            raise BadSetting(f"{path}: `{prefix}{key}` must be {expected}.")

    require(isinstance(table, dict), "", "a table")
    for key, value in table.items():
        if key in _CHOICES:
            require(value in _CHOICES[key], key, f"one of {', '.join(_CHOICES[key])}, not {value!r}")
        elif key in _TEXTS:
            require(isinstance(value, str), key, "a quoted text")
        elif key in _LEAST:
            kinds = (int, float) if key == "timeout_seconds" else (int,)
            require(type(value) in kinds and _LEAST[key] <= value < 1e9, key, f"a number of at least {_LEAST[key]}")
        else:
            known = ", ".join(sorted((*_CHOICES, *_TEXTS, *_LEAST, *_TABLES)))
            require(key in _TABLES, key, f"removed or renamed: the keys are {known}")
            require(isinstance(value, dict), key, "a table")
    require(all(isinstance(key, str) and key for key in table.get("keys", {}).values()), "keys", 'action = "key" lines')
    policy = table.get("policy", {})
    require(policy.keys() <= {"default", "for", "prefer"}, "policy", "made of default, for and prefer")
    overrides, prefer = policy.get("for", {}), policy.get("prefer", [])
    require(isinstance(overrides, dict), "policy.for", "a table")
    require(isinstance(prefer, list), "policy.prefer", "a list")
    for operator in (policy.get("default", "newest"), *overrides.values()):
        require(operator in get_args(Operator), "policy", f"one of {', '.join(get_args(Operator))}, not {operator!r}")
    for matcher in (*overrides, *prefer):
        require(re.match(r"(tag|path):.", str(matcher)), "policy", f"matched by tag:NAME or path:GLOB, not {matcher!r}")


def _check_host(host: str) -> None:
    try:
        parts = urlsplit(host if "://" in host else f"http://{host}")
        usable = (
            parts.scheme in ("http", "https")
            and (parts.port or parts.hostname)
            and host.isprintable()
            and " " not in host
        )
    except ValueError:
        usable = False
    if not usable:
        raise BadSetting(f"The Ollama host {host!r} is not an address. Write it as http://127.0.0.1:11434.")


def _user() -> str:
    try:
        return getpass.getuser()
    except (OSError, KeyError):
        return Settings.actor
