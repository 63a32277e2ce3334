"""Check what notes cite against their project. `freshness_store` caches the results."""

import os
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cached_property
from itertools import chain
from typing import NamedTuple

from reviewer.errors import Refused
from reviewer.markdown.claims import Claim
from reviewer.memory.digests import fingerprint
from reviewer.memory.model import Memory
from reviewer.progress import Report, silent
from reviewer.project.citations import Citation
from reviewer.project.history import Commit, History
from reviewer.project.paths import as_listed, respelled
from reviewer.project.proof import Proof, Question
from reviewer.project.removal_phrases import is_a_log, speaks_of_a_change
from reviewer.project.repository import Repository
from reviewer.project.tree import folders_of
from reviewer.project.watch import NOTHING, watch_for
from reviewer.stash.cited import Cited, cited_by
from reviewer.stash.freshness import Freshness, OpenClaim, StaleCitation
from reviewer.stash.freshness_store import Checked, FreshnessStore
from reviewer.stash.line_commits import LineCommits
from reviewer.stash.stash import Stash

NO_PROJECT = (
    "No project was found for this stash, so what its notes cite is not checked. "
    "Name one with --project DIR, or with `project` in the config file."
)
_COMMITS_SHOWN = 5
_LINE_NUMBER = re.compile(r":\d|#L\d")


class _Asked(NamedTuple):
    cited: Cited
    questions: list[Question]  # one for each commit at which its line may have stood; its lock's, then the later first
    confirmed: int | None = None
    is_committed: bool = False  # its note is, so its line may be older than its date


class Verifier:
    """Checks notes against the project as it was when first asked, so make one for each run."""

    def __init__(self, stash: Stash, report: Report = silent) -> None:
        self._stash = stash
        self._report = report
        self._known: dict[Memory, Freshness] = {}
        self._store: FreshnessStore | None = None

    @cached_property
    def repository(self) -> Repository | None:
        project = self._stash.project
        is_home = str(project) == self._stash.settings.home and not self._stash.settings.project
        return Repository(project, self._stash.cache) if project and not is_home else None

    @property
    def notices(self) -> list[str]:
        """Sentences that say what could not be checked."""
        return self.repository.notices if self.repository else [NO_PROJECT]

    def read_history(self) -> History | None:
        """Read the project's log now, so that it is cached by the time that a check needs it."""
        return self.repository.history if self.repository else None

    def signature(self) -> str:
        """Return a text that changes with what is stale and with the project's files, but not with every edit."""
        if self.repository is None:
            return ""
        stale = [citation for freshness in self.of_current().values() for citation in freshness.stale]
        return fingerprint(repr(stale), *self.repository.files)

    def of_current(self) -> dict[str, Freshness]:
        """Return the freshness of each current note, by ref. A retired one is history already."""
        if self.repository is None:
            return {}
        memories = (memory for _, memory in sorted(self._stash.memories.items()))
        return self.of(memory for memory in memories if memory.current and not memory.parent)

    def of(self, memories: Iterable[Memory]) -> dict[str, Freshness]:
        wanted, repository = list(memories), self.repository
        if repository is None:
            return {memory.ref: Freshness() for memory in wanted}
        if unknown := [memory for memory in wanted if memory not in self._known]:
            self._learn(repository, unknown)
        return {memory.ref: self._known[memory] for memory in wanted}

    def _learn(self, repository: Repository, memories: list[Memory]) -> None:
        self._store = self._store or FreshnessStore(self._stash, repository)
        self._known |= self._store.load(memories)
        checked = self._check(repository, self._store, [memory for memory in memories if memory not in self._known])
        self._known |= {memory: result.freshness for memory, result in checked.items()}
        self._store.save(checked)

    def _check(self, repository: Repository, store: FreshnessStore, memories: list[Memory]) -> dict[Memory, Checked]:
        checked = {memory: Checked(Freshness(), {}, NOTHING) for memory in memories}
        if citing := self._citing(memories):
            self._report("Reading the project's history", 0, 0)
            asked = self._dated(repository, citing)
            questions = {
                memory: [question for one in of_note for question in one.questions] for memory, of_note in asked.items()
            }
            proofs = repository.prove(chain.from_iterable(questions.values()), store.known_answers(asked))
            last_commit = len(repository.history.commits) - 1 if repository.history else 0
            for memory, of_note in asked.items():
                answers = {question: proofs.get(question) for question in questions[memory]}
                watch = watch_for(answers, self._stash.file_of(memory).name, last_commit)
                checked[memory] = Checked(_Note(repository, memory.ref, of_note, proofs).freshness(), answers, watch)
        # What an instruction file finds from its own folder is not asked about, so no watch covers it.
        for memory in filter(_is_nested, memories):
            checked[memory] = checked[memory]._replace(watch=checked[memory].watch._replace(any_change=True))
        return checked

    def _citing(self, memories: list[Memory]) -> dict[Memory, list[Cited]]:
        citing: dict[Memory, list[Cited]] = {}
        with ThreadPoolExecutor(1) as meanwhile:
            for done, memory in enumerate(memories):
                if not done % 100:
                    self._report("Reading citations", done, len(memories))
                with suppress(Refused):
                    if cited := self._cited_by(memory):
                        if not citing:
                            meanwhile.submit(self.read_history)
                        citing[memory] = cited
        return citing

    def _cited_by(self, memory: Memory) -> list[Cited]:
        """Return what has to be proved. A path that an instruction file finds from its own folder needs no proof."""
        all_cited = cited_by(self._stash, memory)
        if not _is_nested(memory):
            return all_cited
        folder = self._stash.file_of(memory).parent
        return [
            cited
            for cited in all_cited
            if cited.citation.kind != "path" or not os.path.exists(folder / cited.citation.name)
        ]

    def _dated(self, repository: Repository, citing: dict[Memory, list[Cited]]) -> dict[Memory, list[_Asked]]:
        stash, history = self._stash, repository.history
        committed = repository.line_ages(map(stash.file_of, citing))
        asked = {}
        for memory, all_cited in citing.items():
            ages = committed.get(stash.file_of(memory))
            dates = LineCommits(stash, memory, history, ages) if history else None
            provable = (cited for cited in all_cited if repository.may_prove(cited.citation))
            asked[memory] = [_asked(cited, dates)._replace(is_committed=ages is not None) for cited in provable]
        return asked


