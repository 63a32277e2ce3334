import re
import subprocess
import sys

import pytest

from reviewer.cli.config import load_config
from reviewer.ui.actions import Keymap
from tests.manual import DOCS, PAGES


def example(page, language):
    return re.search(rf"```{language}\n(.*?)```", (DOCS / page).read_text(encoding="utf-8"), re.S)[1]


@pytest.mark.parametrize("name", PAGES)
def test_a_generated_page_is_up_to_date(name):
    assert (DOCS / name).read_text(encoding="utf-8") == PAGES[name](), "run: python -m tests.manual"


def test_the_example_config_is_valid(home):
    (home / "config.toml").write_text(example("config.md", "toml"))
    config = load_config(home / "letta/memory")
    assert (config.settings.states, Keymap(config.keys).key("lock")) == ("ledger", "f2")


def test_the_api_example_runs(stash, open_review):
    stash.add("a", "Fact.")
    stash.add("b", "Fact.")
    code = example("api.md", "python").replace('"memory"', repr(str(stash.root)))
    exec(code.replace("Settings(", 'Settings(embeddings="lexical", '), {})
    assert [memory.state for memory in open_review().memories()] == ["active", "superseded"]


def test_listing_loads_no_heavy_library(stash):
    code = (
        "import sys; from reviewer.cli.main import cli; cli(sys.argv[1:], standalone_mode=False); print(*sys.modules)"
    )
    done = subprocess.run([sys.executable, "-c", code, "list", "--stash", stash.root], capture_output=True, text=True)
    loaded = set(done.stdout.split())
    assert "reviewer.review" in loaded and not loaded & {"textual", "numpy", "ollama", "onnxruntime", "httpx", "yaml"}
