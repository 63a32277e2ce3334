"""Prove from a project's manifests that a package of its own was renamed, or that a dependency was taken out."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property

from reviewer.project.history import Change, History
from reviewer.project.moves import Moves
from reviewer.project.objects import blobs_at, read_blobs
from reviewer.project.proof import Proof, Question
from reviewer.project.tree import Tree
from reviewer.project.words import whole

AS_COMMAND = "command"  # the owner of a dependency that is cited as a program to run

_MANIFEST = re.compile(
    r"(?:^|/)(?:package\.json|composer\.json|pyproject\.toml|Cargo\.toml|go\.mod|Gemfile|Pipfile|setup\.cfg"
    r"|requirements[\w.-]*\.txt|pubspec\.yaml|libs\.versions\.toml)$"
)
_NOT_THE_PROJECTS = re.compile(r"(?:^|/)(?:fixtures?|testdata|examples?|templates?|vendor|node_modules|resources)/")
_PACKAGE_NAME = re.compile(r'"name"\s*:\s*"(@[\w-]+/[\w-]+)"')
# A name with a version beside it: `"mocha": "^3"`, `serde = "1"`, `"httpx>=0.27"`, `gem "rake", "~> 13"`.
_DEPENDENCY = re.compile(
    r"""(?:^\s*|["'])(@?[A-Za-z][\w./-]*+)(?:\[[\w,-]+\])?["']?\s*"""
    r"""(?:[:=,]\s*(?:\{\s*version\s*=\s*)?["']|[=><~]=|:\s*\^|(?<=\s)v)[\^~>=< ]*\d""",
    re.M,
)


def is_manifest(path: str) -> bool:
    return bool(_MANIFEST.search(path)) and is_the_projects_own(path)


def is_the_projects_own(path: str) -> bool:
    """Tell whether a file belongs to the project itself, and not to an example, a fixture or a copied library."""
    return not _NOT_THE_PROJECTS.search(path)


class ManifestProver:
    def __init__(self, tree: Tree, history: History, moves: Moves) -> None:
        self._tree = tree
        self._history = history
        self._moves = moves

    def prove_packages(self, questions: Sequence[Question]) -> dict[Question, Proof]:
        """Prove names such as `@shop/core`, and `@shop/`, which stands for the whole scope."""
        proofs = {}
        for question in questions:
            is_scope = question.name.endswith("/")
            proof = self._of_scope(question.name) if is_scope else self._of_package(question.name)
            if proof:
                left_at = self._history.place_of(proof.commit.id) if proof.commit else None
                proofs[question] = proof._replace(late=left_at is not None and left_at <= (question.written or 0))
        # A package that was simply removed before its line was committed may be a plan, or somebody else's.
        return {question: proof for question, proof in proofs.items() if proof.now or not proof.late}

    def dropped_names(self) -> list[str]:
        return list(self._dropped)

    def prove_dependencies(
        self, questions: Sequence[Question], in_code: Callable[[set[str]], Iterable[str]]
    ) -> dict[Question, Proof]:
        """Prove dependencies that a manifest listed when the line was written. `in_code` picks words that code has."""
        commits = self._history.commits
        places = {
            question: [(commits[question.written].id, change.old_path) for change in self._dropped[question.name]]
            for question in questions
            if question.written is not None and question.name in self._dropped
        }
        blobs = blobs_at(self._tree.root, (place for candidates in places.values() for place in candidates))
        still_used = set(in_code({question.name for question in places}))
        proofs = {}
        for question, candidates in places.items():
            then = (self._texts.get(blobs.get(place, ""), "") for place in candidates)
            # A plain word such as `debug` may mean something else in the code.
            is_vague = question.name.isalpha() and question.owner != AS_COMMAND and question.name in still_used
            if not is_vague and any(question.name in _DEPENDENCY.findall(text) for text in then):
                last = self._dropped[question.name][-1]
                proofs[question] = Proof("gone", (last.old_path,), commits[last.commit])
        return proofs

    def _of_package(self, name: str) -> Proof | None:
        if name in self._packages:
            return Proof("holds", (self._packages[name],))
        change = self._renamed_packages.get(name)
        if change is None or any(f'"{name}"' in text for text in self._current_texts.values()):
            return None
        commit = self._history.commits[change.commit]
        manifest = self._moves.of_file(change.new_path or change.old_path).now
        new_name = next((package for package, path in self._packages.items() if path == manifest), "")
        (old_scope, _, short), scope = name.partition("/"), self._scope_successor(name.partition("/")[0])
        new_name = f"{scope}/{short}" if f"{scope}/{short}" in self._packages else new_name
        if not new_name:
            return Proof("gone", (change.old_path,), commit, sure=not manifest)
        folder = (old_scope, scope) if new_name == f"{scope}/{short}" else None
        return Proof("moved", (change.old_path,), commit, new_name, new_name, folder)

    def _of_scope(self, name: str) -> Proof | None:
        old_scope = name.rstrip("/")
        if not (scope := self._scope_successor(old_scope)):
            return None
        last = max(change for package, change in self._renamed_packages.items() if package.startswith(name))
        commit = self._history.commits[last.commit]
        return Proof("moved", (last.old_path,), commit, f"{scope}/", f"{scope}/", (old_scope, scope))

    def _scope_successor(self, scope: str) -> str:
        """Return the one scope that all surviving packages of a scope have now, if none has kept the old one."""
        if any(package.startswith(f"{scope}/") for package in self._packages):
            return ""
        changes = (change for name, change in self._renamed_packages.items() if name.startswith(f"{scope}/"))
        manifests = {self._moves.of_file(change.new_path or change.old_path).now for change in changes}
        scopes = {package.partition("/")[0] for package, path in self._packages.items() if path in manifests}
        return scopes.pop() if len(scopes) == 1 else ""

    @cached_property
    def _current_texts(self) -> dict[str, str]:
        """The text of each manifest in the working tree."""
        return {
            path: self._tree.read(path).decode("utf-8", "replace") for path in filter(is_manifest, self._tree.files)
        }

    @cached_property
    def _packages(self) -> dict[str, str]:
        """The manifest of each scoped package that the project has now."""
        return {found[1]: path for path, text in self._current_texts.items() if (found := _PACKAGE_NAME.search(text))}

    @cached_property
    def _changes(self) -> list[Change]:
        paths = set(filter(is_manifest, {change.old_path for change in self._history.changes}))
        return [change for change in self._history.changes if change.old_path in paths]

    @cached_property
    def _texts(self) -> dict[str, str]:
        """Every version of a manifest that was later changed, and what it was changed to, by blob."""
        blobs = (blob for change in self._changes for blob in (change.old_blob, change.new_blob) if blob)
        return {blob: data.decode("utf-8", "replace") for blob, data in read_blobs(self._tree.root, blobs)}

    @cached_property
    def _renamed_packages(self) -> dict[str, Change]:
        """By each scoped name that a manifest gave up, the last change that did so."""
        found = {}
        for change in self._changes:
            name = _PACKAGE_NAME.search(self._texts.get(change.old_blob, ""))
            if name and name[0] not in self._texts.get(change.new_blob, ""):
                found[name[1]] = change
        return found

    @cached_property
    def _dropped(self) -> dict[str, list[Change]]:
        """By each dependency that no manifest mentions now, the changes that took it out."""
        listed = {blob: set(_DEPENDENCY.findall(text)) for blob, text in self._texts.items()}
        found = defaultdict(list)
        for change in self._changes:
            for name in listed.get(change.old_blob, set()) - listed.get(change.new_blob, set()):
                found[name].append(change)
        now = "\n".join(self._current_texts.values())
        return {
            name: changes
            for name, changes in found.items()
            if not (name in now and re.search(whole(name), now)) and not self._tree.endings.matching(name)
        }
