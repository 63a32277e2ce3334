import pytest

from tests.support.projects import source

RULES = """# Kiln

- Firing curves are in `kiln/curves.py`.
- Never fire above 1280 degrees.

Ask before ordering clay.
"""


@pytest.fixture
def kiln(project):
    """A project with one note, and an AGENTS.md that cites a file."""
    files = {"AGENTS.md": RULES, "kiln/curves.py": source("curves"), "kiln/glaze.py": source("glaze")}
    project.commit("Start", files, MEMORY="- [tone](tone.md) — How to answer", tone="Keep answers short.")
    return project


@pytest.fixture
def stash(kiln):
    return kiln.stash


@pytest.fixture
def agents(kiln):
    return kiln.root / "AGENTS.md"
