import shutil

import pytest

from reviewer.errors import Refused, Stale
from reviewer.settings import Policy
from tests.support.stashes import note, only, states

PORT = "The staging database listens on port {}."


def test_the_sample_stash_gives_the_proposals_that_it_was_written_for(sample, scanned):
    review = scanned()
    assert [(p.kind, p.refs[0]) for p in review.proposals()] == [
        ("contradict", "billing/refund-cutoff"),
        ("supersede", "busan/log-retention"),
        ("supersede", "infra/staging-db-port"),
        ("retire", "testing/run-tests-2"),
        ("archive", "billing/fares-include-tax"),
        ("archive", "infra/summer-capacity"),
        ("revise", "deploy/canary"),  # from here on, nothing is provable
        ("contradict", "team/review-approvals"),
        ("retire", "infra/backups"),
        ("merge", "billing/webhook-retries"),
    ]
    assert len(set(states(review).values())) == 6


def test_accepting_writes_exactly_the_previewed_bytes(sample, scanned):
    review = scanned()
    for proposal in (each for each in review.proposals() if not each.undecided):
        before, preview = sample.snapshot(), review.findings.decisions.preview(proposal)
        review.accept(proposal)
        assert preview.changes and not preview.flags
        assert sample.snapshot() == before | {change.path: change.after for change in preview.changes}


def test_proposals_survive_a_restart_and_return_after_an_undo(stash, scanned, open_review):
    stash.add_conflict()
    proposal = only(scanned().proposals())
    review = open_review()
    review.accept(proposal.id)
    assert (review.memory("old").superseded_by, review.proposals()) == (("new",), [])
    review.undo()
    assert only(review.proposals()).id == proposal.id


def test_revise_edits_one_value_and_the_description_that_repeats_it(stash, scanned):
    body = "# Canary\n\n- The canary runs for {} minutes.\n- It takes 15 percent of the traffic."
    stash.add("long", body.format(15), "2026-01-01", description="Canary of 15 minutes")
    stash.add("short", "The canary runs for 45 minutes.", "2026-02-01")
    review = scanned()
    assert (only(review.proposals()).kind, only(review.proposals()).retires) == ("revise", [])
    review.accept(*review.proposals())
    assert stash.read("long") == note(body.format(45), "2026-01-01", description="Canary of 45 minutes")


def test_a_merge_keeps_every_claim_and_tag(stash, scanned):
    stash.add_overlap()
    review = scanned()
    review.accept(only(review.proposals()), lock=True)
    survivor = review.memory("two")
    assert [review.body(survivor).count(word) for word in ("429", "dead-letter", "5 times")] == [1, 1, 1]
    assert (survivor.tags, survivor.seal, states(review)["one"]) == (("billing", "hooks"), "intact", "superseded")


def test_only_the_side_without_a_claim_of_its_own_can_be_retired(stash, scanned):
    stash.add("more", "Backups run nightly. Restores are rehearsed each quarter.", "2026-01-01")
    stash.add("less", "Backups run nightly.", "2026-06-01")
    review = scanned()
    assert only(review.proposals()).retires == ["less"]
    with pytest.raises(Refused, match="claims of its own"):
        review.findings.decisions.choose_winner(only(review.proposals()), None)
    review.lock("less")
    assert review.proposals() == []


def test_a_hot_memory_beats_a_newer_one_and_cannot_be_swapped_out(stash, scanned):
    stash.add_conflict()
    review = scanned()
    stale_id = only(review.proposals()).id
    review.lock("old")
    proposal = only(review.proposals())
    assert (proposal.kind, proposal.retires) == (
        "contradict",
        ["new"],
    ) and "a newer note disputes it" in proposal.policy
    with pytest.raises(Refused, match="locked"):
        review.findings.decisions.choose_winner(proposal, None)
    with pytest.raises(Stale, match="reworked"):
        review.accept(stale_id)


def test_equal_or_unknown_dates_suggest_no_winner_until_one_is_picked(stash, scanned):
    stash.add("a", PORT.format(1), "2026-01-01")
    stash.add("b", PORT.format(2))
    review = scanned()
    proposal = only(review.proposals())
    assert (proposal.retires, review.findings.decisions.accept_in_bulk([proposal]).operation) == ([], None)
    with pytest.raises(Refused, match="No winner"):
        review.accept(proposal)
    review.accept(review.findings.decisions.choose_winner(proposal, "b"))
    assert states(review) == {"b": "active", "a": "contradicted"}


@pytest.mark.parametrize(
    ("policy", "winner"),
    [
        (Policy(), "new"),
        (Policy("evidence"), "ops/old"),
        (Policy("ask"), None),
        (Policy("rules", prefer=("tag:absent", "path:ops/*")), "ops/old"),
        (Policy("rules"), None),
        (Policy(overrides={"tag:db": "ask"}), None),
        (Policy("ask", overrides={"path:ops/*": "newest"}), "new"),
    ],
)
def test_the_policy_picks_the_winner_and_is_shown(stash, scanned, policy, winner):
    stash.add("ops/old", PORT.format(1), "2026-01-01", state="asserted", tags="[db]")
    stash.add("new", PORT.format(2), "2026-02-01")
    proposal = only(scanned(policy=policy).proposals())
    assert (proposal.winner and proposal.winner.ref) == winner and proposal.policy.startswith("Policy ")


