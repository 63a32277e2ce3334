"""Replay what the real akm printed. The captures are akm's own output, so they are not in this repository.

REVIEWER_TEST_AKM_CAPTURES names a folder with one subfolder per version. Each holds the captured files and a
`manifest.json` of `{file, argv, exit, stream}`.
"""

import json
import os
import shutil
from pathlib import Path

import pytest

from reviewer.errors import Refused
from tests.support.akm_stand_in import AkmStandIn

CAPTURES = Path(os.environ.get("REVIEWER_TEST_AKM_CAPTURES", ""))
pytestmark = pytest.mark.skipif(not CAPTURES.name, reason="set REVIEWER_TEST_AKM_CAPTURES to captured akm output")


@pytest.fixture(params=["0.8.14", "0.9.0"])
def captured(request):
    return CAPTURES / request.param


@pytest.fixture
def akm(captured, tmp_path):
    stand_in = AkmStandIn(tmp_path / "bin", captured.name)
    stand_in.reply("proposal list", (captured / "list-full.json").read_text(encoding="utf-8"))
    return stand_in


@pytest.fixture
def review(stash, akm, open_review):
    for ref in ("deploy-day-thursday", "cafe-hours"):
        stash.add(ref, "As it was.", hot=True)
        os.utime(stash.path(ref), (1e9, 1e9))
    opened = open_review(akm=str(akm.path))
    opened.findings.fetch_host_proposals()
    return opened


def test_the_captured_queue_is_listed_with_diffs_and_emptied_again(review, akm, captured):
    previews = [review.findings.decisions.preview(proposal) for proposal in review.proposals()]
    assert sorted(preview.changes[0].path for preview in previews) == [
        "knowledge/backup-window.md",
        "knowledge/invoice-rounding-rule.md",
        "memories/cafe-hours.md",
        "memories/deploy-day-thursday.md",
    ]
    akm.reply("proposal list", (captured / "list-empty.json").read_text(encoding="utf-8"))
    review.findings.fetch_host_proposals()
    assert (review.proposals(), review.notices()) == ([], [])


def test_every_captured_error_is_shown_and_leaves_the_proposal_pending(review, akm, captured, stash):
    errors = [capture for capture in json.loads((captured / "manifest.json").read_text()) if capture["exit"]]
    before = stash.snapshot()
    assert len(errors) > 5
    for capture in errors:
        text = (captured / capture["file"]).read_text(encoding="utf-8")
        for decision in ("accept", "reject"):
            akm.reply(f"proposal {decision}", text, status=capture["exit"])
            with pytest.raises(Refused) as refusal:
                getattr(review, decision)(review.proposals()[-1], force=True)
            assert json.loads(text)["error"] in str(refusal.value)
    assert (len(review.proposals()), stash.snapshot()) == (4, before)


@pytest.mark.parametrize(("decision", "file"), [("accept", "accept-hot-target.json"), ("reject", "reject.json")])
def test_a_captured_success_settles_the_proposal(review, akm, captured, decision, file):
    akm.reply(f"proposal {decision}", (captured / file).read_text(encoding="utf-8"))
    assert getattr(review, decision)(review.proposals()[-1], force=True).operation
    assert len(review.proposals()) == 3


def test_the_captured_archives_are_restored(stash, open_review, captured):
    shutil.copytree(captured / "on-disk/dot-akm", stash.root / ".akm", copy_function=shutil.copyfile)
    (stash.root / ".akm").chmod(0o755)
    review = open_review()
    shelved = review.stash.host.shelved()
    for entry in shelved:
        review.notes.unshelve(entry.path)
    assert len(shelved) >= 3 and sorted(memory.ref for memory in review.memories()) == sorted(
        entry.ref for entry in shelved
    )
