"""A program written against a release keeps working. Add to these tables, but never take from them."""

import pytest

from reviewer import Review, ReviewerError, Settings
from reviewer.cli.main import cli

FLAGS = {
    "open": "--judge --model --host",
    "demo": "--judge --model --host",
    "list": "--as-of --known-at",
    "show": "",
    "lock": "--reason",
    "unlock": "--reason",
    "contradict": "--by --new --force --reason",
    "supersede": "--by --new --force --reason",
    "deprecate": "--force --reason",
    "archive": "--force --reason",
    "restore": "--force --reason --shelved",
    "shelved": "",
    "edit": "--force",
    "purge": "--confirm",
    "scan": "--judge --model --host",
    "proposals": "--diff",
    "accept": "--all --kind --lock --winner --plain --draft --force",
    "reject": "--both-true --reason --force",
    "both-true": "",
    "rewrite": "--judge --model --host",
    "promote": "",
    "forget": "",
    "import": "",
    "undo": "",
    "redo": "",
    "log": "--limit",
    "changes": "--seen",
    "revert": "--to --force",
    "ask": "--view --scope --answer --expect --as-of --known-at --judge --model --host",
    "pin": "--remove",
    "check": "--mend",
    "health": "",
    "doctor": "--judge --model --host --again",
}
MEMORY = "ref path state hot description contradicted_by superseded_by problems seal tags scope since dated_by twin_of"
OUTCOME = "operation summary changed notes skipped"
PROPOSAL = """id kind relation refs retires successor judge evidence warnings diff reason policy confidence unsure
    drafted_by notes"""
SCAN = "memories pairs_judged model_calls judged_no_action failed proposals judge embeddings failures notices"
HEALTH = "memories by_state by_age hot hot_share sealed judged_no_action failed decisions index cut_off"
JSON_KEYS = [
    ("list", 0, MEMORY),
    ("show team/on-call", 0, f"{MEMORY} body chain"),
    ("lock deploy/canary", 0, OUTCOME),
    ("unlock team/on-call", 0, OUTCOME),
    ("contradict deploy/canary --by deploy/canary-duration", 0, OUTCOME),
    ("supersede deploy/canary --new Gone.", 0, OUTCOME),
    ("deprecate deploy/canary", 0, OUTCOME),
    ("archive deploy/canary", 0, OUTCOME),
    ("restore infra/seat-cache", 0, OUTCOME),
    ("accept --all", 0, OUTCOME),
    ("reject 7a931837", 0, OUTCOME),
    ("both-true deploy/freeze deploy/on-merge", 0, OUTCOME),
    ("purge deploy/canary --confirm deploy/canary", 0, OUTCOME),
    ("undo", 0, OUTCOME),
    ("scan --judge builtin", 0, SCAN),
    ("proposals", 0, PROPOSAL),
    ("forget bookings backup", 0, PROPOSAL),
    ("promote deploy/freeze", 0, PROPOSAL),
    ("changes", 0, "ref path kind at seal_broken diff"),
    ("log", 0, "operation at who kind summary why status evidence version diff"),
    ("check", 1, "ok findings"),
    ("ask staging port", 0, "question view rows"),
    ("ask staging port --expect team/on-call", 1, "question view rows diagnosis"),
    ("pin", 0, "question ref"),
    ("health", 0, HEALTH),
    ("doctor --judge builtin", 0, "ok checks trial"),
]


@pytest.mark.parametrize("name", FLAGS)
def test_each_command_keeps_its_flags(name):
    shared = "" if name == "demo" else "--stash --layout --states"
    taken = {flag for parameter in cli.get_command(None, name).params for flag in parameter.opts}
    assert taken >= {*FLAGS[name].split(), *shared.split()}


@pytest.mark.parametrize(("command", "status", "keys"), JSON_KEYS)
def test_each_command_keeps_its_exit_code_and_keys(call, command, status, keys):
    printed = call(*command.split(), status=status)
    record = printed[0] if isinstance(printed, list) else printed
    assert record.keys() >= set(keys.split())


def test_nested_records_keep_their_keys(call):
    assert call("proposals")[0]["evidence"][0].keys() >= {"ref", "text"}
    assert call("check", status=1)["findings"][0].keys() >= {"kind", "ref", "message"}
    assert call("ask", "staging port")["rows"][0].keys() >= {"ref", "label", "text", "state", "disputed_by"}


def test_the_python_api(released, ollama):
    keywords = {"judge": "builtin", "host": ollama.host, "model": "", "embeddings": "lexical", "actor": "ines"}
    with Review(released / "akm", Settings(**keywords, layout="auto", states="header")) as review:
        memory = review.memory("infra/seat-cache")
        assert (memory.state, memory.hot, memory.problems) == ("contradicted", False, ())
        assert (memory.contradicted_by, memory.superseded_by) == (("infra/queue-on-redis",), ())
        assert memory.description and memory.tags and memory in review.memories("seat")
        assert "canary" in review.body("deploy/canary")
        assert review.scan().proposals == len(review.proposals())
        proposal = next(each for each in review.proposals() if each.retires == ["infra/staging-db-port"])
        assert (proposal.kind, len(proposal.refs)) == ("supersede", 2)
        assert review.reject(proposal.id).operation and review.undo().operation
        assert review.accept(proposal.id).changed == review.undo().changed == review.redo().changed
        for act in (review.lock, review.unlock, review.deprecate, review.archive, review.contradict, review.restore):
            assert act("deploy/canary").changed == ("memories/deploy/canary.md",)
        assert review.supersede("deploy/freeze", by="deploy/canary", force=True).operation
        assert ("broken_seal", "timetable/import") in {(each.kind, each.ref) for each in review.check() if each.message}
        reply = review.ask("Which port does staging use now?")
        assert (reply.view, reply.rows[0].ref, reply.rows[0].label) == ("current", "infra/staging-db-moved", "current")
        assert "6432" in reply.rows[0].text and review.refresh() is None
        with pytest.raises(ReviewerError):
            review.lock("absent")