def test_under_evidence_a_repeated_note_beats_a_newer_one(stash, scanned):
    stash.add_conflict()
    stash.add("copy", PORT.format(5433), "2025-01-01")
    assert scanned(policy=Policy("evidence")).proposals()[0].retires == ["new"]


def test_other_scopes_twins_and_retired_memories_are_never_paired(stash, scanned):
    stash.add("a", PORT.format(1), "2026-01-01")
    stash.add("a.derived", PORT.format(1), "2026-01-01")
    stash.add("scoped", PORT.format(2), "2026-02-01", scope_agent="qa")
    for number, state in enumerate(("deprecated", "superseded", "contradicted", "archived"), 3):
        stash.add(state, PORT.format(number), "2026-03-01", state=state)
    assert scanned().proposals() == []


def test_a_deprecated_copy_is_folded_in_and_never_survives(stash, scanned):
    stash.add("dated", PORT.format(1), "2026-05-01", state="deprecated")
    stash.add("a", PORT.format(1), "2026-01-01")
    assert only(scanned().proposals()).winner.ref == "a"


def test_three_values_of_one_fact_are_one_decision(stash, scanned):
    for number, ref in enumerate("abc", 1):
        stash.add(ref, PORT.format(number), f"2026-0{number}-01")
    review = scanned()
    proposal = only(review.proposals())
    review.accept(proposal)
    assert states(review) == {"c": "active", "a": "superseded", "b": "superseded"}
    with pytest.raises(Stale):
        review.accept(proposal.id)


def test_a_conflict_follows_a_memory_into_its_successor_without_a_scan(stash, scanned):
    stash.add_conflict()
    review = scanned()
    review.supersede("new", new=PORT.format(7000))
    assert only(review.proposals()).refs == ["old", review.memory("new").superseded_by[0]]


def test_revive_follows_a_retracted_successor(stash, scanned):
    stash.add_conflict()
    review = scanned()
    review.accept(only(review.proposals()))
    review.contradict("new")
    assert only(review.proposals()).kind == "revive"
    review.accept(only(review.proposals()))
    assert (states(review)["old"], review.memory("old").successors) == ("active", ())


def test_a_contradiction_is_archived_only_once_it_has_stood_a_while(stash, scanned, clock):
    stash.add_conflict()
    scanned().contradict("old", by="new")
    assert scanned().proposals() == []
    clock.set("2027-01-15")
    assert only(scanned().proposals()).kind == "archive"


def test_promote_copies_a_stable_memory_and_refuses_a_disputed_one(stash, scanned):
    stash.add_conflict()
    stash.add("rule", "Fares are rounded half-to-even.", hot=True)
    review, before = scanned(), stash.snapshot()
    with pytest.raises(Refused, match="pending conflict"):
        review.findings.promote("new")
    assert review.accept(review.findings.promote("rule")).changed == ("knowledge/rule.md",)
    assert "half-to-even" in (stash.root / "knowledge/rule.md").read_text()
    review.undo()
    assert stash.snapshot() == before


def test_a_stash_is_rescanned_only_where_it_changed(stash, scanned):
    stash.add_conflict()
    stash.add_overlap()
    review = scanned()
    assert (review.scan().pairs_judged, len(review.proposals())) == (0, 2)
    stash.add("newer", PORT.format(7000), "2026-09-01")
    review.refresh()
    assert (review.scan().pairs_judged, len(review.proposals())) == (2, 2)


@pytest.mark.parametrize(
    ("retired", "summary"),
    [
        (0, "Accepted 1 proposal, editing the text of 1 file"),
        (1, "Accepted 2 proposals, editing the text of 1 file and changing 1 other"),
        (2, "Accepted 3 proposals, editing the text of 1 file and changing 2 others"),
    ],
)
def test_a_bulk_accept_counts_every_file_that_it_lists(stash, scanned, retired, summary):
    stash.add("old", f"{PORT.format(5433)} Backups are kept in Dublin.", "2026-01-01")
    stash.add("new", f"{PORT.format(6432)} Ines reviews each release.", "2026-06-01")
    for ref, text in [("lanes", "The ferry has two car lanes."), ("toll", "Bridge tolls are waived.")][:retired]:
        stash.add(ref, text, expires="2026-02-01")
    outcome = scanned().findings.accept_all()
    assert (outcome.summary, len(outcome.changed)) == (summary, 1 + retired)


@pytest.mark.parametrize("kind", ["pending_conflict", "dead_link"])
@pytest.mark.parametrize("where", ["here", "in a copy that was never scanned"])
def test_an_id_from_check_is_accepted_without_a_scan(stash, open_review, tmp_path, kind, where):
    stash.add_conflict()
    stash.add("ferries/pier", "The pier has a keeper.")
    stash.add("harbour", "Boats moor at [the pier](pier.md) overnight.")
    copy = shutil.copytree(stash.root, tmp_path / "copy")
    problem = only([problem for problem in open_review().check(strict=True) if problem.kind == kind])
    review = open_review(stash.root if where == "here" else copy)
    assert review.accept(problem.target).changed
    assert kind not in [problem.kind for problem in review.check(strict=True)]
