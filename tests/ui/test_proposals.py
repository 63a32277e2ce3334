import os
import sys
from types import SimpleNamespace

from reviewer.review import Proposal
from reviewer.ui import scan_process
from tests.support.ollama_stub import passing
from tests.support.stashes import states
from tests.ui.conftest import PATIENCE_SECONDS


async def test_a_scan_fills_the_queue_and_one_key_decides_each(sample, sit):
    async with sit(size=(80, 24)) as person:
        await person.press("2")
        assert "Press S to scan" in person.sees
        await person.press("S")
        assert all(text in person.reads for text in ("Conflicts", "48 hours → 24 hours", "+ beliefState: contradicted"))
        queue = [item.finding.id for item in person.main.pane.items if isinstance(item, Proposal)]
        for position, key in enumerate("arlb", 1):
            await person.press(key)
            assert person.on.finding.id == queue[position]
        assert person.review.memory("infra/staging-db-moved").seal == "intact"
        await person.press("a")
        assert "Press w to pick one" in person.sees
        await person.press("w", "w", "a")
        assert states(person.review)["team/review-approvals"] == "contradicted"
        assert person.on.finding.id == queue[5]  # past the next heading
        await person.press("j", "u")
        assert person.on.finding.id == queue[4]


async def test_a_flagged_draft_can_be_swapped_for_the_union_or_edited(stash, sit, ollama, monkeypatch):
    stash.add_overlap()
    ollama.reply = passing(lambda request: "No" if request.get("logprobs") else "The webhook is retried 5 times.")
    monkeypatch.setenv("EDITOR", f""""{sys.executable}" -c "import sys; open(sys.argv[1], 'a').write('Mine.')" """)
    async with sit(judge="auto") as person:
        await person.press("2", "S")
        assert "builtin + stub" in person.reads and "The draft drops" in person.reads
        await person.press("p")
        assert "The draft drops" not in person.reads
        await person.press("e", "a")
        assert "429" in stash.read("two") and stash.read("two").endswith("Mine.\n")


async def test_proposals_arrive_during_a_scan_which_can_be_cancelled_mid_call(stash, sit, ollama):
    for number in range(3):
        stash.add(f"n{number}", f"The port is {number}.", f"2026-0{number + 1}-01")
    ollama.reply = lambda request: "Yes" if len(ollama.chats) <= 2 else ollama.release.wait(PATIENCE_SECONDS) and ""
    async with sit(judge="ollama") as person:
        await person.press("2", "S", wait=False)
        await person.until(lambda: "Proposals 1" in person.sees)
        assert "S cancels" in person.sees
        await person.press("S")
        assert "cancelled" in person.sees and len(person.review.proposals()) == 1


async def test_a_key_has_a_running_scan_hold_back(stash, sit, ollama, monkeypatch):
    stash.add_conflict()
    held = []
    monkeypatch.setattr(scan_process.ScanProcess, "hold", lambda scan: held.append(scan))
    ollama.reply = lambda request: ollama.release.wait(PATIENCE_SECONDS) and ""
    async with sit(judge="ollama") as person:
        await person.press("S", wait=False)
        assert not held
        await person.press("j", wait=False)
        assert len(held) == 1


def test_a_scan_that_is_held_leaves_the_model_alone_for_a_while(monkeypatch):
    now = [100.0]
    clock = SimpleNamespace(monotonic=lambda: now[0], sleep=lambda seconds: now.__setitem__(0, now[0] + seconds))
    monkeypatch.setattr(scan_process, "time", clock)
    from_app, to_scan = os.pipe()
    with open(to_scan, "wb") as pipe:
        scan_process.ScanProcess.hold(SimpleNamespace(_stdin=pipe, _held_at=0))
    scan = scan_process._Scan()
    with open(from_app) as pipe:
        monkeypatch.setattr(sys, "stdin", pipe)
        scan._listen()
    scan.wait_while_held("Reading claims", 0, 9)
    assert now == [100.0]
    scan.wait_while_held("Asking the model", 0, 9)
    assert now == [101.5]


async def test_a_failed_scan_is_never_shown_as_nothing_found(stash, sit, ollama):
    stash.add_conflict()
    ollama.reply = lambda request: ""
    async with sit(judge="ollama") as person:
        await person.press("2", "S")
        assert "was empty" in person.reads
        await person.press("j")
        assert "1 FAILED" in person.sees
        await person.press("1", "l")
        assert person.on.hot


