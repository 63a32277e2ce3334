"""Finding the project, and the kinds of repository in which less can be proved."""

import re
import shutil

import pytest

from reviewer.errors import BadSetting
from reviewer.project.git_dates import line_dates
from tests.support.projects import Project, source
from tests.support.stashes import only

MEMORY = ".claude/memory"


@pytest.fixture
def stale(project):
    files = {"lib/a.py": source("a"), "lib/b.py": "def load_all(): ...\n", "app/c.py": source("c")}
    project.commit("Start", files, note="`lib/a.py` and `load_all`. Some day, `lib/plan.py`.")
    project.commit("Drop", {"lib/a.py": None})
    return project


def outcome(review):
    return [each.name for each in review.verify()], " ".join(review.notices())


def test_a_slug_is_traced_to_its_folder_by_the_disk(tmp_path, home, open_review):
    folder = tmp_path / "my_app.v2" / "웹 shop"
    for each in (folder, tmp_path / "my" / "app"):
        each.mkdir(parents=True)
    memory = home / ".claude" / "projects" / re.sub("[^A-Za-z0-9]", "-", str(folder)) / "memory"
    memory.mkdir(parents=True)
    assert open_review(memory).project == folder
    (tmp_path / "my-app-v2" / "웹 shop").mkdir(parents=True)
    assert open_review(memory).project is None


def test_without_a_project_that_is_said_once_and_the_rest_works(tmp_path, open_review):
    (tmp_path / "notes").mkdir()
    (tmp_path / "notes" / "a.md").write_text("See `lib/a.py`.")
    review = open_review(tmp_path / "notes")
    assert "No project" in only(review.scan().notices)
    assert (review.scan().notices, review.check(strict=True), review.notices()) == ([], [], [])
    assert review.verify() == [] and "--project" in only(review.notices())


def test_the_home_folder_is_no_project(home, open_review):
    (store := home / ".claude" / "agent-memory").mkdir(parents=True)
    assert "No project" in outcome(open_review(store, home=str(home)))[1]


def test_the_config_names_a_project_and_the_flag_wins(stale, home, run, tmp_path, open_review):
    (empty := tmp_path / "empty").mkdir()
    (home / "config.toml").write_text(f"akm = ''\n[stash.'{stale.stash.root}']\nproject = '{empty}'\n")
    assert run("verify").data == []
    assert only(run("verify", "--project", str(stale.root), status=1).data)["name"] == "lib/a.py"
    with pytest.raises(BadSetting, match="no such folder"):
        open_review(project=str(tmp_path / "nowhere"))


def test_a_project_in_a_subfolder_sees_what_moved_next_door(project, verified):
    project.commit("Start", {"web/lib/a.ts": source("a"), f"web/{MEMORY}/note.md": "See `lib/a.ts`.\n"})
    project.commit("Share it", move={"web/lib/a.ts": "shared/a.ts"})
    assert verified(project.root / "web" / MEMORY) == {"lib/a.ts": "../shared/a.ts"}


def test_without_history_only_a_path_that_plainly_belongs_is_reported(project, open_review):
    shutil.rmtree(project.root / ".git")
    project.write({"src/io/retry.py": "", ".gitignore": "local.py\n"})
    cited = "`src/net/retry.py` `src/lost.py` `src/local.py` `other/a.py` `lost.py` `src/a.xyz` `npm run x` `load_all`"
    project.stash.write("note", cited)
    review = open_review()
    found = [(each.name, each.now, each.sure) for each in review.verify()]
    assert found == [("src/net/retry.py", "src/io/retry.py", False), ("src/lost.py", None, False)]
    assert "no git history" in only(review.notices())


@pytest.mark.parametrize("option, names, said", [("--depth=1", [], "shallow"), ("--filter=blob:none", [], "partial")])
def test_an_incomplete_clone_says_so(stale, tmp_path, open_review, option, names, said):
    stale.git("config", "uploadpack.allowFilter", "true")
    stale.git("clone", option, stale.root.as_uri(), str(tmp_path / "clone"))
    found, notices = outcome(open_review(tmp_path / "clone" / MEMORY))
    assert found == names and said in notices


def test_a_worktree_is_checked_by_itself_even_inside_the_project(stale, open_review):
    stale.git("worktree", "add", "--detach", ".claude/worktrees/old", "HEAD~1")
    assert outcome(open_review()) == (["lib/a.py"], "")
    found, notices = outcome(open_review(stale.root / ".claude/worktrees/old" / MEMORY))
    assert found == [] and "worktree" in notices


def test_what_a_sparse_checkout_leaves_out_is_still_there(stale, open_review):
    stale.git("sparse-checkout", "set", "app", ".claude")
    assert not (stale.root / "lib").exists()
    assert outcome(open_review()) == (["lib/a.py"], "")


def test_what_went_into_a_submodule_is_not_gone(stale, tmp_path, open_review):
    library = Project(tmp_path / "library")
    library.commit("Start", {"b.py": "def load_all(): ...\n"})
    stale.git("rm", "-r", "lib")
    stale.git("-c", "protocol.file.allow=always", "submodule", "add", str(library.root), "lib")
    stale.commit("Split off")
    for _ in ("checked out", "empty"):
        found, notices = outcome(open_review())
        assert found == [] and "submodule" in notices
        stale.git("submodule", "deinit", "--force", "lib")


def test_a_missing_git_or_a_broken_repository_gives_a_notice(stale, open_review, monkeypatch, tmp_path):
    with monkeypatch.context() as patch:
        patch.setenv("PATH", str(tmp_path))
        found, notices = outcome(open_review())
        assert found == [] and "git is not installed" in notices
    shutil.rmtree(stale.root / ".git")
    (stale.root / ".git").write_text("gitdir: ../nowhere\n")
    found, notices = outcome(open_review())
    assert found == [] and "git cannot read" in notices


def test_no_helper_that_the_repository_configures_is_run(stale, tmp_path, open_review):
    stale.write({".gitattributes": "* filter=x diff=x\n", "app/c.py": "changed = 1\n"})
    for key in ("core.fsmonitor", "core.pager", "diff.external", "diff.x.textconv", "filter.x.clean", "gpg.program"):
        stale.git("config", key, f"touch '{tmp_path}/ran'; cat")
    review = open_review()
    review.scan()
    review.lock("note")
    assert outcome(review)[0] == ["lib/a.py"]
    assert not (tmp_path / "ran").exists()


def test_inside_a_git_hook_it_still_reads_its_own_project(stale, tmp_path, open_review, monkeypatch):
    monkeypatch.setenv("GIT_DIR", str(Project(tmp_path / "other").root / ".git"))
    assert outcome(open_review()) == (["lib/a.py"], "")


def test_lines_keep_their_dates_though_the_file_of_revisions_to_ignore_is_missing(project):
    project.commit("Start", note="One line.")
    project.git("config", "blame.ignoreRevsFile", ".missing")
    assert list(line_dates(project.root / ".claude/memory/note.md", print)) == ["One line."]
