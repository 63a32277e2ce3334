"""Prove that a cited value was right when its line was written, and that the project now has another.

Each kind is read in the same way at both times: a setting, a line number, or the size of a folder.
"""

import os
import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property, lru_cache
from itertools import takewhile
from typing import Any, NamedTuple

from reviewer.markdown.diff import LineMatcher
from reviewer.project.git import git
from reviewer.project.history import Commit, History
from reviewer.project.manifests import is_manifest, is_the_projects_own
from reviewer.project.objects import blobs_at, read_blobs
from reviewer.project.paths import as_listed
from reviewer.project.proof import Proof, Question
from reviewer.project.tree import Tree, is_code
from reviewer.project.value_citations import AFTER_ITS_NAME
from reviewer.project.words import decoded, defines, is_comment, name_parts, whole

# A name with a literal beside it, in any language: `MAX: int = 5`, `"port": 80`, `go 1.22`, `httpx>=0.27`.
_SETTING = re.compile(
    r"""(?<![\w@/-])(?P<name>@?[A-Za-z_][\w/-]*+)["']?(?:\s*:\s*&?[\w.<>\[\]]+(?=\s*=))?"""
    r"""(?:\s*(?::=|[:=@]|[>~]=|(?<=\w)==(?=\d))\s*(?:\{\s*version\s*=\s*)?|\ +(?=v?\d[\d.]*\s*$))"""
    r"""(?:["']?[\^~>=v]*(?P<number>\d(?:[\d._]*\d)?)(?![\w.]|\s*[*+/<-]+\s*\w)|["'](?P<string>[\w./:@-]+)["'])"""
)
_CONFIG_FILE = re.compile(
    r"(?:^|/)(?:[\w.-]*(?:config|compose|settings)[\w.-]*\.\w+|\.env[\w.]*|Dockerfile|\.[\w-]+-versions?)$"
)
_DEEPEST_CONFIG = 3  # folders
_MOST_CONFIG_VERSIONS = 5000
_MOST_FILES_WITH_A_SYMBOL = 30
_LONGEST_LINE = 300
_DISTINCTIVE = 4  # characters of a value that hardly agrees by chance
_NEAR_ENOUGH = 5  # lines. Whoever follows the number still sees what was meant
_SHORTEST_LINE = 12  # characters. A line such as `}` could be any
_FEWEST_COUNTED = 3
_NOT_COUNTED = re.compile(r"\..*|(?:readme|index|mod|__init__)\.\w+", re.I)
_MERGE = re.compile(r"^Merged? (?:pull request|PR) #?(\d+)\b|\(#(\d+)\)$")


class _Setting(NamedTuple):
    name: str
    value: str
    lead: str  # its line up to the value
    line: int
    text: str


