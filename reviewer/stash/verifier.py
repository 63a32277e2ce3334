"""Check what notes cite against their project. A result is cached until its note or the project changes."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from reviewer.errors import Refused
from reviewer.ledger.marks import CONFIRMED
from reviewer.markdown.claims import Claim
from reviewer.memory.digests import fingerprint
from reviewer.memory.model import Memory
from reviewer.progress import Report, silent
from reviewer.project.history import Commit
from reviewer.project.proof import Proof, Question
from reviewer.project.repository import Repository
from reviewer.stash.cited import Cited, cited_in
from reviewer.stash.freshness import Freshness, OpenClaim, StaleCitation, pack, unpack
from reviewer.stash.line_commits import LineCommits
from reviewer.stash.stash import Stash

NO_PROJECT = (
    "No project was found for this stash, so what its notes cite is not checked. "
    "Name one with --project DIR, or with `project` in the config file."
)
_CACHE_KIND = "freshness 2"  # raise it whenever a note would get another result
_COMMITS_SHOWN = 5


class _Asked(NamedTuple):
    cited: Cited
    questions: list[Question]  # one for each commit at which its line may have stood; its lock's, then the later first
    confirmed: int | None = None


class Verifier:
    """It sees the project as it was when first asked, so make one for each run."""

    def __init__(self, stash: Stash, report: Report = silent) -> None:
        self._stash = stash
        self._report = report
        self._known: dict[Memory, Freshness] = {}

    @cached_property
    def repository(self) -> Repository | None:
        project = self._stash.project
        is_home = str(project) == self._stash.settings.home and not self._stash.settings.project
        return Repository(project, self._stash.cache) if project and not is_home else None

    @property
    def notices(self) -> list[str]:
        """On what could not be checked."""
        return self.repository.notices if self.repository else [NO_PROJECT]

    def signature(self) -> str:
        """Changes with what is stale, and with the files that a link may lead to. Not with every edit to the code."""
        if self.repository is None:
            return ""
        stale = [each for freshness in self.of_current().values() for each in freshness.stale]
        return fingerprint(repr(stale), *self.repository.files)

    def of_current(self) -> dict[str, Freshness]:
        """A retired note is history already."""
        if self.repository is None:
            return {}
        return self.of(each for _, each in sorted(self._stash.memories.items()) if each.current and not each.parent)

    def of(self, memories: Iterable[Memory]) -> dict[str, Freshness]:
        wanted, repository = list(memories), self.repository
        if repository is None:
            return {memory.ref: Freshness() for memory in wanted}
        if unknown := [memory for memory in wanted if memory not in self._known]:
            self._learn(repository, unknown)
        return {memory.ref: self._known[memory] for memory in wanted}

    def _learn(self, repository: Repository, memories: list[Memory]) -> None:
        cache, refs = self._stash.cache, [memory.ref for memory in memories]
        confirmed, state = self._stash.ledger.marks(CONFIRMED), repository.state
        stamps = {m: fingerprint(state or "", m.digest, m.seal, confirmed.get(m.ref, "")) for m in memories}
        stored = dict(cache.get(_CACHE_KIND, refs)) if state else {}
        for memory in memories:
            if (freshness := unpack(stamps[memory], stored.get(memory.ref))) is not None:
                self._known[memory] = freshness
        fresh = self._check(repository, [memory for memory in memories if memory not in self._known])
        self._known |= fresh
        if state and repository.is_readable:
            cache.put(_CACHE_KIND, [(memory.ref, pack(stamps[memory], each)) for memory, each in fresh.items()])

    def _check(self, repository: Repository, memories: list[Memory]) -> dict[Memory, Freshness]:
        citing = self._citing(repository, memories)
        results = dict.fromkeys(memories, Freshness())
        if citing:
            self._report("Reading the project's history", 0, 0)
            asked = self._dated(repository, citing)
            proofs = repository.prove(q for each in asked.values() for one in each for q in one.questions)
            for memory, each in asked.items():
                results[memory] = _Note(repository, memory.ref, each, proofs).freshness()
        return results

    def _citing(self, repository: Repository, memories: list[Memory]) -> dict[Memory, list[Cited]]:
        citing: dict[Memory, list[Cited]] = {}
        with ThreadPoolExecutor(1) as meanwhile:
            for done, memory in enumerate(memories):
                if not done % 100:
                    self._report("Reading citations", done, len(memories))
                with suppress(Refused):
                    if cited := cited_in(self._stash.document(memory)):
                        if not citing:
                            meanwhile.submit(lambda: repository.history)
                        citing[memory] = cited
        return citing

    def _dated(self, repository: Repository, citing: dict[Memory, list[Cited]]) -> dict[Memory, list[_Asked]]:
        stash, history = self._stash, repository.history
        committed = repository.line_ages(map(stash.file_of, citing))
        asked = {}
        for memory, cited in citing.items():
            dates = LineCommits(stash, memory, history, committed.get(stash.file_of(memory))) if history else None
            asked[memory] = [_asked(each, dates) for each in cited]
        return asked


def _asked(cited: Cited, dates: LineCommits | None) -> _Asked:
    kind, name, _, owner = cited.citation
    confirmed = dates.confirmed(cited.claim.text) if dates else None
    written = dates.written(cited.line_text, name) if dates else []
    places: list[int | None] = [each for each in (confirmed, *written) if each is not None]
    return _Asked(cited, [Question(kind, name, owner, place) for place in places or [None]], confirmed)


class _Note:
    """One note's share of the proofs."""

    def __init__(self, repository: Repository, ref: str, asked: list[_Asked], proofs: dict[Question, Proof]) -> None:
        self._repository = repository
        self._ref = ref
        self._proved: list[tuple[_Asked, Proof]] = []
        self._later: defaultdict[Claim, set[Commit]] = defaultdict(set)
        for each in asked:
            answers = [proofs[question] for question in each.questions if question in proofs]
            proof = min(answers, key=lambda answer: answer.status == "holds", default=None)
            if proof and (proof.status == "holds" or not _is_known(each.cited, proof)):
                self._proved.append((each, proof))
                since = each.questions[-1 if each.confirmed is None else 0]
                self._later[each.cited.claim].update(repository.commits_since(since, proof))
        self._live = {each.cited.claim for each, proof in self._proved if proof.status != "gone"}

    def freshness(self) -> Freshness:
        failed = ((each, proof) for each, proof in self._proved if proof.status != "holds")
        stale = tuple(dict.fromkeys(self._stale(each, proof) for each, proof in failed))
        names = {each.cited.citation.name for each, _ in self._proved}
        holding = names - {each.name for each in stale}
        commits = set().union(*self._later.values())
        return Freshness(len(holding), len(names), len(commits), stale, tuple(self._open_claims()))

    def _stale(self, asked: _Asked, proof: Proof) -> StaleCitation:
        repository, (citation, claim, _, line, _) = self._repository, asked.cited
        now = repository.from_project(proof.now) if proof.now and citation.kind == "path" else proof.now
        history = repository.history
        return StaleCitation(
            self._ref,
            line,
            citation.name,
            citation.kind,
            "moved" if proof.status == "moved" else "gone",
            now or None,
            proof.commit,
            repository.from_project(proof.files[0]),
            proof.replacement,
            " → ".join(f"{repository.from_project(each)}/" for each in proof.folder or ()),
            proof.sure,
            claim.text,
            claim in self._live,
            history.commits[asked.confirmed] if history and asked.confirmed is not None else None,
        )

    def _open_claims(self) -> Iterator[OpenClaim]:
        from reviewer.text.status import is_open

        for claim, commits in self._later.items():
            if commits and claim.box != "done" and (claim.box == "open" or is_open(claim.text, claim.heading)):
                newest = sorted(commits, key=lambda commit: (-commit.at, commit.id))
                yield OpenClaim(claim.line, claim.text, tuple(newest[:_COMMITS_SHOWN]), len(newest))


def _is_known(cited: Cited, proof: Proof) -> bool:
    """The line says that it is gone, or names its new place too."""
    return cited.is_said_to_be_gone or (bool(proof.replacement) and cited.also_cites(proof.replacement))
