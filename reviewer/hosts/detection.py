"""Which host a folder belongs to."""

import os
from pathlib import Path

from reviewer.disk.folder import Folder
from reviewer.hosts.akm.host import AkmHost
from reviewer.hosts.claude_code.host import ClaudeCodeHost
from reviewer.hosts.host import Host
from reviewer.hosts.others.codex import CodexHost
from reviewer.hosts.others.letta import LettaHost
from reviewer.hosts.others.serena import SerenaHost
from reviewer.hosts.others.small import ClineHost, GeminiHost, HermesHost, OpenClawHost
from reviewer.hosts.project import ProjectHost
from reviewer.hosts.record import record_layout, recorded_layout, state_beside
from reviewer.settings import Settings

_IN_A_HOME: tuple[type[Host], ...] = (SerenaHost, CodexHost, HermesHost)
# The first that recognises a folder has it. akm comes late, since any `memories/` is enough for it.
_HOSTS: tuple[type[Host], ...] = (
    *_IN_A_HOME,
    LettaHost,
    OpenClawHost,
    GeminiHost,
    ClineHost,
    AkmHost,
    ClaudeCodeHost,
    Host,
)
_BY_NAME = {host.name: host for host in _HOSTS}


def root_for(named: Path, settings: Settings) -> Path:
    """Return the root of the stash that a person means by this folder.

    A host's folder and the `memories/` in it are one stash, which must not get a second ledger.
    """
    if settings.layout != "auto":
        return named
    if named.name == "memories" and os.path.isdir(named.parent / ".akm"):
        return named.parent  # or it would be blind to akm's lock
    other = named.parent if named.name == "memories" else named / "memories"
    if has_ledger(named) or not _has_ledger_of(other, Host):
        return named
    outer_holds_more = other == named.parent and not (recorded_layout(_state_of(other)) or ("", ""))[1]
    is_in_a_home = any(host.recognises(Folder(named)) for host in _IN_A_HOME)
    return other if is_in_a_home and not outer_holds_more else named


def host_for(folder: Folder, settings: Settings) -> Host:
    """Return a folder's host: the one that the settings name, the one on record, or the one that recognises it."""
    if ProjectHost.recognises(folder):
        return ProjectHost(folder, settings)
    name, memory_folder = recorded_layout(_state_of(folder.root)) or ("", "")
    chosen = _detected(folder, name) if settings.layout == "auto" else _BY_NAME[settings.layout]
    is_recorded = chosen.name == name and memory_folder in ("", "memories")
    return chosen(folder, settings, memory_folder if is_recorded else None)


def keep_layout(host: Host) -> None:
    """Record the host in the state folder, which must exist, so that the stash always opens the same way.

    Nothing is recorded for akm, whose state folder shows the layout, or for a plain folder, which may yet get an index.
    """
    if host.name not in (Host.name, AkmHost.name, ProjectHost.name):
        record_layout(str(host.folder.root / host.state_folder), host.name, host.memory_folder)


def name_of_host(root: Path) -> str:
    return host_for(Folder(root), Settings()).name


def has_ledger(root: Path) -> bool:
    return _has_ledger_of(root, Host) or _has_ledger_of(root, AkmHost)


def _detected(folder: Folder, recorded: str) -> type[Host]:
    root = folder.root
    is_akm_stash = _has_ledger_of(root, AkmHost) and os.path.isdir(root / "memories")
    if _has_ledger_of(root, Host) and not is_akm_stash:
        return _BY_NAME.get(recorded) or (ClaudeCodeHost if ClaudeCodeHost.recognises(folder) else Host)
    return AkmHost if os.path.isdir(root / ".akm") else next(host for host in _HOSTS if host.recognises(folder))


def _has_ledger_of(root: Path, host: type[Host]) -> bool:
    return os.path.isfile(Path(_state_of(root) if host is Host else root / host.state_folder, "ledger.sqlite"))


def _state_of(root: Path) -> str:
    """Return where every host but akm has its state for this stash."""
    beside = root / state_beside(str(root))
    return str(beside if os.path.isfile(beside / "ledger.sqlite") else root / Host.state_folder)
