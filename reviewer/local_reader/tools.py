"""The tools that a model may call, and those of them that only read: the code, the log and the other notes."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice

from reviewer.audit.reader import Task
from reviewer.audit.status import ClaimStatus
from reviewer.errors import Refused
from reviewer.llm.prompt import clipped
from reviewer.llm.server import Json, well_formed
from reviewer.local_reader.index import ProjectIndex
from reviewer.local_reader.opening import quote_piece
from reviewer.local_reader.quoting import format_commit, format_lines
from reviewer.project.git import git
from reviewer.project.tree import is_code
from reviewer.text.visible import counted

_MOST_LINES = 120  # of one read
_MOST_MATCHES, _MATCHES_PER_FILE, _MOST_PATHS, _MOST_PIECES = 30, 4, 15, 3
_MOST_COMMITS, _BODY_BYTES, _MOST_CLAIMS = 8, 300, 10
_COMMIT_ID = re.compile(r"[0-9a-f]{7,64}")
_CUT = "(Cut here. Ask for less.)"


class BadCall(Exception):
    """A tool call has an unknown name or unusable arguments. The message tells the model what to mend."""


def tool(name: str, description: str, required: Sequence[str], **parameters: Json) -> Json:
    """Return a tool's schema. Keep parameters flat: the `ollama` package drops nested ones."""
    schema = {"type": "object", "properties": parameters, "required": list(required)}
    return {"type": "function", "function": {"name": name, "description": description, "parameters": schema}}


def parameter(kind: str, description: str) -> Json:
    return {"type": kind, "description": description}


_CODE_TOOLS = (
    tool(
        "search_code",
        "Find file paths and lines that contain a text, ignoring case. For a phrase that is not "
        "there, find the best matches for its words.",
        ["query"],
        query=parameter("string", "A name, a file name, or a few words. Not a regular expression."),
        path=parameter("string", "Search only paths that contain this."),
    ),
    tool(
        "read_lines",
        f"Read up to {_MOST_LINES} lines of a file, or list a folder.",
        ["path"],
        path=parameter("string", "From the project's root."),
        line=parameter("integer", "The first line."),
        end=parameter("integer", "The last line."),
    ),
    tool(
        "search_log",
        "Search commit messages. Give a commit id to see that commit, or only a path to see its latest commits.",
        [],
        query=parameter("string", "A few words, or a commit id."),
        path=parameter("string", "Only commits that touched this file or folder."),
    ),
)
_NOTES_TOOL = tool(
    "search_notes", "Search the claims of the other notes.", ["query"], query=parameter("string", "A few words.")
)


class ReadingTools:
    """Answers the calls that only read. Secrets are masked, and no answer is longer than `room` bytes."""

    def __init__(
        self, index: ProjectIndex | None, search_notes: Callable[[str], Iterable[ClaimStatus]], room: int
    ) -> None:
        self.schemas = [*(_CODE_TOOLS if index else ()), _NOTES_TOOL]
        self._index = index
        self._search_notes = search_notes
        self._room = room

    def call(self, name: str, arguments: Json) -> str:
        """Return the tool's answer. Raises `BadCall`."""
        index, query, path = self._index, text_argument(arguments, "query"), text_argument(arguments, "path")
        path = path.removeprefix("./")
        if name == "search_notes":
            answer = format_claims(self._search_notes(_required(query, "query")))
        elif index and name == "search_code":
            answer = _search_code(index, _required(query, "query"), "" if path == "." else path)
        elif index and name == "read_lines":
            line = number_argument(arguments, "line") or 1
            answer = _read_lines(index, _required(path, "path"), line, number_argument(arguments, "end"))
        elif index and name == "search_log":
            answer = _search_log(index, query, path)
        else:
            known = ", ".join(schema["function"]["name"] for schema in self.schemas)
            raise BadCall(f"There is no tool {clipped(name, 40)!r}. The tools are {known} and submit.")
        return _bounded(answer, self._room) or "Nothing found."


def other_notes(task: Task, ref: str, query: str) -> list[ClaimStatus]:
    """Return the claims that best match the query, from all notes but `ref`."""
    return [claim for claim in task.search(query, 3 * _MOST_CLAIMS) if claim.ref != ref][:_MOST_CLAIMS]


def format_claims(claims: Iterable[ClaimStatus]) -> str:
    return "\n".join(f"ref {claim.ref}, line {claim.line}: {clipped(claim.text, 300)}" for claim in claims)


def text_argument(arguments: Json, name: str) -> str:
    value = arguments.get(name)
    if isinstance(value, dict | list) or "\0" in str(value):
        raise BadCall(f"`{name}` must be a text.")
    return "" if value is None else well_formed(str(value)).strip()


