from hypothesis import given
from hypothesis import strategies as st

from reviewer.memory.chain import walk
from reviewer.memory.links import Links
from reviewer.memory.model import Memory
from reviewer.memory.states import State

REFS = st.sampled_from("abcdefg")


def linked(successors):
    return Links(
        {ref: Memory(ref, "", "", "", "", State.SUPERSEDED, superseded_by=tuple(to)) for ref, to in successors.items()}
    )


@given(st.dictionaries(REFS, st.lists(REFS, max_size=3)))
def test_one_pass_finds_the_cycles_and_ends_that_a_walk_from_each_memory_finds(successors):
    links = linked(successors)
    for ref in successors:
        reached = {other for other, _ in walk(ref, links.successors)}
        assert links.is_on_cycle(ref) == (ref in reached)
        assert set(links.ends(ref)) == {other for other in reached if not successors.get(other)}


def test_a_chain_may_be_longer_than_the_call_stack_is_deep():
    links = linked({str(number): [str(number + 1)] for number in range(5000)})
    assert all(links.ends(str(n)) == ["5000"] and not links.is_on_cycle(str(n)) for n in range(5000))