class ValueProver:
    def __init__(
        self,
        tree: Tree,
        history: History,
        homes: Mapping[str, Sequence[str]],
        remembered: Callable[[str, Callable[[], Any]], Any],
    ) -> None:
        """`homes` has the files that hold each cited symbol. `remembered` caches an answer under its name."""
        self._remembered = remembered
        self._tree = tree
        self._history = history
        self._homes = homes

    def prove(self, questions: Sequence[Question]) -> dict[Question, Proof]:
        dated = [question for question in questions if question.written is not None]
        places = {
            question: [(self._commit_id(question), path) for path in self._files_to_compare(question)]
            for question in dated
            if question.kind in ("value", "line")
        }
        blobs = blobs_at(self._tree.root, (place for candidates in places.values() for place in candidates))
        texts = {blob: _as_text(data) for blob, data in read_blobs(self._tree.root, blobs.values())}
        proofs = {}
        for question in dated:
            then = {place[1]: texts.get(blobs.get(place, ""), "") for place in places.get(question, [])}
            if proof := self._proof(question, then):
                proofs[question] = proof
        return proofs

    def _proof(self, question: Question, then: dict[str, str]) -> Proof | None:
        if question.kind == "pull request":
            return self._of_pull_request(question)
        if question.kind == "count":
            return self._of_count(question)
        if not then:
            return None
        return self._of_line(question, *then.popitem()) if question.kind == "line" else self._of_value(question, then)

    def _files_to_compare(self, question: Question) -> list[str]:
        """Return the files that the claim cites, those with a symbol beside the value, and likely settings files."""
        files = self._cited_files(question)
        if question.kind == "value":
            homes = (self._homes.get(word, ()) for word in question.beside)
            files += [path for paths in homes if len(paths) <= _MOST_FILES_WITH_A_SYMBOL for path in paths]
            if not files and (question.owner == AFTER_ITS_NAME or len(question.name) >= _DISTINCTIVE):
                words = (word.lower().removesuffix(".js") for word in question.beside)
                files = [path for word in words for path in self._config_files.get(word, ())]
        return [path for path in dict.fromkeys(files) if is_code(path) or is_manifest(path) or question.kind == "line"]

    def _cited_files(self, question: Question) -> list[str]:
        return [path for name in question.files if (path := self._resolved(name)) in self._tree.files]

    def _resolved(self, name: str) -> str:
        """Return the one file or folder of the working tree that a cited path stands for."""
        path = as_listed(name)
        fitting = self._tree.endings.matching(path)
        return path if path in fitting else fitting[0] if len(fitting) == 1 else ""

    def _of_value(self, question: Question, then: dict[str, str]) -> Proof | None:
        changed = []
        for path, text in then.items():
            if not any(_is_cited(setting, question, path) for setting in _settings_on(_lines_near(question, text))):
                continue
            old = [setting for setting in _settings(text) if _is_cited(setting, question, path)]
            now = _settings(self._text(path))
            if any(_is_cited(setting, question, path) for setting in now):
                return None
            changed += [(path, setting, new) for setting in old if (new := _counterpart(setting, _settings(text), now))]
        if len({_spelled_like(question.name, new.value) for _, _, new in changed}) != 1:
            return None
        path, old_setting, new = changed[0]
        value = _spelled_like(question.name, new.value)
        is_named = path in self._cited_files(question) or new.name in self._homes
        commit = self._commit_that_ended(
            question,
            path,
            lambda text: any(
                (setting.lead, setting.value) == (old_setting.lead, old_setting.value) for setting in _settings(text)
            ),
        )
        return Proof("changed", (path,), commit, value, value, sure=is_named, code=(new.line, new.text))

    def _of_line(self, question: Question, path: str, text: str) -> Proof | None:
        """Follow the cited lines through the file's diff. A symbol of the claim on them shows that they were right."""
        numbers = [int(number) for number in re.findall(r"\d+", question.name.rpartition(":")[2])]
        old, new = text.split("\n"), self._text(path).split("\n")
        first, last = numbers[0], numbers[-1]
        if not 0 < first <= last <= len(old):
            return None
        symbols = [symbol for symbol in question.beside if _has(symbol, old[first - 1 : last])]
        if any(_has(symbol, new[max(0, first - 2) : last + 1]) for symbol in symbols):
            return None
        if not symbols and (question.beside or len(old[first - 1].strip()) < _SHORTEST_LINE):
            return None  # the number may have been wrong from the start
        moved = [_line_now(number, old, new, symbols) for number in numbers]
        if not moved[0] or abs(moved[0] - first) <= _NEAR_ENOUGH:
            return None
        if symbols and not any(_has(symbol, new[moved[0] - 1 : max(moved)]) for symbol in symbols):
            return None
        dash = "–" if "–" in question.name else "-"
        now = f"{question.files[0]}:{dash.join(map(str, filter(None, moved)))}"
        commit = self._commit_that_ended(
            question, path, lambda text: text.split("\n")[first - 1 : first] == [old[first - 1]]
        )
        replacement = now if all(moved) else ""
        is_same = _passage(old, first, last) == _passage(new, moved[0], moved[-1])
        return Proof(
            "changed",
            (path,),
            commit,
            now,
            replacement,
            sure=bool(symbols) and is_same,
            code=(moved[0], new[moved[0] - 1].strip()),
        )

    def _of_count(self, question: Question) -> Proof | None:
        """Find the ways of counting a folder that gave the cited number then. They must agree on a new one now."""
        folder, cited = self._resolved(question.files[0]), int(question.name)
        if folder not in self._tree.folders or cited < _FEWEST_COUNTED:
            return None
        listing = git(self._tree.root, "ls-tree", "-r", "-z", "--name-only", f"{self._commit_id(question)}:{folder}")
        inside = [path.removeprefix(f"{folder}/") for path in self._tree.files if path.startswith(f"{folder}/")]
        then, now = _counts(os.fsdecode(listing or b"").split("\0")[:-1]), _counts(inside)
        results = [now.get(way, 0) for way, count in then.items() if count == cited]
        if not results or cited in results or not results[0]:
            return None
        changes = (change for change in self._history.changes if change.old_path != change.new_path)
        places = [
            c.commit for c in changes if f"{folder}/" in (c.old_path[: len(folder) + 1], c.new_path[: len(folder) + 1])
        ]
        commit = self._history.commits[places[-1]] if places and places[-1] > (question.written or 0) else None
        nouns = {"files", *name_parts(posixpath.basename(folder).lower())}
        is_sure = len(set(results)) == 1 and not nouns.isdisjoint(question.beside)
        return Proof("changed", (folder,), commit, str(results[0]), str(results[0]), sure=is_sure)

    def _of_pull_request(self, question: Question) -> Proof | None:
        place = self._merges.get(question.name.lstrip("#"))
        if place is None or place < (question.written or 0):
            return None
        return Proof("changed", (), self._history.commits[place], "merged")

    def _commit_that_ended(self, question: Question, path: str, holds: Callable[[str], bool]) -> Commit | None:
        """Return the first commit since the line was written whose version of a file fails `holds`."""
        changes = [change for change in self._history.by_path.get(path, []) if change.commit > (question.written or 0)]
        for blob, data in read_blobs(self._tree.root, (change.new_blob for change in changes if change.new_blob)):
            if not holds(_as_text(data)):
                return self._history.commits[next(change.commit for change in changes if change.new_blob == blob)]
        return None

    def _commit_id(self, question: Question) -> str:
        return self._history.commits[question.written or 0].id

    def _text(self, path: str) -> str:
        return _as_text(self._tree.read(path))

    @cached_property
    def _config_files(self) -> dict[str, list[str]]:
        """The manifests and settings files that have ever given a number to a name, by that name and its last part."""
        return dict(self._remembered("settings files", self._read_config_files))

    def _read_config_files(self) -> dict[str, list[str]]:
        paths = {path for path in self._tree.files if path.count("/") <= _DEEPEST_CONFIG and is_config(path)}
        changes = [change for change in self._history.changes if change.new_path in paths][-_MOST_CONFIG_VERSIONS:]
        holders = defaultdict(set)
        for change in changes:
            holders[change.new_blob].add(change.new_path)
        found = defaultdict(set)
        seen: set[tuple[str, str]] = set()
        for blob, data in read_blobs(self._tree.root, holders):
            for path in holders[blob]:
                lines = {(path, line) for line in _as_text(data).split("\n")} - seen
                seen |= lines
                for setting in _settings_on([line for _, line in lines]):
                    for word in _words_for(setting.name):
                        found[word].add(path)
        return {word: sorted(paths) for word, paths in found.items()}

    @cached_property
    def _merges(self) -> dict[str, int]:
        """The commit that merged or squashed each pull request, by its number."""
        subjects = (_MERGE.search(commit.subject) for commit in self._history.commits)
        return {found[1] or found[2]: place for place, found in enumerate(subjects) if found}


