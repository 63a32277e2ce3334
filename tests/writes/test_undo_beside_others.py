"""Undoing the edit of a claim in a note that the agent has written to since."""

import pytest

from reviewer.errors import Stale

BODY = "- The oven is on socket 4.\n- Trays are in the hall.\n"


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(("above", "below"), [("", "- Gloves are blue.\n"), ("# Kitchen\n\n", "")])
def test_what_the_agent_added_stays_through_undo_and_redo(stash, open_review, newline, above, below):
    def spelled(text):
        return text.replace("\n", newline).encode()

    stash.write("kitchen", BODY)
    file = stash.path("kitchen")
    file.write_bytes(spelled(BODY))
    review = open_review()
    review.contradict_claim("kitchen", 1, new="The oven is on socket 6.")
    file.write_bytes(edited := spelled(above) + file.read_bytes() + spelled(below))
    review.undo()
    assert file.read_bytes() == spelled(above + BODY + below)
    review.redo()
    assert file.read_bytes() == edited


def test_it_is_refused_where_the_agent_changed_that_line(stash, open_review):
    stash.write("kitchen", BODY)
    review = open_review()
    review.contradict_claim("kitchen", 1, new="The oven is on socket 6.")
    stash.write("kitchen", theirs := BODY.replace("4", "9"))
    with pytest.raises(Stale):
        review.undo()
    assert stash.read("kitchen") == theirs
