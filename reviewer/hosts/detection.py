"""Which host a folder belongs to."""

from reviewer.disk.folder import Folder
from reviewer.hosts.akm.host import AkmHost
from reviewer.hosts.claude_code.host import ClaudeCodeHost
from reviewer.hosts.host import Host
from reviewer.settings import Settings

_HOSTS: tuple[type[Host], ...] = (AkmHost, ClaudeCodeHost, Host)


def host_for(folder: Folder, settings: Settings) -> Host:
    if settings.layout == "auto":
        chosen = next(host for host in _HOSTS if host.recognises(folder))
    else:
        chosen = next(host for host in _HOSTS if host.name == settings.layout)
    return chosen(folder, settings)
