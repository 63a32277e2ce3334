import pytest

from reviewer.local_reader import make_reader
from reviewer.progress import silent

POOL = "POOL_SIZE = 20\n\n\ndef connect(retries=3):\n    return open_pool(POOL_SIZE)\n"


@pytest.fixture
def shop(tmp_path, ollama):
    """A project with two notes, and a model that can call tools."""
    from tests.support.projects import Project

    ollama.models = {"stub:latest": ["completion", "tools"]}
    (tmp_path / "shop").mkdir()
    project = Project(tmp_path / "shop")
    project.commit(
        "Start",
        {"src/db.py": POOL.replace("20", "5"), "src/mail.py": "SENDER = 'shop'\n"},
        db="- The pool holds 5 connections (`POOL_SIZE`).\n- `connect()` retries 3 times.",
        mail="- Ines likes short mails.",
    )
    project.grown = project.commit("Grow the pool for the winter sale", {"src/db.py": POOL})
    return project


@pytest.fixture
def audit(shop, open_review):
    """Audit the shop in a newly opened review, which is left in `audit.review`."""

    def audit_it(*refs, budget=None, stop=None, root=None, **settings):
        review = audit_it.review = open_review(root or shop.stash.root, **{"judge": "ollama"} | settings)
        return review.audit.run(make_reader(review.stash, silent), *refs, budget=budget, stop=stop)

    return audit_it
