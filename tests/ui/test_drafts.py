import threading

from tests.findings.test_drafts import LOG, RULE, condensing
from tests.support.ollama_stub import data_of
from tests.ui.conftest import PATIENCE_SECONDS


async def test_condense_leave_one_hunk_accept_and_undo(stash, sit, ollama):
    stash.add("log", LOG)
    before, ollama.reply = stash.snapshot(), condensing
    async with sit(size=(80, 24), judge="auto") as person:
        await person.press("C")
        await person.until(lambda: "Hunk 1, line 5: taken" in person.sees)
        assert "drops the record “Ran the soak test" in person.reads
        await person.press("y", "n")
        assert "Hunk 2, line 14: left" in person.sees and "1 of 2 hunks taken" in person.sees
        await person.press("a")
        assert "soak" not in stash.read("log") and RULE in stash.read("log") and "500 jobs" in stash.read("log")
        await person.press("u")
        assert stash.snapshot() == before


async def test_a_hunk_is_asked_for_again_with_guidance(stash, sit, ollama):
    stash.add("log", LOG)
    ollama.reply = lambda request: "[b]500[/b] jobs fit." if "terse" in data_of(request) else condensing(request)
    async with sit(judge="auto") as person:
        await person.press("C")
        await person.until(lambda: "Hunk 1" in person.sees)
        await person.press("j", "o")
        await person.type("terse")
        await person.until(lambda: "Hunk 2" in person.sees)
        assert "+ [b]500[/b] jobs fit." in person.sees


async def test_a_draft_can_be_stopped_while_it_is_written(stash, sit, ollama):
    stash.add("log", LOG)
    go_on = threading.Event()

    def reply(request):
        if "soak" not in data_of(request):
            go_on.wait(PATIENCE_SECONDS)
        return condensing(request)

    ollama.reply = reply
    async with sit(judge="auto") as person:
        await person.press("C", wait=False)
        await person.until(lambda: "Never restart the broker" in person.sees and "1 of 2" in person.sees)
        await person.press("escape", wait=False)
        go_on.set()
        await person.until(lambda: "Stopped" in person.sees)
        assert person.review.proposals() == []


async def test_with_no_model_the_app_offers_to_pull_one(stash, sit, ollama):
    stash.add("log", LOG)
    ollama.models = {}
    async with sit(judge="auto") as person:
        await person.press("C")
        await person.until(lambda: "Download qwen3.5:" in person.sees)
        assert "/api/pull" not in ollama.paths
        await person.press("y")
        assert "b is there" in person.sees
