"""All that the agents of a project are given: its instruction files, and each of its memory folders."""

import os
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from reviewer.disk.folder import Folder
from reviewer.errors import Unreadable
from reviewer.hosts.agents import AGENTS, Surroundings, auto_memory_of, why_unused
from reviewer.hosts.budget import BYTES_PER_TOKEN, Budget, Delivery
from reviewer.hosts.detection import host_for
from reviewer.hosts.discovery import find_project_stashes
from reviewer.hosts.host import Host
from reviewer.loads.instructions import instruction_loads
from reviewer.loads.load import ORDER, Load, read_file
from reviewer.markdown.encoding import as_text
from reviewer.memory.model import Memory
from reviewer.settings import Settings
from reviewer.stash.stash import Stash

_IN_A_SUBFOLDER = re.compile(r"(.+?)/(?:\.(?:claude|cursor)/.+|(?:CLAUDE|AGENTS|GEMINI)[\w.]*\.md)")


def survey(stash: Stash) -> list[Load]:
    """Return a row for each agent and file: by agent, and what is loaded first before the rest."""
    return _survey(stash, only_start=False)


def loaded_at_start(stash: Stash) -> set[str]:
    """Return the refs that some agent is given at every start."""
    host, instructions = _as_loaded(stash.host, stash), instructions_of(stash)
    own = [memory for memory in list(stash.memories.values()) if memory.in_stash and host.is_loaded_at_start(memory)]
    stores = {memory.store for memory in own}
    unused = {store for store in stores if _if_unused(stash, host, store, instructions)}
    return {
        *(memory.ref for memory in own if memory.store not in unused),
        *(load.ref for load in instructions if load.ref and load.when == "start"),
    }


def start_tokens(stash: Stash) -> dict[str, int]:
    """Return what every start costs each agent."""
    totals = Counter[str]()
    for load in _survey(stash, only_start=True):
        totals[load.agent] += load.tokens
    return dict(totals)


def surroundings_of(stash: Stash) -> Surroundings | None:
    """Return where the stash's agents are started, or None if it has no project."""
    settings, project = stash.settings, stash.project
    if project is None or str(project) == settings.home:
        return None
    return Surroundings(project, settings.agent_variables, Path(settings.home or project))


def instructions_of(stash: Stash) -> list[Load]:
    """Return the instruction files of each agent that the project is set up for."""
    if (around := surroundings_of(stash)) is None:
        return []
    host = stash.host
    held = [stash.file_of(memory) for memory in list(stash.memories.values()) if memory.kind != "note"]
    paths = (file.relative_to(around.project).as_posix() for file in held if file.is_relative_to(around.project))
    subfolders = {found[1] for path in paths if (found := _IN_A_SUBFOLDER.fullmatch(path))} - {".claude"}
    own_files = {f"{name}.md" for name in host.main_files} if host.folder.root == around.project else set()
    loads = []
    for agent in AGENTS:
        signs = (around.project / sign for sign in agent.signs if sign not in own_files)
        if agent.name == host.agent or any(map(os.path.lexists, signs)):
            loads += instruction_loads(agent, around, subfolders, with_home=bool(stash.settings.home))
    return [_located(load, stash) for load in loads]


def shown_path(file: Path, stash: Stash) -> str:
    """Return a file's path from the project (without one, from the stash), else from the home, else in full."""
    top = around.project if (around := surroundings_of(stash)) else stash.folder.root
    if file.is_relative_to(top):
        return file.relative_to(top).as_posix()
    if stash.settings.home and file.is_relative_to(stash.settings.home):
        return f"~/{file.relative_to(stash.settings.home).as_posix()}"
    return str(file)


def _survey(stash: Stash, only_start: bool) -> list[Load]:
    instructions = instructions_of(stash)
    own = {ref: memory for ref, memory in list(stash.memories.items()) if memory.in_stash}
    stores = [(_as_loaded(stash.host, stash), own), *_other_stores(stash, only_start)]
    rows = {(load.agent, Path(os.path.realpath(load.file))): load for load in instructions}
    instruction_files = {file for _, file in rows}
    for host, memories in stores:
        for load in _of_store(stash, host, memories, instructions, only_start):
            known = rows.get((load.agent, load.file))
            if load.agent == Host.agent and load.file in instruction_files:
                continue  # a folder of no known host, such as the project itself
            if known is None or ORDER.index(load.when) < ORDER.index(known.when):
                rows[load.agent, load.file] = load
    loads = [load for load in rows.values() if load.when == "start" or not only_start]
    programs = list(dict.fromkeys(load.agent.partition(":")[0] for load in loads))
    return sorted(loads, key=lambda load: (programs.index(load.agent.partition(":")[0]), load.agent, _rank(load)))


