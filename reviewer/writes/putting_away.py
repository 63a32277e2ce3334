"""Take archived notes out of the reach of an agent that searches its folder, and bring them back.

Such a note moves to `retired/` beside it, and ends in `.markdown`. So it is still a memory here, with its history,
but no `*.md` pattern finds it, and an `.ignore` file keeps ripgrep out of the folder.
"""

import posixpath
import re
from itertools import count

from reviewer.errors import Refused
from reviewer.hosts.host import Host
from reviewer.memory.model import Memory
from reviewer.memory.refs import file_of, ref_of_file
from reviewer.writes.plan import Plan

_ENDING = ".markdown"
_AWAY = re.compile(r"(?P<folder>(?:.*/)?)retired(?:-\d+)?/(?P<name>[^/]+)\.markdown")
_IGNORE_FILE, _IGNORE_RULE = ".ignore", b"*.markdown\n"


def is_in_reach(host: Host, memory: Memory) -> bool:
    """Tell whether a search of the folder could still find this note once it is archived."""
    return not host.hides_retired and not _AWAY.fullmatch(memory.ref)


def add_putting_away(plan: Plan, memory: Memory) -> str:
    """Move a note that the plan has archived and settled, and return its new ref."""
    if memory.kind != "note" or not plan.takes_header(memory):
        raise Refused(f"{memory.ref} stays where it is: only a note that holds its state in its header is put away.")
    folder, name = posixpath.split(memory.ref)
    folders = (posixpath.join(folder, "retired" if number == 1 else f"retired-{number}") for number in count(1))
    places = (f"{folder}/{name}{_ENDING}" for folder in folders)
    place = next(place for place in places if plan.read(plan.host.path_of(place)) is None)
    path = plan.host.path_of(place)
    if plan.host.ref_of(path) != place:
        raise Refused(
            f"{memory.ref} stays where it is: {plan.host.name} has no place for it outside the agent's reach."
        )
    plan.move(memory.ref, place)
    ignore_file = posixpath.join(posixpath.dirname(path), _IGNORE_FILE)
    if plan.read(ignore_file) is None:
        plan.write(ignore_file, _IGNORE_RULE)
    return place


def home_of(plan: Plan, ref: str) -> str:
    """Return the ref that a note had before it was put away. Any other ref is returned as it is."""
    away = None if plan.host.hides_retired else _AWAY.fullmatch(ref)
    return ref_of_file(file_of(away["folder"] + away["name"])) if away else ref


def add_return(plan: Plan, memory: Memory) -> str:
    """Move a note back if it was put away, and return its ref."""
    if (home := home_of(plan, memory.ref)) == memory.ref:
        return home
    if memory.hot or memory.sealed_claims:
        raise Refused(f"{memory.ref} is locked where it lies. Unlock it, restore it, and lock it again.")
    plan.move(memory.ref, home)
    plan.notes.append(f"{memory.ref} is now {home}.")
    return home