def _is_nested(memory: Memory) -> bool:
    """Tell whether it is an instruction file in a subfolder of the project."""
    return memory.is_instructions and "/" in memory.ref


def _asked(cited: Cited, dates: LineCommits | None) -> _Asked:
    kind, name, _, owner, beside, files = cited.citation
    confirmed = dates.confirmed(cited.claim.text) if dates else None
    written = dates.written(cited.line_text, name) if dates else []
    places: list[int | None] = [place for place in (confirmed, *written) if place is not None]
    return _Asked(cited, [Question(kind, name, owner, place, beside, files) for place in places or [None]], confirmed)


class _Note:
    """One note's share of the proofs."""

    def __init__(
        self, repository: Repository, ref: str, all_asked: list[_Asked], proofs: dict[Question, Proof]
    ) -> None:
        self._repository = repository
        self._ref = ref
        answered = _with_moved_folders(repository, [(asked, _answer(asked, proofs)) for asked in all_asked])
        self._proved = _without_what_the_note_knows(ref, answered)
        self._later: defaultdict[Claim, set[Commit]] = defaultdict(set)
        for asked, proof in self._proved:
            since = asked.questions[-1 if asked.confirmed is None else 0]
            self._later[asked.cited.claim].update(repository.commits_since(since, proof))
        self._other_paths = defaultdict(list)  # those of each claim that are not reported
        stale = {asked.cited for asked, proof in self._proved if proof.status != "holds"}
        for cited in (asked.cited for asked in all_asked):
            if cited.citation.kind == "path" and cited not in stale:
                self._other_paths[cited.claim].append(cited.citation.name)
        self._live = {asked.cited.claim for asked, proof in answered if proof.status != "gone"}

    def freshness(self) -> Freshness:
        failed = ((asked, proof) for asked, proof in self._proved if proof.status != "holds")
        stale = tuple(dict.fromkeys(self._stale(asked, proof) for asked, proof in failed))
        names = {asked.cited.citation.name for asked, _ in self._proved}
        holding = names - {citation.name for citation in stale}
        commits = set().union(*self._later.values())
        return Freshness(len(holding), len(names), len(commits), stale, tuple(self._open_claims()))

    def _stale(self, asked: _Asked, proof: Proof) -> StaleCitation:
        assert proof.status != "holds"
        repository, cited = self._repository, asked.cited
        history, is_path = repository.history, cited.citation.kind == "path"
        folders = map(repository.from_project, proof.folder or ()) if is_path else proof.folder or ()
        return StaleCitation(
            ref=self._ref,
            line=cited.line,
            name=cited.citation.name,
            kind=cited.citation.kind,
            status=proof.status,
            now=(repository.from_project(proof.now) if proof.now and is_path else proof.now) or None,
            commit=proof.commit,
            was=repository.from_project(proof.files[0]) if proof.files else "",
            replacement=proof.replacement,
            folder=" → ".join(f"{folder}/" for folder in folders),
            sure=proof.sure,
            claim=cited.claim.text,
            among_live=cited.claim in self._live,
            confirmed=history.commits[asked.confirmed] if history and asked.confirmed is not None else None,
            parts=tuple(map(repository.from_project, proof.parts)),
            doubtful=_is_doubtful(cited, proof) or self._lost_a_sibling(cited, proof),
            code=proof.code,
        )

    def _lost_a_sibling(self, cited: Cited, proof: Proof) -> bool:
        """Tell whether the same commit may have removed another path of the claim, which would stay unmarked."""
        if proof.status != "gone" or proof.commit is None:
            return False
        others = (name for name in self._other_paths[cited.claim] if f"/{as_listed(name)}/" not in f"/{proof.files[0]}")
        return any(self._repository.removed_with(proof.commit, name) for name in others)

    def _open_claims(self) -> Iterator[OpenClaim]:
        from reviewer.text.status import is_open

        for claim, commits in self._later.items():
            if commits and claim.box != "done" and (claim.box == "open" or is_open(claim.text, claim.heading)):
                newest = sorted(commits, key=lambda commit: (-commit.at, commit.id))
                yield OpenClaim(claim.line, claim.text, tuple(newest[:_COMMITS_SHOWN]), len(newest))