def _rank(load: Load) -> tuple[int, int]:
    """Return a sort key: the start files in the order in which they are sent, and then the others, largest first."""
    return ORDER.index(load.when), 0 if load.when == "start" else -load.tokens


def _of_store(
    stash: Stash, host: Host, memories: Mapping[str, Memory], instructions: list[Load], only_start: bool
) -> Iterator[Load]:
    """Yield a row for each note of one memory folder."""
    if only_start:
        memories = {ref: memory for ref, memory in memories.items() if host.is_loaded_at_start(memory)}
    deliveries, budgets = host.deliveries(memories), host.budgets()
    stores = {memory.store for memory in memories.values()}
    unused = {store: _if_unused(stash, host, store, instructions) for store in stores}
    for ref, memory in sorted(memories.items()):
        file = host.folder.root / host.path_of(ref)
        delivery, budget = deliveries[ref], _budget_of(host, memory, budgets)
        if (instead := unused[memory.store]) and (instead.when == "never" or delivery.when == "start"):
            delivery, budget = instead, None
        with suppress(OSError):
            size = file.stat().st_size
            tokens = budget.tokens if budget and budget.tokens is not None else -(-size // BYTES_PER_TOKEN)
            own_ref = ref if host.folder is stash.folder else ""
            yield Load(host.agent_of(memory), file, *delivery, size, tokens, budget, shown_path(file, stash), own_ref)


def _budget_of(host: Host, memory: Memory, budgets: list[Budget]) -> Budget | None:
    """Return the limit on this file alone, or else one that all start files share."""
    path = host.path_of(memory.ref).removeprefix(f"{host.memory_folder}/")
    own = next((budget for budget in budgets if budget.path == path), None)
    shared = next((budget for budget in budgets if "*" in budget.path), None)
    return own or (shared if shared and host.is_loaded_at_start(memory) else None)


def _if_unused(stash: Stash, host: Host, store: str, instructions: list[Load]) -> Delivery | None:
    """Return how a Claude Code store reaches its agent, if the program does not load it by itself."""
    around, folder = surroundings_of(stash), host.folder.root / store
    if host.name != "claude-code" or around is None or not stash.settings.home:
        return None
    if not (why := why_unused(folder, *around)):
        return None
    path = shown_path(folder, stash)
    for load in (load for load in instructions if (load.agent, load.when) == (host.agent, "start")):
        if load.file.is_relative_to(folder) or path in as_text(read_file(load.file)):
            return Delivery("on demand", f"{load.path} points to its folder. {why}")
    return Delivery("never", why)


def _as_loaded(host: Host, stash: Stash) -> Host:
    """Return the host that really loads a folder.

    Claude Code loads the folder that its settings name, even if nothing in it looks like Claude Code's.
    """
    around = surroundings_of(stash) if host.name == Host.name and stash.settings.home else None
    if around and str(host.folder.root) in map(os.path.realpath, auto_memory_of(*around)):
        return host_for(host.folder, Settings(layout="claude-code"))
    return host


def _other_stores(stash: Stash, only_start: bool) -> Iterator[tuple[Host, dict[str, Memory]]]:
    """Yield the project's memory folders that are not open, without writing a ledger into them."""
    around, own = surroundings_of(stash), stash.folder.root
    if around is None or not stash.settings.home:
        return
    for found in find_project_stashes(around.environment, around.home, around.project):
        root = Path(os.path.realpath(found))
        if root == own:
            continue
        host, memories = _as_loaded(host_for(Folder(root), Settings()), stash), {}
        for path, _ in host.folder.walk(host.memory_folder, []):
            is_wanted = not (only_start and host.name == "claude-code") or path.endswith("MEMORY.md")
            if is_wanted and (ref := host.ref_of(path)):
                with suppress(Unreadable):
                    memories[ref] = host.summarise(ref, host.folder.read(path) or b"")
        yield host, memories


def _located(load: Load, stash: Stash) -> Load:
    """Add a file's path, and its ref if the stash holds it."""
    real = os.path.realpath(load.file)
    with suppress(ValueError):  # on another drive
        ref = stash.host.ref_of(os.path.relpath(real, stash.folder.root).replace(os.sep, "/"))
        load = load._replace(ref=ref if ref and ref in stash.memories else "")
    return load._replace(path=shown_path(load.file, stash))
