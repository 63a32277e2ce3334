"""A project that has instruction files, but no memory folder."""

from reviewer.disk.folder import Folder
from reviewer.hosts.host import Host
from reviewer.hosts.project_stash import PROJECT_STASH


class ProjectHost(Host):
    """The host of such a project. Its stash is a folder of our own, which holds the ledger and no note."""

    name = "project"
    state_folder = f"../{PROJECT_STASH}"

    @classmethod
    def recognises(cls, folder: Folder) -> bool:
        return folder.root.name == PROJECT_STASH

    def ref_of(self, path: str) -> str | None:
        return self.folder.instruction_refs.get(path)
