"""The summary of a memory that lists, rules and scans work from. It holds no body."""

from typing import Literal, NamedTuple, Protocol

from reviewer.memory.states import CURRENT, State

# An index lists notes. A main file holds facts of its own, and is loaded at every start.
# Instructions are files of the project, such as its AGENTS.md. A neighbour's note is another store's, and only read.
FileKind = Literal["note", "index", "main", "instructions", "neighbour"]
DatedBy = Literal["header", "name", "text", "git", "first seen", "baseline", ""]
Seal = Literal["", "intact", "broken"]


class Memory(NamedTuple):
    ref: str
    digest: str  # of the bytes; empty where the file could not be read at all
    content_hash: str  # of all that it says, however the header is laid out
    text_hash: str  # of description and body: what a judge sees
    body_digest: str
    state: State
    hot: bool = False
    description: str = ""
    name: str = ""
    scope: str = ""
    parent: str = ""  # the memory that an akm twin, or a promoted copy, was made from
    since: float | None = None  # when it became true
    expires: float | None = None
    tags: tuple[str, ...] = ()
    contradicted_by: tuple[str, ...] = ()
    superseded_by: tuple[str, ...] = ()
    problems: tuple[str, ...] = ()
    misread: tuple[str, ...] = ()  # what the agent's own tool reads differently from us
    dated_by: DatedBy = ""
    seal: Seal = ""
    kind: FileKind = "note"
    store: str = ""  # the agent whose memory it is, where a stash holds several
    sealed_claims: tuple[str, ...] = ()  # each on one line

    @property
    def outside(self) -> bool:
        """Whether it belongs to another store, so that nothing here may write it."""
        return self.kind == "neighbour"

    @property
    def is_instructions(self) -> bool:
        return self.kind == "instructions"

    @property
    def in_stash(self) -> bool:
        """Whether it is one of the stash's own files. Only those give way where two texts repeat or disagree."""
        return self.kind not in ("instructions", "neighbour")

    @property
    def retirable(self) -> bool:
        """Whether a proposal may take the whole file out of use."""
        return self.kind == "note" and not self.hot and not self.sealed_claims

    @property
    def shared_scope(self) -> str:
        """Its scope without the agent that keeps it. Memories are compared only where this is equal."""
        return self.scope.removeprefix(f"store={self.store}").strip() if self.store else self.scope

    @property
    def current(self) -> bool:
        return self.state in CURRENT

    @property
    def compared(self) -> bool:
        """Whether a scan compares it with others.

        A deprecated one counts: it may be folded into a newer one.
        """
        return (self.current or self.state == State.DEPRECATED) and not self.parent

    @property
    def keep_priority(self) -> tuple[object, ...]:
        """A key that ranks notes which say the same. The highest is kept."""
        confirmed = (self.seal == "intact", self.hot, bool(self.sealed_claims), self.state == State.ASSERTED)
        return (self.current, *confirmed, self.expires is None, self.since or 0, -len(self.ref), self.ref)

    @property
    def successors(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(self.contradicted_by + self.superseded_by))

    def expired(self, now: float) -> bool:
        return self.expires is not None and self.expires < now


def newer_of(a: Memory, b: Memory) -> Memory | None:
    return a if is_later(a, b) else b if is_later(b, a) else None


class HasDate(Protocol):
    @property
    def since(self) -> float | None: ...

    @property
    def dated_by(self) -> DatedBy: ...


def is_later(a: HasDate, b: HasDate) -> bool:
    """Tell whether `a` is known to be newer than `b`.

    A baseline date only says that a text existed by then, so it can prove "older" but never "newer".
    """
    return a.since is not None and b.since is not None and a.since > b.since and a.dated_by != "baseline"
