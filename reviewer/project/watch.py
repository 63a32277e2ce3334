"""What a note's proofs rest on, and whether a change to the project touches that."""

from collections.abc import Iterable
from typing import NamedTuple

from reviewer.project.difference import Difference
from reviewer.project.paths import as_listed
from reviewer.project.proof import Answers
from reviewer.project.words import Finder, other_spellings

_MOST_FILES_WATCHED = 100  # of one symbol. No proof tells this many from more


class Watch(NamedTuple):
    """What in the project can change some proofs. It errs towards checking again: a file is known by name alone."""

    names: list[str]  # of files and folders, without their endings
    words: list[str]  # in code, or in the subject of a commit
    any_move: bool  # it follows a file that has left, or counts a folder
    any_commit: bool  # a line is dated by the last commit, and the next may date it better
    any_change: bool  # it rests on a search of the code whose matches are not known


NOTHING = Watch([], [], False, False, False)


def watch_for(answers: Answers, note: str = "", last_commit: int | None = None) -> Watch:
    """Return what to watch for these answers. For those of a whole note, name its file and the commit that dates it."""
    names, words = {_stem(note)}, set[str]()
    any_move = any_commit = any_change = False
    for question, proof in answers.items():
        if proof:
            names.update(map(_stem, (*proof.files[:_MOST_FILES_WATCHED], proof.now, *proof.parts)))
        if question.kind == "path":
            names.update(map(_stem, as_listed(question.name).split("/")))
            any_move |= bool(proof and proof.status != "holds")
        elif question.kind in ("symbol", "script"):
            names.update(map(_stem, (question.name, *question.owner.split())))
            words.update((question.name, *other_spellings(question.name), proof.now if proof else ""))
            any_change |= bool(proof and not proof.files and other_spellings(question.name))
        elif question.kind == "pull request":
            words.add(question.name.lstrip("#"))
        else:
            names.update(_stem(as_listed(path)) for path in question.files)
            any_move |= question.kind == "count"
            any_change |= question.kind in ("package", "dependency")
        any_commit |= question.written in (None, last_commit)
    return Watch(sorted(names - {""}), sorted(words - {""}), any_move, any_commit, any_change)


class Impact:
    """Tells which of the given watches, or of any parts of them, a change to the project touches."""

    def __init__(self, difference: Difference, watches: Iterable[Watch]) -> None:
        self._difference = difference
        self._names = set(map(_stem, difference.edited | difference.placed))
        self._words = Finder(word for watch in watches for word in watch.words).in_text(difference.text)

    def touches(self, watch: Watch) -> bool:
        difference = self._difference
        if watch.any_change or (watch.any_move and difference.placed) or (watch.any_commit and difference.has_commits):
            return True
        return not (self._names.isdisjoint(watch.names) and self._words.isdisjoint(watch.words))


def _stem(path: str) -> str:
    return path.rpartition("/")[2].lstrip(".").partition(".")[0]
