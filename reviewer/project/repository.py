"""A project, opened to learn what became of the names that notes cite."""

import json
import os
import shutil
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from pathlib import Path
from typing import Any

from reviewer.disk.cache import Cache
from reviewer.markdown.encoding import as_text
from reviewer.memory.digests import fingerprint
from reviewer.project.citations import Citation
from reviewer.project.difference import Difference, Snapshot, advance
from reviewer.project.git import git, head_of, repository_of
from reviewer.project.history import MOST_COMMITS, Commit, History
from reviewer.project.line_ages import LineAges
from reviewer.project.manifests import ManifestProver
from reviewer.project.objects import ignored, read_blobs
from reviewer.project.paths import PathProver, as_listed
from reviewer.project.plain_paths import MOST_FILES, PlainFolder
from reviewer.project.proof import Answers, CitationKind, Proof, Question
from reviewer.project.tree import Tree

_CACHE_KIND = "by layout"
_MOST_FILES_OF_A_NAME = 3  # a name that is all over the project points at no file


class Repository:
    """The repository around a project. `root` is its top, since a name may have moved to a sibling folder."""

    def __init__(self, project: Path, cache: Cache) -> None:
        self.project = project
        self._cache = cache
        self.root = repository_of(project) or project
        self.head = ""
        self.notices: list[str] = []  # on what cannot be checked
        self.is_readable = True
        self._limits: list[str] = []  # of the clone. Under one, its past may change while its head stays
        self._tree: Tree | None = None
        self._plain: PlainFolder | None = None
        if repository_of(project) is None or not self._open():
            self._open_without_history()

    @cached_property
    def state(self) -> str | None:
        """A text that stays the same for as long as every proof does. None where that cannot be known."""
        tree = self._plain.tree if self._plain else self._tree
        files = tree.fingerprint() if tree else ""
        return None if files is None else f"{self.project} {self.head} {self.notices} {files}"

    @property
    def difference(self) -> Difference | None:
        """What has changed since the project was last looked at. None if nothing has, or if that is not known."""
        return self._advance[0]

    @property
    def layout(self) -> str | None:
        """Like `state`, but it stays the same while files are only edited, unless they are manifests or settings."""
        return self._advance[1]

    @cached_property
    def _advance(self) -> tuple[Difference | None, str | None]:
        if self._tree is None or self._tree.stamps is None or self.state is None or self._limits:
            return None, self.state
        now = Snapshot(self.state, f"{self.project} {self.notices}", self.head, self._tree.stamps)
        return advance(self._cache, self._tree, now)

    @cached_property
    def history(self) -> History | None:
        history = History.read(self.root, self._cache, self.head, " ".join(self._limits)) if self._tree else None
        if self._tree and history is None:
            self.is_readable = False
            self.notices.append(f"git could not list the history of {self.root}, so no citation is checked.")
        return history

    def line_ages(self, files: Iterable[Path]) -> dict[Path, LineAges[int]]:
        """Return the ages of the lines of those files that are committed here, as places of commits."""
        inside = (file for file in files if file.is_relative_to(self.root))
        history = self.history
        lineages = {file: history.lineage(file.relative_to(self.root).as_posix()) for file in inside} if history else {}
        blobs = (change.new_blob for changes in lineages.values() for change in changes if change.new_blob)
        texts = {blob: as_text(data) for blob, data in read_blobs(self.root, blobs)}
        ages: dict[Path, LineAges[int]] = {}
        for file, changes in lineages.items():
            for change in changes:
                ages.setdefault(file, LineAges()).add(texts.get(change.new_blob, ""), change.commit)
        return ages

    def may_prove(self, citation: Citation) -> bool:
        """Tell quickly whether a citation is worth dating. Most words in code spans never were a dependency."""
        return citation.kind != "dependency" or citation.name in self._dropped_dependencies

    def prove(self, questions: Iterable[Question], known: Answers) -> dict[Question, Proof]:
        """Answer the questions, but for those whose answers are `known` to hold still.

        One with no proof either way is left out: it may be another project's, or a plan.
        """
        asked = list(dict.fromkeys(questions))
        # Where a symbol stands helps to place the paths and values that are cited beside it.
        new_symbols = {question.name for question in asked if question.kind == "symbol" and question not in known}
        kept = {q: known[q] for q in asked if q in known and new_symbols.isdisjoint(q.beside)}
        proofs = {question: proof for question, proof in kept.items() if proof}
        return self._prove([question for question in asked if question not in kept], proofs)

    def _prove(self, asked: list[Question], proofs: dict[Question, Proof]) -> dict[Question, Proof]:
        """Add the proofs of `asked` to those that there are."""
        if self._plain:
            return proofs | self._plain.prove(asked)
        if not asked or self._tree is None or self.history is None or self._paths is None or self._manifests is None:
            return proofs
        # A run from the cache needs none of their patterns, which are slow to compile.
        from reviewer.project.symbols import SymbolProver
        from reviewer.project.values import ValueProver

        def of_kind(*kinds: CitationKind) -> list[Question]:
            return [question for question in asked if question.kind in kinds]

        symbols = SymbolProver(self._tree, self.history)
        proofs |= symbols.prove(of_kind("symbol", "script"))
        homes = {q.name: proof.files for q, proof in proofs.items() if q.kind == "symbol" and proof.status == "holds"}
        proofs |= self._paths.prove(of_kind("path"), homes)
        proofs |= self._manifests.prove_packages(of_kind("package"))
        proofs |= self._manifests.prove_dependencies(of_kind("dependency"), symbols.files_with)
        values = of_kind("value", "line", "count", "pull request")
        return proofs | ValueProver(self._tree, self.history, homes, self._remembered).prove(values)

    @property
    def files(self) -> Iterable[str]:
        tree = self._plain.tree if self._plain else self._tree
        return tree.files if tree else ()

    def whereabouts(self, path: str) -> tuple[str, Commit | None, bool] | None:
        """Return where a missing file or folder is now, the commit that took it away, and whether that is sure.

        The place is empty for one that was deleted. The result is None for one that was never committed.
        """
        found = self._remembered(f"whereabouts {path}", lambda: self._whereabouts(path))
        return (found[0], found[1] and Commit(*found[1]), found[2]) if found else None

    def removed_with(self, commit: Commit, name: str) -> bool:
        """Tell whether a commit deleted a file that a cited path fits, or one in a folder that it fits."""
        place = self.history.place_of(commit.id) if self.history else None
        changes = self.history.by_commit.get(place, []) if self.history and place is not None else []
        return any(f"/{as_listed(name)}/" in f"/{change.old_path}/" for change in changes if not change.new_path)

    def former_files(self, folder: str) -> list[str]:
        """Return the files that have left a folder, or any folder below it."""

        def find() -> list[str]:
            return sorted(path for path in self._paths.moves.left if path.startswith(folder)) if self._paths else []

        return list(self._remembered(f"former files {folder}", find))

    def out_of_sight(self, paths: Iterable[str]) -> set[str]:
        """Return the paths that may be missing only here: ignored, left out of the checkout, or in a submodule."""
        if self._plain:
            return set(filter(self._plain.is_ignored, paths))
        if (tree := self._tree) is None:
            return set(paths)
        asked = set(paths)
        elsewhere = {path for path in asked if path in tree.files or tree.is_in_submodule(path)}
        return elsewhere | ignored(self.root, asked - elsewhere)

    def commits_since(self, question: Question, proof: Proof) -> list[Commit]:
        """Return the commits that touched the files of a name after its line was written."""
        history, written = self.history, question.written
        if history is None or written is None or len(proof.files) > _MOST_FILES_OF_A_NAME:
            return []
        changes = (change for path in (*proof.files, proof.now) for change in history.by_path.get(path, []))
        return [history.commits[change.commit] for change in changes if change.commit > written]

    def from_project(self, path: str) -> str:
        return Path(os.path.relpath(self.root / path, self.project)).as_posix()

    def _remembered(self, question: str, answer: Callable[[], Any]) -> Any:
        """Return an answer that depends on the `layout` alone, from the cache, which spares reading the history."""
        key = fingerprint(question)
        stored = json.loads(dict(self._cache.get(_CACHE_KIND, [key])).get(key, "[null, null]"))
        if self.layout is None or stored[0] != self.layout:
            stored = [self.layout, answer()]
            self._cache.put(_CACHE_KIND, [(key, json.dumps(stored).encode())] if self.is_readable else [])
        return stored[1]

    def _whereabouts(self, path: str) -> tuple[str, Commit | None, bool] | None:
        if self.history is None or self._paths is None or path not in self._paths.moves.past.matching(path):
            return None
        moves = self._paths.moves
        fate = moves.of_file(path) if path in moves.left else moves.of_folder(path)
        commit = None if fate.commit is None else self.history.commits[fate.commit]
        return fate.now, commit, fate.sure and not fate.parts

    @cached_property
    def _dropped_dependencies(self) -> set[str]:
        return set(self._remembered("dropped", lambda: self._manifests.dropped_names() if self._manifests else []))

    @cached_property
    def _paths(self) -> PathProver | None:
        return PathProver(self._tree, self.history) if self._tree and self.history else None

    @cached_property
    def _manifests(self) -> ManifestProver | None:
        if self._tree and self.history and self._paths:
            return ManifestProver(self._tree, self.history, self._paths.moves)
        return None

    def _open(self) -> bool:
        """List the working tree. Return False where the repository holds no history of the project."""
        if shutil.which("git") is None:
            self.notices.append("git is not installed, so no citation is checked. Install it and run this again.")
            return True
        with ThreadPoolExecutor(1) as meanwhile:
            asked = meanwhile.submit(lambda: (head_of(self.root), list(_limits(self.root))))
            tree = Tree.listed_by_git(self.root)
        if tree is None:
            self.notices.append(f"git cannot read {self.root}, so no citation is checked. `git status` there says why.")
            return True
        head, limits = asked.result()
        prefix = f"{self.project.relative_to(self.root).as_posix()}/".removeprefix("./")
        if not head or (prefix and not any(path.startswith(prefix) for path in tree.tracked)):
            return False
        self.head, self._tree, self._limits = head, tree, limits
        self.notices += limits
        if tree.submodules:
            self.notices.append(f"What is cited inside a submodule is not checked: {', '.join(tree.submodules[:5])}.")
        return True

    def _open_without_history(self) -> None:
        self.root, self._plain = self.project, PlainFolder(self.project)
        self.notices.append(
            f"{self.project} has no git history, so only paths that plainly belong to it are checked."
            if self._plain.complete
            else f"{self.project} has no git history and over {MOST_FILES:,} files, so no citation is checked."
        )


def _limits(root: Path) -> Iterator[str]:
    """Yield a notice for each way in which this clone leaves something unproved."""
    facts = os.fsdecode(git(root, "rev-parse", "--is-shallow-repository", "--git-dir", "--git-common-dir") or b"")
    shallow, *folders = facts.splitlines() or [""]
    if shallow == "true":
        yield (
            f"{root} is a shallow clone, so what went before its first commit cannot be proved. "
            "`git fetch --unshallow` brings the rest."
        )
    elif git(root, "rev-list", f"--skip={MOST_COMMITS}", "--max-count=1", "HEAD", "--"):
        yield f"Only the last {MOST_COMMITS:,} commits of {root} are read."
    if git(root, "config", "--get-regexp", r"^remote\..*\.promisor$"):
        yield f"{root} is a partial clone, so what has gone cannot be proved from the files that it lacks."
    if len({root / folder for folder in folders}) > 1:
        yield f"{root} is a linked worktree. Citations are checked against its branch alone."