def is_config(path: str) -> bool:
    return is_manifest(path) or (bool(_CONFIG_FILE.search(path)) and is_code(path) and is_the_projects_own(path))


@lru_cache(maxsize=256)
def _settings(text: str) -> tuple[_Setting, ...]:
    return tuple(_settings_on(text.split("\n")))


def _settings_on(lines: Sequence[str]) -> Iterator[_Setting]:
    for number, line in enumerate(lines, 1):
        if len(line) <= _LONGEST_LINE and not is_comment(line):
            for found in _SETTING.finditer(line):
                group = "number" if found["number"] else "string"
                yield _Setting(found["name"], found[group], line[: found.start(group)].strip(), number, line.strip())


def _lines_near(question: Question, text: str) -> list[str]:
    """Return the few lines that could hold a cited value, which spares reading all the settings of a file."""
    start = re.split(r"[,_]", question.name)[0]
    if start not in text:
        return []
    words = [word.lower().removesuffix(".js") for word in question.beside]
    return [line for line in text.split("\n") if start in line and any(word in line.lower() for word in words)]


def _words_for(name: str) -> set[str]:
    """Return how a sentence may call a setting: `DEV_PORT` is "dev_port" or "port"."""
    return {name.lower(), *name_parts(name)[-1:]}


def _is_cited(setting: _Setting, question: Question, path: str) -> bool:
    """Tell whether a setting has the cited value, under a name that stands beside that value in the claim."""
    if _spelled_like(question.name, setting.value) != question.name:
        return False
    words = [word.lower().removesuffix(".js") for word in question.beside]
    if len(question.name) >= _DISTINCTIVE:
        return not _words_for(setting.name).isdisjoint(words)
    if is_manifest(path):  # "React 18"
        return question.owner == AFTER_ITS_NAME and setting.name.lower() == words[0]
    return setting.name in question.beside and len(name_parts(setting.name)) > 1


