"""What a model is asked, best first: the rules' guesses, and what they may have missed."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice, permutations
from typing import Literal, NamedTuple

from reviewer.analysis.context import ScanContext
from reviewer.analysis.scope import Passage
from reviewer.findings import categories
from reviewer.findings.finding import Finding
from reviewer.findings.keys import claims_key, pair_key
from reviewer.llm import questions, trust
from reviewer.llm.questions import Prompt, worded
from reviewer.markdown.claims import flat
from reviewer.project.excerpts import excerpts_for
from reviewer.project.history import Commit
from reviewer.scan import answered
from reviewer.scan.leads import is_short, leads
from reviewer.scan.signs import is_open, tells_of_change
from reviewer.stash.freshness import Freshness
from reviewer.text import status
from reviewer.text.secrets import masked, secrets_in
from reviewer.text.words import words_of

QUESTIONS_PER_NOTE = 5  # in all, so that a long note can have what a short one does not need
_QUESTIONS_PER_CLAIM = _QUESTIONS_PER_GUESS = 3
_MOST_ANCHORS = 50
_OPEN_CLAIM = 0.6  # its promise, beside that of a pair
_CODE_LINES = 5
_REWORDED_FROM = 0.6  # cosine
_GUESS_BONUS = 1.0  # a guess of the rules is before the person already, so an answer to it always counts


class Question(NamedTuple):
    kind: Literal["outdated", "repeated", "done"]
    promise: float
    old: Passage  # the claim in doubt
    new: Passage | None = None
    guess: Finding | None = None  # of the rules, which the answer upholds or dismisses
    commits: tuple[Commit, ...] = ()
    code: tuple[str, ...] = ()

    @property
    def passages(self) -> tuple[Passage, ...]:
        return (self.old, self.new) if self.new else (self.old,)

    @property
    def task(self) -> str:
        if self.kind != "outdated":
            return trust.COMMITS if self.kind == "done" else trust.DUPLICATES
        is_plain = all(is_short(each.note) and not each.claim.context for each in self.passages)
        return trust.SHORT if is_plain else trust.LONG

    @property
    def prompt(self) -> Prompt:
        if self.new is None:
            return questions.settle(worded(self.old.claim), [masked(each.subject) for each in self.commits], self.code)
        ask = questions.outdated if self.kind == "outdated" else questions.repeated
        return ask(worded(self.old.claim), worded(self.new.claim))

    def record(self) -> dict[str, object]:
        claims = [{"ref": each.note.ref, "line": each.claim.line, "text": each.text} for each in self.passages]
        return {"kind": self.kind, "claims": claims}


def worklist(context: ScanContext, found: Iterable[Finding]) -> list[Question]:
    """`found` is what the rules found. The list depends on no answer, so a rescan has the same one."""
    return _Worklist(context).questions(sorted(found, key=lambda finding: finding.id))


class _Worklist:
    def __init__(self, context: ScanContext) -> None:
        self._context = context
        self._listed: list[Question] = []
        self._per_claim = Counter[Passage]()
        self._met: set[frozenset[tuple[str, str]]] = set()

    def questions(self, found: list[Finding]) -> list[Question]:
        context = self._context
        most = QUESTIONS_PER_NOTE * sum(not each.memory.outside for each in context.notes)
        guesses = list(self._guesses(found))
        for finding in (each for each in found if each.relation != "none"):
            self._met.update(map(frozenset, _pairs_of(finding)))
        pairs = (Question("outdated", *lead) for scope in context.scopes for lead in leads(context, scope))
        for question in sorted((*guesses, *pairs, *self._open_claims()), key=lambda each: -round(each.promise, 3)):
            if len(self._listed) >= most:
                break
            self._add(question)
        rewordings = (each._replace(kind="repeated") for each in self._listed if self._may_repeat(each))
        ranked = sorted((*self._listed, *rewordings), key=lambda each: -round(each.promise, 3))
        return ranked[:most]

    def _may_repeat(self, question: Question) -> bool:
        """Two short notes that are close in meaning, one of which could go whole."""
        if question.new is None or question.guess or not answered.repeated(self._context, question.old, question.new):
            return False
        first, second = self._context.embeddings.of_texts([each.text for each in question.passages]).astype("float32")
        return float(first @ second) >= _REWORDED_FROM

    def _add(self, question: Question) -> None:
        if question.new and not question.guess:
            texts = frozenset((each.note.ref, flat(each.text)) for each in question.passages)
            pair = None if texts in self._met else self._in_order(question.old, question.new)
            if pair is None:
                return
            self._met.add(texts)
            question = question._replace(old=pair[0], new=pair[1])
        if self._per_claim[question.old] < _QUESTIONS_PER_CLAIM and not self._is_settled(question):
            if any(secrets_in(f"{each.claim.context}\n{each.text}") for each in question.passages):
                return
            self._per_claim[question.old] += 1
            self._listed.append(question._replace(code=self._code(question.old)) if question.commits else question)

    def _guesses(self, found: list[Finding]) -> Iterator[Question]:
        every = (each for scope in self._context.scopes for each in reversed(scope.passages))
        passages = {(each.note.ref, flat(each.text)): each for each in every}
        for finding in (each for each in found if each.unsure or self._context.judges.forced):
            is_conflict = finding.relation == "conflict"
            if not (is_conflict or (finding.category is categories.DUPLICATE and len(finding.evidence) == 2)):
                continue
            for a, b in islice(_pairs_of(finding), _QUESTIONS_PER_GUESS):
                if a in passages and b in passages and a[1] != b[1]:
                    pair = (passages[a], passages[b])
                    old, new = (
                        self._by_age(*pair)
                        if finding.category.favoured is None
                        else pair[:: finding.category.favoured or -1]
                    )
                    promise = finding.confidence + _GUESS_BONUS
                    yield Question("outdated" if is_conflict else "repeated", promise, old, new, finding)

    def _open_claims(self) -> Iterator[Question]:
        """The more that a later commit says of the claim's own matter, the likelier it has settled it."""
        freshness = self._context.verifier.of_current()
        for passage in (each for scope in self._context.scopes for each in scope.passages if is_open(each)):
            known = freshness.get(passage.note.ref, Freshness()).to_reread
            if commits := next((each.commits for each in known if each.text == passage.text), None):
                shared = max(len(words_of(each.subject) & passage.words) for each in commits)
                yield Question("done", _OPEN_CLAIM * (1 + min(shared, 4) / 2), passage, commits=commits)

    def _code(self, passage: Passage) -> tuple[str, ...]:
        """Where it is cited, and the lines just below."""
        project = self._context.stash.project
        excerpts = excerpts_for(project, passage.claim, {}) if project else []
        lines = (line for each in excerpts if each.line for line in each.lines[each.line - each.first :])
        return tuple(masked(line.strip()) for line in islice(filter(str.strip, lines), _CODE_LINES))

    def _in_order(self, a: Passage, b: Passage) -> tuple[Passage, Passage] | None:
        """The claim in doubt first. A record is history, and overtakes only what came before it, or what it ends."""
        old, new = self._by_age(a, b)
        ends_it = tells_of_change(old) and not tells_of_change(new)
        if old.note.memory.kind == "instructions" or (ends_it and (is_open(new) or old.claim.role == "record")):
            old, new = new, old
        in_doubt = old.claim.role == "standing" and not old.note.memory.outside and not status.is_marked(old.text)
        return (old, new) if in_doubt else None

    def _by_age(self, a: Passage, b: Passage) -> tuple[Passage, Passage]:
        """Of two claims of one age, the later is the one that tells of a change; or else the lower in the file."""
        if self._context.is_later(a, b):
            return b, a
        if self._context.is_later(b, a):
            return a, b
        old, new = sorted((a, b), key=_lateness)
        return old, new

    def _is_settled(self, question: Question) -> bool:
        """No proposal could come of it."""
        decided, memories = self._context.decided, [each.note.memory for each in question.passages]
        if all(each.note.memory.hot or flat(each.text) in each.note.memory.sealed_claims for each in question.passages):
            return True
        texts = [each.text for each in question.passages]
        return bool(decided) and (
            claims_key("conflict", memories[0], texts) in decided or pair_key(memories[0], memories[-1]) in decided
        )


def _lateness(passage: Passage) -> tuple[object, ...]:
    claim = passage.claim
    return claim.role == "record", tells_of_change(passage), not is_open(passage), passage.note.ref, claim.line


def _pairs_of(finding: Finding) -> Iterator[tuple[tuple[str, str], tuple[str, str]]]:
    """The claims that it sets against each other, by ref and text."""
    if finding.relation == "conflict":
        pairs = (pair for pair in permutations(finding.anchors[:_MOST_ANCHORS], 2) if pair[0].slot == pair[1].slot)
        yield from (((a.ref, flat(a.text)), (b.ref, flat(b.text))) for a, b in pairs if a.side < b.side)
    else:
        quotes = [(each.ref, flat(each.text)) for each in finding.quotes]
        yield from zip(quotes[::2], quotes[1::2], strict=False)
