"""Scripts that a runner starts by name, and the files that list them."""

import json
import re
from contextlib import suppress
from typing import NamedTuple


class _Runner(NamedTuple):
    programs: str  # how it is started, up to the script's name
    files: str
    entry: str = ""  # how a file lists a script; empty for JSON


_RUNNERS = {
    "npm": _Runner(r"npm|pnpm|yarn|bun", r"package\.json"),
    "composer": _Runner(r"composer", r"composer\.json"),
    "deno": _Runner(r"deno task", r"deno\.json"),
    "make": _Runner(r"g?make", r"(?:GNUm|[Mm])akefile(?:\..+)?|.+\.mk", r"^([\w./% -]+?) *::?(?![:=])"),
    "just": _Runner(r"just", r"\.?[Jj]ustfile|.+\.just", r"^(?:@|alias )?([\w-]+)[^:\n]*:"),
    "task": _Runner(r"task", r"[Tt]askfile.*\.ya?ml", r"^ {2,4}([\w:-]+):(?:\s|$)"),
    "rake": _Runner(r"rake", r"Rakefile|.+\.rake", r"^\s*task[ (]+[:'\"]?(\w+)"),
    "poe": _Runner(
        r"poe", r"pyproject\.toml|poe_tasks\.toml", r"^(?:\[tool\.poe\.tasks\.)?\"?([\w-]+)\"?(?: *=|[.\]])"
    ),
}
_OPTION = r"(?:(?:--filter|-F|--prefix|--workspace|--cwd|--dir|-C|-f) \S+|-[\w=./@-]+)"
COMMAND = re.compile(
    rf"(?<![\w./-])(?P<program>{'|'.join(runner.programs for runner in _RUNNERS.values())})"
    rf"(?: {_OPTION})*+(?: run(?:-script)?(?= ))?(?: {_OPTION})*+ (?P<name>\w(?:[\w:.-]*\w)?+)(?![:=/*{{<-])"
)
_FILE = re.compile("|".join(f"(?P<{name}>{runner.files})" for name, runner in _RUNNERS.items()))


def runner_of(program: str) -> str:
    return next(name for name, runner in _RUNNERS.items() if re.fullmatch(runner.programs, program))


def script_key(runner: str, name: str) -> str:
    """Return the key that a script is looked up by. Its space keeps it apart from any symbol."""
    return f"{runner} {name}"


def lists_scripts(path: str) -> bool:
    return bool(_FILE.fullmatch(path.rpartition("/")[2]))


def scripts_in(path: str, data: bytes) -> set[str]:
    """Return the keys of the scripts that a file lists."""
    known = _FILE.fullmatch(path.rpartition("/")[2])
    if known is None or known.lastgroup is None:
        return set()
    text, entry = data.decode("utf-8-sig", "replace"), _RUNNERS[known.lastgroup].entry
    names = " ".join(re.findall(entry, text, re.M)).split() if entry else _listed_in_json(text)
    return {script_key(known.lastgroup, name) for name in names}


def _listed_in_json(text: str) -> list[str]:
    with suppress(ValueError, AttributeError, TypeError, RecursionError):
        manifest = json.loads(text)
        return list(manifest.get("scripts") or manifest.get("tasks") or ())
    return re.findall(r'"([^"\n]+)"\s*:', text)  # half edited: any key may be a script