def _counterpart(setting: _Setting, old: Sequence[_Setting], new: Sequence[_Setting]) -> _Setting | None:
    """Return the setting that stands in its place now: the only one of its name, or the only one on such a line."""
    for field in ("name", "lead"):
        before, after = ([s for s in side if getattr(s, field) == getattr(setting, field)] for side in (old, new))
        if len(before) == len(after) == 1:
            return after[0]
    # Lines that read alike, such as two of `port: N`, are told apart by their order if all others kept their values.
    differing = [(was, now) for was, now in zip(before, after, strict=False) if was.value != now.value]
    return differing[0][1] if len(before) == len(after) and [was for was, _ in differing] == [setting] else None


def _spelled_like(cited: str, value: str) -> str:
    """Write a value of the code with the claim's separators, and a version with as many parts as the claim's."""
    if not (cited[0].isdigit() and value[0].isdigit()):
        return value
    if value.replace("_", "").isdecimal():
        separator = next((mark for mark in ",_" if mark in cited), "")
        return f"{int(value.replace('_', '')):,}".replace(",", separator) if separator or "_" in value else value
    return ".".join(value.split(".")[: cited.count(".") + 1]) if value.count(".") > 1 else value


def _has(symbol: str, lines: Sequence[str]) -> bool:
    return bool(re.search(whole(symbol), "\n".join(lines)))


def _passage(lines: Sequence[str], first: int, last: int) -> list[str]:
    """Return the lines from `first` to `last`, and on to the next blank one, without their indentation."""
    return [line.strip() for line in (*lines[first - 1 : last], *takewhile(str.strip, lines[last:]))]


def _line_now(number: int, old: Sequence[str], new: Sequence[str], symbols: Sequence[str]) -> int:
    """Return the number that a line has now, or 0. One that was edited is found by the symbol that it defines."""
    for old_start, new_start, size in LineMatcher(old, new).get_matching_blocks():
        if old_start < number <= old_start + size:
            return number - old_start + new_start
    for symbol in (symbol for symbol in symbols if defines(old[number - 1], symbol)):
        places = [place for place, line in enumerate(new, 1) if symbol in line and defines(line, symbol)]
        if len(places) == 1:
            return places[0]
    return 0


def _counts(paths: Sequence[str]) -> dict[str, int]:
    """Count a folder in each way that a person might, the likeliest first. `paths` start inside it."""
    files = [path for path in paths if "/" not in path]
    proper = [name for name in files if not _NOT_COUNTED.fullmatch(name)]
    folders = {path.partition("/")[0] for path in paths if "/" in path}
    counts = {"proper files": len(proper), "files": len(files), "folders": len(folders), "all files": len(paths)}
    for ending in sorted({posixpath.splitext(name)[1] for name in proper}):
        counts[ending] = sum(name.endswith(ending) for name in proper)
    return counts


def _as_text(data: bytes) -> str:
    return decoded(data).replace("\r", "")
