import pytest

from tests.support.stashes import Stash

RULE = "Fares are rounded half-to-even."
PORT = "The staging database listens on port 5433."
LOG = f"# Staging\n\n- It is reset each night.\n- {PORT}\n- Its owner is the platform team.\n"


@pytest.fixture
def stash(tmp_path):
    store = Stash(tmp_path / "memory", "")
    store.write("MEMORY", "- [Rule](rule.md) — rounding\n- [Log](log.md) — staging\n")
    store.add("rule", RULE, name="rule")
    store.write("log", LOG)
    return store


@pytest.fixture
def sealed(open_review):
    """`rule` is sealed as a whole, and one claim of `log`."""
    review = open_review()
    review.lock("rule")
    review.lock_claim("log", 4)
    return review
