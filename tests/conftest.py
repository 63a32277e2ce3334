"""Every test gets a home folder of its own, and an Ollama address that leads to its own stub."""

import atexit
import json
import os
import shutil
import tempfile
from dataclasses import replace

import pytest
from click.testing import CliRunner
from hypothesis import HealthCheck
from hypothesis import settings as hypothesis_settings

from reviewer import Review, Settings
from reviewer.cli.main import cli
from reviewer.resources import SAMPLE_STASH
from tests.support.ollama_stub import OllamaStub
from tests.support.projects import Project
from tests.support.stashes import Clock, Stash

# huggingface_hub reads this once, when it is imported.
os.environ["HF_HOME"] = os.environ.get("REVIEWER_TEST_MODELS") or tempfile.mkdtemp(prefix="reviewer-models-")
if "REVIEWER_TEST_MODELS" not in os.environ:
    atexit.register(shutil.rmtree, os.environ["HF_HOME"], ignore_errors=True)

hypothesis_settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
hypothesis_settings.load_profile("seeded")


@pytest.fixture
def ollama():
    stub = OllamaStub()
    yield stub
    stub.stop()


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch, ollama):
    folder = tmp_path_factory.mktemp("home")
    for name in list(os.environ):
        if name.startswith(("XDG_", "AKM_", "CLAUDE_", "OLLAMA_")) or name in ("REVIEWER_STASH", "VISUAL", "NO_COLOR"):
            monkeypatch.delenv(name)
    (folder / "config.toml").write_text('akm = ""\n')
    for name in ("HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA"):
        monkeypatch.setenv(name, str(folder))
    monkeypatch.setenv("REVIEWER_CONFIG", str(folder / "config.toml"))
    monkeypatch.setenv("REVIEWER_EMBEDDINGS", "lexical")
    monkeypatch.setenv("REVIEWER_DEBUG", "1")
    monkeypatch.setenv("OLLAMA_HOST", ollama.host)
    return folder


@pytest.fixture
def stash(tmp_path):
    return Stash(tmp_path / "stash")


@pytest.fixture
def sample(stash):
    """Without the work logs, which are about the demo's project."""
    shutil.copytree(SAMPLE_STASH / "memories", stash.folder, dirs_exist_ok=True, ignore=shutil.ignore_patterns("log"))
    return stash


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def open_review(stash, ollama, clock):
    """Open the stash afresh, as a restart would."""
    opened = []

    def open_it(root=None, background=False, **changes):
        settings = Settings(judge="builtin", embeddings="lexical", host=ollama.host, clock=clock, actor="ines")
        opened.append(Review(root or stash.root, replace(settings, **changes), background=background))
        return opened[-1]

    yield open_it
    for review in opened:
        review.stash.close()


@pytest.fixture
def scanned(open_review):
    def scan_it(**changes):
        review = open_review(**changes)
        review.scan()
        return review

    return scan_it


@pytest.fixture
def run(stash):
    """Run a command with --json, check its exit code, and return the result, with its JSON as `data`."""

    def run_it(*words, status=0, input=None, as_json=True):
        arguments = [*words, "--stash", str(stash.root), *(["--json"] if as_json else [])]
        result = CliRunner().invoke(cli, arguments, input=input, catch_exceptions=False)
        assert result.exit_code == status, result.output
        result.data = json.loads(result.stdout) if as_json and result.stdout.count("\n") == 1 else None
        return result

    return run_it


@pytest.fixture(scope="session")
def embeddings():
    """The real built-in model."""
    from reviewer.disk.cache import Cache
    from reviewer.embeddings.store import Embeddings

    found = Embeddings(Settings(judge="builtin"), Cache(None, "test"))
    if found.notice:
        pytest.skip(found.notice)
    return found


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path / "project")