async def test_each_finding_of_the_check_leads_to_its_fix(stash, sit, scanned):
    stash.add_conflict()
    stash.add("expired", "Twelve servers.", expires="2020-01-01")
    stash.add("hot1", "The canary runs for 15 minutes.", "2026-01-01", hot=True)
    stash.add("hot2", "The canary runs for 45 minutes.", "2026-02-01", hot=True)
    stash.add("sealed", "Fares are net.")
    scanned().lock("sealed")
    stash.path("sealed").unlink()
    async with sit() as person:
        await person.press("5", "enter", "r", "5", "enter", "a", "5", "enter", "enter", "y", "enter")
        assert "All clear" in person.sees and person.review.memory("hot1").contradicted_by == ("hot2",)


async def test_ask_shows_a_ghost_and_it_is_fixed_on_the_spot(stash, sit, ollama):
    stash.add_conflict()
    ollama.reply = lambda request: "It is 6432 [new]."
    async with sit(judge="auto") as person:
        await person.press("4")
        await person.type("Which staging port?")
        assert "raw disputed old" in person.reads
        await person.press("!", "enter")
        assert "The fault is in the memories" in person.reads
        await person.press("y", "j", "s", "enter", "o")
        assert (
            "historical old" in person.reads and "It is 6432 [new]." in person.sees and "Pinned to new" in person.sees
        )
        await person.press("v", "v")
        assert "View: historical (your choice)" in person.sees and person.on.ref == "old"


async def test_forget_and_purge(stash, sit):
    stash.add("leak", "The token is tok_12345678.")
    stash.add("vpn", "Use the VPN.")
    async with sit() as person:
        await person.press("X", "enter")
        assert "Files deleted" in person.sees
        await person.type("yes")
        assert stash.path("leak").exists()
        await person.press("X")
        await person.type("tok_12345678")
        await person.type("leak")
        assert "The token is (purged)." in stash.read("leak")
        await person.press("X", "enter")
        await person.type("leak")
        await person.press("F")
        await person.type("the vpn")
        assert states(person.review) == {"vpn": "active"}
        await person.press("a")
        assert states(person.review) == {"vpn": "archived"}


async def test_over_a_locked_memory_the_newer_one_can_be_right_after_one_confirmation(stash, sit, scanned):
    stash.add_conflict()
    scanned().lock("old")
    async with sit() as person:
        await person.press("2", "w")
        assert "Overrule the lock?" in person.sees and states(person.review)["old"] == "asserted"
        await person.press("y")
        assert person.review.memory("old").successors == ("new",) and not person.review.check()


async def test_a_cause_folds_and_a_bulk_accept_says_how_many_files_it_edits_and_what_it_left(stash, sit, scanned):
    for name, own in (("staging", "It has a pooler."), ("billing", "Ines owns it."), ("search", "It is slow.")):
        stash.add(f"{name}-old", f"The {name} database listens on port 5433. {own}", "2026-01-01")
        stash.add(
            f"{name}-new",
            f"The {name} database listens on port 6432.",
            "2026-06-01" if name != "search" else "2026-01-01",
        )
    scanned()
    async with sit(size=(80, 24)) as person:
        await person.press("2")
        assert "listens on port 5433 → 6432" in person.sees
        await person.press("k", "enter")
        assert "▸ Conflicts 3" in person.sees and "5433" not in person.sees
        await person.press("a")
        assert "Accept 2 proposals? This edits the text of 2 files. It leaves out 1" in person.reads
        await person.press("y")
        assert "editing the text of 2 files. Left" in person.reads and "▸ Conflicts 1" in person.sees


async def test_the_diff_folds_a_long_line_around_its_change(stash, sit):
    words = " ".join(f"word{n}" for n in range(80))
    stash.add("a", f"{words} before {words}")
    async with sit() as person:
        stash.add("a", f"{words} after {words}")
        await person.until(lambda: "Changes 1" in person.sees)
        await person.press("3")
        assert "word79 after word0" in person.reads and "word40" not in person.reads
        await person.press("v")
        assert "word40" in person.reads


async def test_the_tab_counts_the_proposals_that_a_check_brings_up(stash, sit):
    stash.add_conflict()
    async with sit() as person:
        assert "Proposals 1" not in person.sees
        await person.press("5")
        assert "Proposals 1" in person.sees