def _answer(asked: _Asked, proofs: dict[Question, Proof]) -> Proof | None:
    """Return the proof that counts: a stale one before one that holds, and a timely one before a late one."""
    answers = [proofs[question] for question in asked.questions if question in proofs]
    answers = [answer for answer in answers if asked.is_committed or answer.now or not answer.late]
    return min(answers, key=lambda answer: (answer.status == "holds", answer.late), default=None)


def _with_moved_folders(
    repository: Repository, answers: list[tuple[_Asked, Proof | None]]
) -> list[tuple[_Asked, Proof]]:
    """Return the answers that there are, with more for the folders that the note's own paths show to have moved.

    Such a folder changes in the whole note: as a bare `lib/`, and in the path of a file that was only planned.
    """
    moved = {}
    for asked, proof in answers:
        if proof and proof.folder and asked.cited.citation.kind == "path" and proof.replacement:
            top = as_listed(asked.cited.citation.name).partition("/")[0]
            has_left = not proof.folder[1].startswith(f"{proof.folder[0]}/")
            if has_left and posixpath.basename(proof.folder[0]) == top != posixpath.basename(proof.folder[1]):
                moved[top] = proof
    known = {proof.now for _, proof in answers if proof} | folders_of(proof.now for _, proof in answers if proof)

    def with_folder(citation: Citation, proof: Proof | None) -> Proof | None:
        top, slash, rest = as_listed(citation.name).partition("/")
        if citation.kind != "path" or "/" not in citation.name or top not in moved or (proof and rest):
            return proof
        old, new = (folder + slash + rest for folder in moved[top].folder or ())
        if rest and posixpath.dirname(new) not in known:
            return proof
        spelled = respelled(citation.name, old, new)
        is_sure = moved[top].sure and os.path.exists(repository.root / new)  # else it may be a placeholder
        return moved[top]._replace(files=(old,), now=new, replacement=spelled, parts=(), sure=is_sure)

    answered = ((asked, with_folder(asked.cited.citation, proof) if moved else proof) for asked, proof in answers)
    return [(asked, proof) for asked, proof in answered if proof]


def _without_what_the_note_knows(ref: str, answered: list[tuple[_Asked, Proof]]) -> list[tuple[_Asked, Proof]]:
    """Leave out the stale names that are history, and those that the note itself calls gone or moved."""
    stale = [(asked.cited, proof) for asked, proof in answered if proof.status != "holds"]
    body = next((asked.cited.source for asked, _ in answered if not asked.cited.header_line), "")
    if stale and is_a_log(ref, body):
        return [(asked, proof) for asked, proof in answered if proof.status == "holds"]
    called_gone = {
        _subject(cited, proof) for cited, proof in stale if proof.status == "gone" and cited.stance == "gone"
    }

    def is_known(cited: Cited, proof: Proof) -> bool:
        if cited.is_said_to_be_gone or _subject(cited, proof) in called_gone:
            return True
        if proof.late and speaks_of_a_change(cited.claim):
            return True
        return any(cited.also_cites(name) for name in (proof.replacement, proof.now) if name)

    return [(asked, proof) for asked, proof in answered if proof.status == "holds" or not is_known(asked.cited, proof)]


def _is_doubtful(cited: Cited, proof: Proof) -> bool:
    """Tell whether the line may be right as it is, or may still be wrong after the edit."""
    if proof.status == "moved":  # a new place does no harm in an example, but its line number may be another
        return not proof.intact and bool(_LINE_NUMBER.match(cited.source, cited.citation.end))
    return proof.late or cited.stance == "doubtful" or speaks_of_a_change(cited.claim)


def _subject(cited: Cited, proof: Proof) -> str:
    return proof.files[0] if cited.citation.kind == "path" else cited.citation.name
