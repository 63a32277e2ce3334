"""Any mix of actions, outside edits, undos and restarts keeps the rules of the memory model."""

import shutil
import tempfile
from contextlib import suppress

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from reviewer import Review, Settings
from reviewer.errors import Refused
from reviewer.memory.chain import walk
from tests.support.stashes import Clock, Stash, note

REFS = st.sampled_from("abcde")


class Controller(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.stash = stash = Stash(tempfile.mkdtemp())
        stash.write("a", note("The api port is 80.", "2026-01-01").replace("\n", "\r\n"))
        stash.add("b", "The api port is 81.", "2026-02-01", state="asserted")
        stash.add("c", "The api port is 82. Logs rotate daily.", "2026-03-01")
        stash.write("d", "The api port is 80.")
        stash.add("e", "The api port is 83.", "2026-04-01", scope_user="ines")
        self.settings = Settings(judge="builtin", embeddings="lexical", clock=Clock())
        self.review = Review(stash.root, self.settings)
        self.review.scan()
        self.undo_stack = []  # the files before each operation since the last outside edit
        self.dates = {memory.ref: memory.since for memory in self.review.memories()}

    def teardown(self):
        while self.undo_stack:
            self.undo()
        self.review.close()
        shutil.rmtree(self.stash.root)

    def attempt(self, action):
        before = self.stash.snapshot()
        try:
            outcome = action()
        except Refused:
            assert self.stash.snapshot() == before
            return False
        if outcome.operation:
            self.undo_stack.append(before)
        return True

    @rule(ref=REFS, name=st.sampled_from(["lock", "unlock"]))
    def lock_or_unlock(self, ref, name):
        assert self.attempt(lambda: getattr(self.review, name)(ref))
        memory = self.review.memory(ref)
        assert (memory.hot, memory.seal) == ((True, "intact") if name == "lock" else (False, ""))
        assert name == "unlock" or memory.state != "active"

    @rule(
        ref=REFS,
        by=REFS,
        name=st.sampled_from(["contradict", "supersede", "deprecate", "archive", "restore"]),
        force=st.booleans(),
    )
    def mark(self, ref, by, name, force):
        was, link = self.review.memory(ref), {"by": by} if name in ("contradict", "supersede") else {}
        self.attempt(lambda: getattr(self.review, name)(ref, force=force, **link))
        now = self.review.memory(ref)
        assert now.hot == was.hot and (force or not was.hot or now.digest == was.digest)

    @rule(position=st.integers(0, 5), bulk=st.booleans())
    def accept(self, position, bulk):
        if pending := self.review.proposals():
            was = {memory.ref: memory for memory in self.review.memories()}
            chosen = pending if bulk else [pending[position % len(pending)]]
            self.attempt(lambda: self.review.accept(*chosen))
            for memory in self.review.memories():
                old = was[memory.ref]
                assert not old.hot or memory.digest == old.digest
                assert (old.state, memory.state) != ("asserted", "active")
                assert old.state != "deprecated" or not memory.current
                if old.current and not memory.current:
                    ends = self.review.stash.links.ends(memory.ref)
                    assert ends and all(self.review.memory(end).current for end in ends)

    @rule()
    def scan(self):
        before = self.stash.snapshot()
        self.review.scan()
        assert self.stash.snapshot() == before

    @rule(ref=REFS, port=st.integers(80, 84))
    def outside_edit(self, ref, port):
        sealed = self.review.memory(ref).seal
        self.stash.write(ref, self.stash.read(ref) + f"\nThe admin port is {port}.")
        edited = self.stash.read(ref)
        with suppress(Refused):
            self.review.undo()
        assert self.stash.read(ref) == edited
        self.review.refresh()
        assert ref in [change.ref for change in self.review.history.changes()]
        assert not sealed or self.review.memory(ref).seal != "intact"
        self.undo_stack.clear()
        self.dates[ref] = self.review.memory(ref).since

    @precondition(lambda self: self.undo_stack)
    @rule()
    def undo(self):
        self.review.undo()
        assert self.stash.snapshot() == self.undo_stack.pop()

    @precondition(lambda self: self.undo_stack)
    @rule()
    def undo_and_redo(self):
        before = (self.stash.snapshot(), self.review.memories())
        self.review.undo()
        self.review.redo()
        assert (self.stash.snapshot(), self.review.memories()) == before

    @rule()
    def restart(self):
        before = (self.review.memories(), [proposal.id for proposal in self.review.proposals()])
        self.review.close()
        self.review = Review(self.stash.root, self.settings)
        assert (self.review.memories(), [proposal.id for proposal in self.review.proposals()]) == before

    @invariant()
    def rules_hold(self):
        for memory in self.review.memories():
            assert memory.ref not in dict(walk(memory.ref, self.review.stash.links.successors))
            assert memory.since == self.dates[memory.ref] and not memory.problems
        for proposal in self.review.proposals():
            assert len({memory.scope for memory in proposal.memories}) == 1
            assert not any(memory.hot for memory in proposal.losers)
            assert proposal.winner is None or proposal.winner.current


TestSitting = Controller.TestCase
TestSitting.settings = settings(max_examples=40, stateful_step_count=20)
