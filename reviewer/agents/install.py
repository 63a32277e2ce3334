"""Installing our MCP server or our skill for a coding agent, and removing it again."""

import json
import os
import re
import shlex
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from reviewer.agents.agent import SERVER_NAME
from reviewer.disk import files
from reviewer.disk.changeset import naming
from reviewer.disk.folder import Folder
from reviewer.errors import Refused
from reviewer.hosts.discovery import project_around
from reviewer.markdown.diff import FileChange
from reviewer.markdown.encoding import as_text, decode, newline_of, with_newline
from reviewer.markdown.other_headers import with_json_text

SKILL_NAME = "audit-memory"

_SKILL_MARK = "<!-- Written by `reviewer skill install`, which replaces this file. -->"
_SKILL_COMMANDS = ("audit --prompt", "audit --next *", "claims *", "submit *")  # none of them changes a memory
_NOTHING_WRITTEN = "Nothing was written."
# The blank line before it, its header, and the lines up to the next blank line, comment or header.
_OUR_TOML_TABLE = r"(?m)^(?:\r?\n)?\[mcp_servers\.reviewer(?:\.\S+)?\].*\n(?:[ \t]*[^\s#\[].*\n?)*"


class Places(NamedTuple):
    """Where one agent looks for servers and skills. Paths start at the home folder or at the project's root."""

    title: str
    user_servers: str
    project_servers: str
    servers_key: str = "mcpServers"
    skills: str = ".agents/skills"
    variable: str = ""  # moves the folder `moved` out of the home folder
    moved: str = ""


AGENTS = {
    "claude": Places(
        "Claude Code",
        ".claude.json",
        ".mcp.json",
        skills=".claude/skills",
        variable="CLAUDE_CONFIG_DIR",
        moved=".claude/",
    ),
    "codex": Places(
        "Codex", ".codex/config.toml", ".codex/config.toml", "mcp_servers", variable="CODEX_HOME", moved=".codex/"
    ),
    "cursor": Places("Cursor", ".cursor/mcp.json", ".cursor/mcp.json"),
    "gemini": Places("Gemini CLI", ".gemini/settings.json", ".gemini/settings.json"),
    "opencode": Places(
        "OpenCode",
        ".config/opencode/opencode.json",
        "opencode.json",
        "mcp",
        variable="XDG_CONFIG_HOME",
        moved=".config/",
    ),
}


class Installer:
    """Works out the change to one agent's files, so that it can be shown, and then writes it.

    `program` is how to start `reviewer`, and None stands for removal. Every byte that is not ours stays as it is.
    """

    def __init__(self, agent: str, scope: str, environment: Mapping[str, str], home: Path, here: Path) -> None:
        self._agent, self._places, self._scope = agent, AGENTS[agent], scope
        self._home, self._moved_to = home, environment.get(self._places.variable)
        self._project = project_around(here, home)
        self.title = self._places.title

    def server_change(self, program: Sequence[str] | None, options: Sequence[str] = ()) -> FileChange:
        places = self._places
        path = self._locate(places.user_servers if self._scope == "user" else places.project_servers)
        before = _read(path)
        with naming(str(path)):
            text, encoding = decode(before or b"")
        entry = None if program is None else self._server_entry([*program, "mcp", *options])
        edit = _with_toml_server if path.suffix == ".toml" else _with_json_server
        try:
            edited = edit(text, places.servers_key, entry)
        except (ValueError, RecursionError) as error:
            by_hand = f"add {json.dumps({SERVER_NAME: entry})} to" if entry else f'take "{SERVER_NAME}" out of'
            raise Refused(
                f"{path}: {error}. {_NOTHING_WRITTEN} Correct the file, or {by_hand} `{places.servers_key}` by hand."
            ) from None
        if edited == text:
            return FileChange(str(path), before, before)
        is_left_empty = edited.strip() in ("", "{}") and not path.is_symlink()
        return FileChange(str(path), before, None if is_left_empty else encoding.encode(edited))

    def skill_change(self, program: Sequence[str] | None, options: Sequence[str] = ()) -> FileChange:
        path = self._locate(self._places.skills) / SKILL_NAME / "SKILL.md"
        before = _read(path)
        if before is not None and _SKILL_MARK not in as_text(before):
            raise Refused(
                f"{path}: this skill was not written by reviewer. {_NOTHING_WRITTEN} Rename its folder first."
            )
        return FileChange(
            str(path), before, None if program is None else _skill_text(self._agent, program, options).encode()
        )

    def spell(self, stash: Path) -> str:
        """Return a stash's path for the agent's file. A project's file is shared, so it gets one from the root."""
        stash, project = stash.resolve(), self._project.resolve()
        is_shared = self._scope == "project" and stash.is_relative_to(project)
        return (stash.relative_to(project) if is_shared else stash).as_posix()

    def write(self, change: FileChange) -> None:
        """Replace the file in one step. It is refused if the file has changed since the change was worked out."""
        real = Path(os.path.realpath(change.path))
        folder, change = Folder(real.parent), change._replace(path=real.name)
        files.tidy(folder, [real.name])
        try:
            files.stage(folder, change, None)
            files.swap(folder, change)
        finally:
            files.tidy(folder, [real.name])
        if change.after is None and real.parent.name == SKILL_NAME:
            with suppress(OSError):  # the person keeps other files in it
                real.parent.rmdir()

    def _locate(self, path: str) -> Path:
        if self._scope == "project":
            if not Path(os.path.realpath(self._project / path)).is_relative_to(self._project.resolve()):
                raise Refused(
                    f"{self._project / path}: a symlink leads it out of the project. {_NOTHING_WRITTEN} "
                    "Put the real file there, or install with --scope user."
                )
            return self._project / path
        if self._moved_to and (path.startswith(self._places.moved) or path == ".claude.json"):
            return Path(self._moved_to) / path.removeprefix(self._places.moved)
        return self._home / path

    def _server_entry(self, command: list[str]) -> dict[str, Any]:
        if self._agent == "opencode":
            return {"type": "local", "command": command}
        return {"command": command[0], "args": command[1:]}


