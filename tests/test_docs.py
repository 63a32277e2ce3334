import re
import shlex
import subprocess
import sys
import tomllib
from typing import get_args
from xml.etree import ElementTree

import pytest
from click.testing import CliRunner

from reviewer.cli.config import load_config
from reviewer.cli.main import cli
from reviewer.errors import BadSetting
from reviewer.findings.categories import BY_NAME
from reviewer.findings.proposal import KINDS
from reviewer.ledger.schema import MIGRATIONS
from reviewer.memory.states import State
from reviewer.settings import LayoutChoice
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


def ledger_tables():
    statements = (step for steps in MIGRATIONS for step in steps if isinstance(step, str))
    return re.findall(r"CREATE TABLE (\w+)", " ".join(statements))


NAMES_BY_PAGE = {
    "findings.md": [*KINDS, *(category.check for category in BY_NAME.values() if category.check)],
    "hosts.md": [layout for layout in get_args(LayoutChoice) if layout != "auto"],
    "ledger.md": ledger_tables(),
    "notes.md": [state.value for state in State],
}


@pytest.mark.parametrize("name", NAMES_BY_PAGE)
def test_a_reference_page_explains_every_name_of_its_topic(name):
    page = (DOCS / name).read_text(encoding="utf-8")
    assert [word for word in NAMES_BY_PAGE[name] if f"`{word}`" not in page] == []


def test_the_example_config_has_every_key(home):
    (home / "config.toml").write_text("no_such_key = 1")
    with pytest.raises(BadSetting) as refusal:
        load_config(home)
    known = set(re.findall(r"\w+", str(refusal.value).partition("the keys are")[2]))
    shown = tomllib.loads(example("config.md", "toml"))
    assert known == set(shown).union(*shown["stash"].values())


def test_listing_loads_no_heavy_library(stash):
    code = (
        "import sys; from reviewer.cli.main import cli; cli(sys.argv[1:], standalone_mode=False); print(*sys.modules)"
    )
    done = subprocess.run([sys.executable, "-c", code, "list", "--stash", stash.root], capture_output=True, text=True)
    loaded = set(done.stdout.split())
    assert "reviewer.review" in loaded and not loaded & {"textual", "numpy", "ollama", "onnxruntime", "httpx", "yaml"}


def anchors(page):
    """Return the anchors that GitHub gives a page's headings."""
    headings = re.findall(r"^#+ (.+)$", prose(page), re.M)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text(encoding="utf-8"), flags=re.S | re.M)


@pytest.mark.parametrize("page", [DOCS.parent / "README.md", *sorted(DOCS.rglob("*.md"))], ids=lambda page: page.stem)
def test_every_relative_link_and_anchor_resolves(page):
    dead = []
    for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", re.sub(r"`[^`\n]*`", "", prose(page))):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            dead.append(link)
    assert dead == []


def transcript(guide):
    """Return each command of a guide's console blocks, with the output that is shown for it."""
    blocks = re.findall(r"```console\n(.*?)```", (DOCS / "guides" / guide).read_text(encoding="utf-8"), re.S)
    return [step.partition("\n")[::2] for step in re.split(r"^\$ ", "".join(blocks), flags=re.M)[1:]]


@pytest.mark.skipif(sys.platform == "win32", reason="The guides use a POSIX shell.")
@pytest.mark.parametrize("guide", ["clean-up.md", "audit.md", "night-run.md", "team.md", "akm.md"])
def test_a_guide_shows_what_its_commands_print(guide, tmp_path, home, monkeypatch):
    (home / ".gitconfig").write_text("[user]\nname = ines\nemail = ines@example.org\n")
    (home / "config.toml").write_text('akm = ""\njudge = "builtin"\n')
    monkeypatch.setenv("PYTHONPATH", str(DOCS.parent))
    monkeypatch.setenv("PYTHONUNBUFFERED", "1")  # so that stdout and stderr come in a terminal's order
    monkeypatch.chdir(tmp_path)
    for command, shown in transcript(guide):
        if command.startswith("cd "):
            monkeypatch.chdir(command.removeprefix("cd "))
            continue
        script = f'exec 2>&1; reviewer() {{ {shlex.quote(sys.executable)} -m reviewer "$@"; }}; {command}'
        printed = subprocess.run(["sh", "-c", script], capture_output=True, encoding="utf-8").stdout
        # A line "…" stands for any number of lines.
        pattern = "".join(r"(?:.*\n)*?" if line == "…" else re.escape(line) + r" *\n" for line in shown.splitlines())
        assert re.fullmatch(pattern, printed), f"$ {command}\n{printed}"


def test_the_sample_is_not_written_over_a_folder(tmp_path):
    result = CliRunner().invoke(cli, ["demo", str(tmp_path)])
    assert (result.exit_code, "there already" in result.stderr, list(tmp_path.iterdir())) == (1, True, [])


def test_the_picture_in_the_readme_shows_a_correction_with_its_code():
    picture = ElementTree.parse(DOCS / "screenshot.svg").getroot()
    text = " ".join("".join(picture.itertext()).split())
    assert "Hunk 1" in text and "def net_refund(booking):" in text
