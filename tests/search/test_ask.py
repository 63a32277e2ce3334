import json

import pytest

from reviewer.memory.dates import end_of
from tests.support.stashes import only

PORT = "Which port does the staging database listen on?"


def rows(review, question, **options):
    return [(row.ref, row.label) for row in review.ask(question, **options).rows]


@pytest.fixture
def chain(stash, open_review):
    stash.add("first", "Deploys go out on Tuesdays.", "2026-01-01", state="superseded", supersededBy="second")
    stash.add("second", "Deploys go out on Thursdays.", "2026-03-01", state="superseded", supersededBy="third")
    stash.add("third", "Every merge ships by itself.", "2026-06-01")
    stash.add("unrelated", "Fonts are self-hosted.")
    return open_review()


def test_each_view_leads_with_its_own_link_of_the_chain(chain):
    assert rows(chain, "When do deploys go out?") == [
        ("third", "current"),
        ("second", "historical"),
        ("first", "historical"),
    ]
    assert rows(chain, "When did deploys go out before?")[0] == ("second", "historical")
    assert rows(chain, "When did deploys originally go out?")[0] == ("first", "historical")
    assert rows(chain, "When do deploys go out?", view="transition") == [
        ("first", "transition-linked"), ("second", "transition-linked"), ("third", "transition"),
    ]  # fmt: skip


def test_nothing_relevant_gives_no_rows(chain, open_review, embeddings):
    assert rows(chain, "Who feeds the office cat?") == rows(chain, "?") == []
    assert rows(open_review(embeddings="builtin"), "Who feeds the office cat?") == []


def test_as_of_and_known_at_are_honoured(chain, clock):
    assert rows(chain, "When do deploys go out?", as_of=end_of("2026-04-01")) == [
        ("second", "current"),
        ("first", "historical"),
    ]
    clock.set("2026-12-10")
    chain.contradict("third", new="Deploys go out on Mondays.")
    assert rows(chain, "When do deploys go out?", known_at=end_of("2026-12-05"))[0] == ("third", "current")
    assert rows(chain, "When do deploys go out?")[0] == ("deploys-go-out-on-mondays", "current")


@pytest.mark.parametrize("scan", [True, False])
def test_among_unreviewed_rivals_the_latest_leads_and_both_are_marked(stash, open_review, scan):
    stash.add_conflict()
    review = open_review()
    if scan:
        review.scan()
    assert [(row.ref, row.label, row.disputed_by) for row in review.ask(PORT).rows] == [
        ("new", "current", ("old",)), ("old", "raw", ("new",)),
    ]  # fmt: skip
    assert rows(review, f"{PORT} Give the previous answer.")[0][0] == "old"
    review.findings.both_true("old", "new")
    assert not any(row.disputed_by for row in review.ask(PORT).rows)


def test_a_dispute_over_another_claim_does_not_displace_a_note(sample, scanned):
    assert rows(scanned(), "When is a release rolled back automatically?")[0] == ("deploy/canary", "current")


def test_korean_questions_find_korean_notes(sample, scanned):
    review = scanned()
    assert rows(review, "예약 로그는 지금 며칠 동안 보관해?")[0][0] == "busan/log-retention-audit"
    assert rows(review, "예전에는 예약 로그를 며칠 보관했어?")[0][0] == "busan/log-retention"


def test_a_scope_leaves_out_other_scopes_but_not_unscoped_memories(stash, open_review):
    for ref, user in (("mine", "ines"), ("theirs", "noor"), ("shared", None)):
        stash.add(ref, "The editor is Helix.", scope_user=user)
    assert {ref for ref, _ in rows(open_review(), "Which editor?", scope=["user=ines"])} == {"mine", "shared"}


def test_a_fault_planted_in_each_layer_is_attributed_to_it(stash, open_review, ollama):
    stash.add_conflict()
    stash.add("jargon", "Reach pre-prod Postgres via 6432.")
    review = open_review(judge="auto")

    def layer(expected, answer=None):
        return review.search.diagnose(review.ask(PORT), expected, answer).layer

    assert layer("new") == "bank"
    review.supersede("new", by="old")
    assert layer("new") == "bank"
    review.undo()
    review.supersede("old", by="new")
    assert (layer("new"), layer("jargon")) == ("none", "retrieval")
    for said, expected in (
        ("It is 6432 [new].", "none"),
        ("It is 5433 [old].", "answer"),
        ("It is 80 [new].", "answer"),
    ):
        ollama.reply = lambda request, said=said: said
        assert layer("new", "".join(review.search.answer(review.ask(PORT))[1])) == expected


