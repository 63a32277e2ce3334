import difflib
from unittest.mock import patch

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reviewer.markdown import diff as matching
from reviewer.markdown.diff import FileChange, unified

LINES = st.lists(st.sampled_from(["", "## Run", "- ok", "- failed", "done"]), max_size=40)


@given(LINES, LINES, st.sampled_from([8, 8000]))
def test_the_steps_lead_from_the_old_lines_to_the_new(old, new, window):
    with patch.object(matching, "_WINDOW", window):
        steps = matching.LineMatcher(old, new).get_opcodes()
    assert [line for _, a, b, _, _ in steps for line in old[a:b]] == old
    assert [line for tag, a, b, c, d in steps for line in (old[a:b] if tag == "equal" else new[c:d])] == new


@pytest.mark.parametrize(("old", "new"), [("abcdefghijklm", "aBcdefghijkm"), ("", "a"), ("ab", ""), ("a", "a")])
def test_a_diff_has_the_usual_form(old, new):
    expected = difflib.unified_diff(list(old), list(new), "a/x.md", "b/x.md", lineterm="")
    assert unified(FileChange("x.md", "\n".join(old).encode(), "\n".join(new).encode())).splitlines() == list(expected)


def test_a_long_log_whose_lines_repeat_shows_only_the_lines_that_changed():
    old = [f"- status {row % 170}" for row in range(30_000)]
    new = [f"{line} x" if row % 7 == 0 else line for row, line in enumerate(old)]
    assert unified(FileChange("x.md", "\n".join(old).encode(), "\n".join(new).encode())).count("\n+- ") == 4286
