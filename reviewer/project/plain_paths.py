"""Check cited paths in a folder without git. Only one that plainly belongs to the project is reported."""

import os
import posixpath
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from reviewer.project.citations import PATTERN
from reviewer.project.paths import as_listed, respelled
from reviewer.project.proof import Proof, Question
from reviewer.project.tree import Tree

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

MOST_FILES = 50_000
_MADE_BY_TOOLS = set(".git .hg .venv venv node_modules __pycache__ build dist target out tmp".split())


class PlainFolder:
    def __init__(self, root: Path) -> None:
        self.tree = Tree(root)
        self._rules: dict[str, GitIgnoreSpec] = {}  # by folder, with its slash
        self.complete = self._walk()

    def prove(self, questions: Sequence[Question]) -> dict[Question, Proof]:
        endings = {posixpath.splitext(path)[1] for path in self.tree.files} - {""}
        proofs = {}
        for question in (question for question in questions if question.kind == "path" and question.owner != PATTERN):
            path = as_listed(question.name)
            if matches := self.tree.endings.matching(path):
                proofs[question] = Proof("holds", tuple(matches))
            elif self.complete and posixpath.splitext(path)[1] in endings and self._belongs(question.name, path):
                proofs[question] = self._missing(question.name, path)
        return proofs

    def _belongs(self, name: str, path: str) -> bool:
        top = path.partition("/")[0]
        is_inside = top in self.tree.folders and not name.startswith("..")
        return is_inside and not self.is_ignored(path) and not os.path.lexists(self.tree.root / path)

    def _missing(self, name: str, path: str) -> Proof:
        namesakes = self.tree.endings.matching(posixpath.basename(path))
        if len(namesakes) != 1:
            return Proof("gone", (path,), sure=False)
        return Proof("moved", (path,), None, namesakes[0], respelled(name, path, namesakes[0]), sure=False)

    def _walk(self) -> bool:
        from pathspec import GitIgnoreSpec

        for place, folders, files in os.walk(self.tree.root):
            prefix = f"{Path(place).relative_to(self.tree.root).as_posix()}/".removeprefix("./")
            if ".gitignore" in files:
                self.tree.add(f"{prefix}.gitignore")
                rules = self.tree.read(f"{prefix}.gitignore").decode("utf-8-sig", "replace").splitlines()
                self._rules[prefix] = GitIgnoreSpec.from_lines(rule for rule in rules if _is_rule(rule))
            folders[:] = sorted(name for name in folders if not self.is_ignored(f"{prefix}{name}/"))
            for path in (prefix + name for name in sorted(files)):
                if not self.is_ignored(path):
                    self.tree.add(path)
            if len(self.tree.files) > MOST_FILES:
                return False
        return True

    def is_ignored(self, path: str) -> bool:
        if not _MADE_BY_TOOLS.isdisjoint(path.split("/")[:-1]):
            return True
        rules = ((folder, spec) for folder, spec in self._rules.items() if path.startswith(folder))
        return any(spec.match_file(path.removeprefix(folder)) for folder, spec in rules)


def _is_rule(line: str) -> bool:
    """Tell whether a line is a valid rule. git skips a lone `!` or a trailing backslash, and pathspec raises."""
    return line.strip() not in ("!", "") and not line.rstrip().endswith("\\")