def _skill_text(agent: str, program: Sequence[str], options: Sequence[str]) -> str:
    """Return SKILL.md. It has the agent print the prompt, so that an installed skill never holds an old one."""
    from reviewer.audit.work import BATCH_CHARS

    template = Path(__file__).with_name("skill.md").read_text(encoding="utf-8")
    reviewer = shlex.join(program)
    permitted = ", ".join(f"Bash({reviewer} {words})" for words in _SKILL_COMMANDS)
    return template.format(
        name=SKILL_NAME,
        allowed_tools=json.dumps(permitted, ensure_ascii=False),
        mark=_SKILL_MARK,
        reviewer=reviewer,
        agent=agent,
        max_chars=BATCH_CHARS,
        options="".join(f" {shlex.quote(option)}" for option in options),
    )


def _read(path: Path) -> bytes | None:
    real = Path(os.path.realpath(path))  # people link these files from their dotfiles
    with naming(str(path)):
        return Folder(real.parent).read(real.name)


def _merged(existing: object, entry: dict[str, Any] | None) -> dict[str, Any] | None:
    """Return our entry as it should be. Keys that the person added to it, such as `env`, are kept."""
    if existing is None:
        return entry
    words = [existing.get("command"), existing.get("args")] if isinstance(existing, dict) else []
    if not isinstance(existing, dict) or not re.search(r'reviewer(\.exe)?"(, \[|, )"mcp"', json.dumps(words), re.I):
        raise ValueError(f'another server has the name "{SERVER_NAME}"')
    return entry and existing | entry


def _with_json_server(text: str, key: str, entry: dict[str, Any] | None) -> str:
    try:
        settings = json.loads(text.strip() or "{}")
    except json.JSONDecodeError as error:
        raise ValueError(f"it is not plain JSON ({error})") from None
    servers = settings.get(key, {}) if isinstance(settings, dict) else None
    if not isinstance(servers, dict):
        raise ValueError(f"it does not hold `{key}` as an object")
    existing = servers.get(SERVER_NAME)
    wanted = _merged(existing, entry)
    if wanted == existing:
        return text

    text = text if text.strip() else "{}\n"
    start, end = text.index("{"), text.rindex("}") + 1
    newline, indented = newline_of(text), re.search(r'[\r\n]([ \t]+)"', text)
    indent = indented[1] if indented else None if settings else "  "

    def spell(value: object, depth: int) -> str:
        return json.dumps(value, indent=indent, ensure_ascii=False).replace("\n", newline + (indent or "") * depth)

    if not settings:
        source = spell({key: {SERVER_NAME: wanted}}, 0)
    elif servers.keys() <= {SERVER_NAME}:
        source = with_json_text(text[start:end], key, spell({SERVER_NAME: wanted}, 1) if wanted else None)
    else:
        others = with_json_text(_value_text(text[start:end], key), SERVER_NAME, spell(wanted, 2) if wanted else None)
        source = with_json_text(text[start:end], key, others)
    return text[:start] + (source if json.loads(source) else "{}") + text[end:]


def _value_text(source: str, key: str) -> str:
    """Return the value of one key of a JSON object, as it is spelled there."""
    before, _, after = with_json_text(source, key, "\0").partition("\0")  # valid JSON holds no raw NUL
    return source[len(before) : len(source) - len(after)]


def _with_toml_server(text: str, key: str, entry: dict[str, Any] | None) -> str:
    import tomllib

    import tomlkit

    try:
        servers = tomllib.loads(text).get(key, {})
    except tomllib.TOMLDecodeError as error:
        raise ValueError(f"it is not valid TOML ({error})") from None
    if not isinstance(servers, dict):
        raise ValueError(f"it does not hold `{key}` as a table")
    existing = servers.get(SERVER_NAME)
    if _merged(existing, entry) == existing:
        return text

    # Whole tables are added and cut as text: tomlkit would take the comments before the next table along with ours.
    newline = newline_of(text)
    if entry is None:
        edited = re.sub(_OUR_TOML_TABLE, "", text)
    else:
        gap = newline * (bool(text) + (text[-1:] not in "\r\n"))
        edited = text + gap + with_newline(tomlkit.dumps({key: {SERVER_NAME: entry}}), newline)
    others = {name: server for name, server in servers.items() if name != SERVER_NAME}
    expected = tomllib.loads(text) | {key: others | ({SERVER_NAME: entry} if entry else {})}
    with suppress(tomllib.TOMLDecodeError):
        if {key: {}} | tomllib.loads(edited) == expected:
            return edited

    document: Any = tomlkit.parse(text)
    if entry is None:
        del document[key][SERVER_NAME]
    elif existing is None:
        document[key][SERVER_NAME] = entry
    else:
        document[key][SERVER_NAME].update(entry)
    return str(document.as_string())