def _required(value: str, name: str) -> str:
    if not value:
        raise BadCall(f"`{name}` is missing.")
    return value


def number_argument(arguments: Json, name: str) -> int:
    """Return a line number, or 0 if none is given. Models often quote their numbers."""
    value = text_argument(arguments, name).removesuffix(".0")
    if value and not re.fullmatch("[0-9]{1,9}", value):
        raise BadCall(f"`{name}` must be a line number.")
    return int(value or 0)


def _search_code(index: ProjectIndex, query: str, within: str) -> str:
    files = sorted((path for path in index.files if within in path), key=is_code, reverse=True)
    if not files:
        return f"No path contains {within!r}."
    paths = [path for path in files if query.lower() in path.lower()]
    found = [f"{counted(len(paths), 'path')}: {_listed(paths, _MOST_PATHS)}"] if paths else []
    found += _lines_with(index, files, query.lower())
    if found:
        return "\n".join(found)
    # That a name is absent is the whole answer. Only a phrase has near matches that are worth reading.
    nearest = index.pieces(query, _MOST_PIECES, within) if " " in query else []
    pieces = [quote_piece(index, piece) for piece in nearest]
    return "\n".join((f"No path or line contains {query!r}.{' The nearest by words:' * bool(pieces)}", *pieces))


def _lines_with(index: ProjectIndex, files: Sequence[str], text: str) -> Iterator[str]:
    """Yield the matching lines by file, and then the names of the files for which there is no room."""
    shown, others = 0, []
    for path in files:
        lines = index.lines(path)
        numbers = [number for number, line in enumerate(lines, 1) if text in line.lower()]
        if numbers and shown >= _MOST_MATCHES:
            others.append(path)
        elif numbers:
            most = _MOST_MATCHES if len(files) == 1 else _MATCHES_PER_FILE
            shown += len(numbers[:most])
            yield format_lines(path, lines, numbers[:most])
            if numbers[most:]:
                yield f"(also lines {_listed(list(map(str, numbers[most:])), _MOST_PATHS)})"
    if others:
        yield f"Also in: {_listed(others, _MOST_PATHS)}"


def _read_lines(index: ProjectIndex, path: str, line: int, end: int) -> str:
    folder = "" if path == "." else f"{path.rstrip('/')}/"
    inside = (file.removeprefix(folder).partition("/") for file in index.files if file.startswith(folder))
    if names := list(dict.fromkeys(name + slash for name, slash, _ in inside)):
        return f"The folder holds: {_listed(names, _MOST_LINES)}"
    try:
        lines = index.code.lines(path)
    except Refused as error:
        namesakes = [file for file in index.files if f"/{file}".endswith(f"/{path.rpartition('/')[2]}")]
        return f"{error} Files of that name: {_listed(namesakes, _MOST_PATHS)}" if namesakes else str(error)
    last = min(end if end >= line else len(lines), line + _MOST_LINES - 1, len(lines))
    return f"(The file has {len(lines)} lines.)\n{format_lines(path, lines, range(line, last + 1))}"


def _search_log(index: ProjectIndex, query: str, path: str) -> str:
    if path.startswith("/") or ".." in path.split("/"):
        return "Give a path inside the project, from its root."
    if _COMMIT_ID.fullmatch(query) and (commit := next((c for c in index.log if c.id.startswith(query)), None)):
        changed = git(index.project, "diff-tree", "-r", "--root", "--relative", "--name-status", commit.id) or b""
        files = [" ".join(line.split()) for line in changed.decode(errors="replace").splitlines()[1:]]
        return f"{format_commit(commit, 5 * _BODY_BYTES)}\nFiles: {_listed(files, _MOST_MATCHES)}"
    commits = index.log_of(path) if path else index.log
    allowed = {commit.id for commit in commits}
    matching = [commit for commit in index.commits(query, len(index.log)) if commit.id in allowed] if query else commits
    # A name that a commit changed is seldom in its message, so a path's own commits are the next best answer.
    shown = matching or (commits if path else [])
    remark = ["No message matches. These are the latest commits of that path:"] if shown and not matching else []
    return "\n".join((*remark, *(format_commit(commit, _BODY_BYTES) for commit in islice(shown, _MOST_COMMITS))))


def _listed(names: Sequence[str], most: int) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if len(names) > most else "")


def _bounded(text: str, room: int) -> str:
    """Cut the text at a line's end, so that it fits in `room` bytes."""
    data = text.encode(errors="replace")
    if len(data) <= room:
        return data.decode()
    kept = data[: room - len(_CUT) - 1].decode(errors="ignore")
    return f"{kept.rpartition(chr(10))[0] or kept}\n{_CUT}"