def test_the_model_may_reorder_three_rows_and_add_none(stash, ollama, run):
    for number, fact in enumerate(("is on the second floor", "has a coffee machine", "opens early", "has bike racks")):
        stash.add(f"n{number}", f"The office {fact}.")
    plain = [row["ref"] for row in run("ask", "the office").data["rows"]]
    assert ollama.chats == []
    ollama.reply = lambda request: json.dumps({"order": ["C", "A"]}) if request.get("format") else "Upstairs [n0]."
    reply = run("ask", "the office", "--answer").data
    assert [row["ref"] for row in reply["rows"]] == [plain[n] for n in (2, 0, 1, 3)]
    assert (reply["answer"], reply["warnings"]) == ("Upstairs [n0].", [])
    for unusable in (json.dumps({"order": ["D"]}), "Row C is the best."):
        ollama.reply = lambda request, said=unusable: said if request.get("format") else "Upstairs [n0]."
        result = run("ask", "the office", "--answer")
        assert [row["ref"] for row in result.data["rows"]] == plain and "stay as found" in result.stderr


def test_check_asks_a_pinned_question(stash, run):
    stash.add("old", "The staging database listens on port 5433.", "2026-01-01")
    run("pin", PORT, "old")
    run("check")
    stash.add_conflict()
    assert "fails in the memories" in run("check", status=1).data["findings"][-1]["message"]
    run("pin", PORT, "--remove")
    assert run("pin").data == []


def test_forget_proposes_whole_memories_and_single_claims_and_applies_nothing(stash, open_review):
    stash.add("vpn", "Connect to the VPN with the harbour profile. It needs a token.")
    stash.add("onboarding", "Get a laptop from Ines. Install the VPN client. Read the handbook.")
    stash.add("rule", "The VPN is mandatory.", hot=True)
    stash.add("fonts", "Fonts are self-hosted.")
    review, before = open_review(), stash.snapshot()
    found, notes = review.search.forget("the old VPN set-up")
    assert {each.refs[0]: each.kind for each in found} == {"vpn": "archive", "onboarding": "revise"}
    assert "rule matches, but is locked" in only(notes) and stash.snapshot() == before
    review.accept(*found)
    assert (review.body("onboarding"), review.memory("vpn").state) == (
        "Get a laptop from Ines. Read the handbook.\n",
        "archived",
    )


def test_forget_minds_whole_identifiers_and_keeps_the_newer_note(stash, scanned):
    stash.add("one", "We ship project-1 weekly.")
    stash.add("twelve", "We ship project-12 weekly.")
    stash.add("spaced", "Project 12 has a budget.")
    stash.add_conflict()
    review = scanned()
    assert only(review.search.forget("project-1")[0]).refs == ["one"]
    assert review.search.forget("project 1")[0] == []
    assert only(review.search.forget("the old staging database")[0]).refs == ["old"]


@pytest.mark.parametrize(
    ("query", "refs"),
    [
        ("beliefState:contradicted", ["billing/fares-include-tax", "infra/config-path"]),
        ("captureMode:hot tag:deploy", ["deploy/freeze", "deploy/on-merge"]),
        ("canery", ["deploy/canary", "deploy/canary-duration"]),
        ("태풍", ["busan/typhoon"]),
        ('"gate scanner" state:active ios', ["testing/ios-scanner"]),
        ('zzzz "', []),
    ],
)
def test_the_filter_takes_fuzzy_words_and_terms(sample, open_review, query, refs):
    assert [memory.ref for memory in open_review().memories(query)] == refs


def test_a_large_stash_embeds_only_the_claims_that_hold_the_words(stash, open_review, monkeypatch):
    from reviewer.embeddings.store import Embeddings

    monkeypatch.setattr("reviewer.search.index.LARGE", 20)
    filler = "".join(f"- Crate {number} holds rope.\n" for number in range(40))
    stash.add("deck", f"{filler}- The spare anchor is stowed under the stairs.")
    stash.add("galley", filler)
    embedded, of_texts = [], Embeddings.of_texts
    monkeypatch.setattr(Embeddings, "of_texts", lambda e, texts, **k: embedded.extend(texts) or of_texts(e, texts, **k))
    row = only(open_review().ask("where is the spare anchor?").rows)
    assert row.ref == "deck" and "under the stairs" in row.text and len(embedded) < 10


def test_in_a_long_note_the_quote_holds_the_answer_and_says_when_it_is_disputed(stash, scanned):
    filler = "\n\n".join(f"Crew {n} signs the log at berth {n}." for n in range(20))
    answer = "The ramp has a weight limit. It carries 12 tonnes."
    stash.add("log", f"See [[ramp-weight-limit]].\n\n{answer}\n\n{filler}\n\nThe gate code is 5433.", "2026-01-01")
    stash.add("gate", "The gate code is 6432.", "2026-06-01")
    review = scanned()
    row = review.ask("What is the weight limit of the ramp?").rows[0]
    assert (row.text, row.line, row.doubts) == (answer, 6, ())
    row = next(row for row in review.ask("What is the gate code?").rows if row.ref == "log")
    assert [doubt.kind for doubt in row.doubts] == ["disputed"]


def test_list_searches_the_text_of_notes(stash, run):
    stash.add("deck", "Ropes are coiled.\n\nThe **spare** anchor\nis under the stairs.", description="Stowage")
    stash.add("galley", "The kettle is new.")
    for query in ("stairs", '"spare anchor is" state:active'):
        assert [memory["ref"] for memory in run("list", query).data] == ["deck"]
