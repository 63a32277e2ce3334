"""Prove that a cited symbol, flag, variable or script was renamed or is gone."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property

from reviewer.project.history import Change, History
from reviewer.project.objects import blobs_at, read_blobs
from reviewer.project.proof import Proof, Question
from reviewer.project.renamed_symbols import may_live_on, new_name_of_script, new_name_of_symbol
from reviewer.project.scripts import lists_scripts, script_key
from reviewer.project.tree import Tree, is_code
from reviewer.project.words import Finder, decoded, defines, other_spellings

_DATA = (".json", ".xml", ".snap", ".ipynb")  # they mention names, and define none
_MOST_RENAMES = 4


class SymbolProver:
    def __init__(self, tree: Tree, history: History) -> None:
        self._tree = tree
        self._history = history

    def prove(self, questions: Sequence[Question], renames_left: int = _MOST_RENAMES) -> dict[Question, Proof]:
        spellings = {
            question: {_key(question), *other_spellings(question.name)}
            for question in questions
            if self._may_be_ours(question)
        }
        holders = self.files_with({key for keys in spellings.values() for key in keys})
        proofs, absent = {}, []
        for question, keys in spellings.items():
            if not keys.isdisjoint(holders) or (question.kind == "symbol" and question.name in self._stems):
                proofs[question] = Proof("holds", tuple(holders.get(_key(question), ())))
            elif question.written is not None:
                absent.append(question)
        if absent:
            proofs |= _Past(self._tree, self._history, absent).proofs()
        return proofs | self._follow_renames(proofs, renames_left)

    def _follow_renames(self, proofs: dict[Question, Proof], renames_left: int) -> dict[Question, Proof]:
        """Follow each new name on, since it may have been renamed in its turn, or be gone too."""
        place_of = self._history.place_of
        onward = {
            question: question._replace(name=proof.now, written=place_of(proof.commit.id) if proof.commit else None)
            for question, proof in proofs.items()
            if proof.status == "moved"
        }
        answers = self.prove(list(onward.values()), renames_left - 1) if onward and renames_left else {}
        followed = {}
        for question, next_question in onward.items():
            proof, answer = proofs[question], answers.get(next_question)
            if answer is None or answer.status == "gone":
                followed[question] = Proof("gone", proof.files, answer.commit if answer else proof.commit)
            elif answer.status == "moved":
                followed[question] = proof._replace(now=answer.now, replacement=answer.now)
        return followed

    def _may_be_ours(self, question: Question) -> bool:
        """Tell whether a flag is given to the project's own program: in `git push --force` it is git's."""
        if question.kind == "script" or not question.owner:
            return True
        program, *arguments = question.owner.split()
        return _stem(program) in self._stems or any("." in word and _stem(word) in self._stems for word in arguments)

    def files_with(self, keys: set[str]) -> dict[str, list[str]]:
        """Return the files of the working tree that have each symbol or script. Prose does not count."""
        found = defaultdict(list)
        if keys:
            finder = Finder(keys)
            for path, data in self._tree.code():
                for key in finder.in_file(path, data):
                    found[key].append(path)
        return dict(found)

    @cached_property
    def _stems(self) -> set[str]:
        """The names of files and folders without their endings, by which a component or a command is often known."""
        return set(map(_stem, [*self._tree.files, *self._tree.folders, self._tree.root.name]))


class _Past:
    """Searches the history for where names that are absent now once stood."""

    def __init__(self, tree: Tree, history: History, questions: list[Question]) -> None:
        self._tree = tree
        self._history = history
        self._questions = questions
        self._paths: defaultdict[str, set[str]] = defaultdict(set)  # by key, the files that held it
        self._keys: dict[str, set[str]] = {}  # by blob
        self._texts: dict[str, str] = {}
        self._search()

    def proofs(self) -> dict[Question, Proof]:
        commits, last = self._history.commits, self._history.last_files
        places = {
            question: [(commits[question.written or 0].id, path) for path in sorted(self._paths[_key(question)])]
            for question in self._questions
        }
        blobs = blobs_at(self._tree.root, (place for candidates in places.values() for place in candidates))
        removals = {key: self._removals(key) for key in set(map(_key, self._questions))}
        self._read(blob for blob in (*blobs.values(), *last.values()) if blob in self._keys)
        changes = (change for changes in removals.values() for change in changes)
        self._read(blob for change in changes for blob in (change.old_blob, change.new_blob))
        proofs = {}
        for question in self._questions:
            then = ((path, blobs.get((commit, path), "")) for commit, path in places[question])
            home = next((path for path, blob in then if self._defines(question, path, blob)), None)
            if home and (proof := self._proof(question, home, removals[_key(question)])):
                proofs[question] = proof
        return proofs

    def _search(self) -> None:
        """Find the names in old versions of the files that have changed since, in a commit or on disk."""
        since = min(question.written or 0 for question in self._questions)
        changed = [(change.old_path, change.old_blob) for change in self._history.changes if change.commit > since]
        paths, has_symbols = defaultdict(set), any(question.kind == "symbol" for question in self._questions)
        for path, blob in (*changed, *self._history.last_files.items()):
            if blob and is_code(path) and (lists_scripts(path) or (has_symbols and not path.endswith(_DATA))):
                paths[blob].add(path)
        finder = Finder(map(_key, self._questions))
        for blob, data in read_blobs(self._tree.root, paths):
            if keys := finder.in_file(min(paths[blob]), data):
                self._keys[blob] = keys
                for key in keys:
                    self._paths[key] |= paths[blob]

    def _read(self, blobs: Iterable[str]) -> None:
        for blob, data in read_blobs(self._tree.root, (blob for blob in blobs if blob and blob not in self._texts)):
            self._texts[blob] = decoded(data)

    def _defines(self, question: Question, path: str, blob: str) -> bool:
        if _key(question) not in self._keys.get(blob, ()):
            return False
        return question.kind == "script" or (not path.endswith(_DATA) and defines(self._texts[blob], question.name))

    def _removals(self, key: str) -> list[Change]:
        """Return the changes that took a name out of a file, oldest first."""
        history = self._history
        changes = {change for path in self._paths[key] for change in history.by_path.get(path, [])}
        changes.update(history.departures[path] for path in self._paths[key] if path in history.departures)
        holding = {blob for blob, keys in self._keys.items() if key in keys}
        return sorted(change for change in changes if change.old_blob in holding and change.new_blob not in holding)

    def _proof(self, question: Question, home: str, removals: list[Change]) -> Proof | None:
        last = self._history.last_files
        paths = sorted(self._paths[_key(question)])
        if on_disk := [path for path in paths if self._defines(question, path, last.get(path, ""))]:
            commit = None
            versions = [(self._texts[last[path]], decoded(self._tree.read(path))) for path in on_disk]
        else:
            defining = [change for change in removals if self._defines(question, change.old_path, change.old_blob)]
            if not defining or defining[-1].commit in self._history.added_submodule:
                return None
            commit = self._history.commits[defining[-1].commit]
            together = [change for change in removals if change.commit == defining[-1].commit]
            versions = [(self._texts[change.old_blob], self._texts.get(change.new_blob, "")) for change in together]
        new_name = (new_name_of_script if question.kind == "script" else new_name_of_symbol)(question.name, versions)
        if new_name is None:
            # Where something else took its place, a reader may find that it lives on.
            return Proof("gone", (home,), commit, sure=not may_live_on(question.name, versions))
        # git knows renamed files, but not renamed words: that is our reading of the diff.
        return Proof("moved", (home,), commit, new_name, new_name, sure=False)


def _key(question: Question) -> str:
    return script_key(question.owner, question.name) if question.kind == "script" else question.name


def _stem(path: str) -> str:
    return path.rpartition("/")[2].lstrip(".").partition(".")[0]
