from tests.support.stashes import only


def test_each_kind_of_finding_is_reported_without_a_model(stash, run, ollama):
    stash.add_conflict()
    stash.add("sealed", "Fares are net.")
    stash.add("hot1", "The canary runs for 15 minutes.", "2026-01-01", hot=True)
    stash.add("hot2", "The canary runs for 45 minutes.", "2026-02-01", hot=True)
    stash.add("dangling", "One.", state="superseded", supersededBy="memory:gone")
    stash.add("loop", "Two.", state="superseded", supersededBy="memory:loop")
    stash.add("dead-end", "Three.", state="superseded", supersededBy="memory:dated")
    stash.add("dated", "Four.", state="deprecated")
    stash.add("expired", "Five.", expires="2020-01-01")
    stash.add("odd", "Six.", state="perhaps")
    run("scan", "--judge", "builtin")
    run("lock", "sealed")
    stash.add("sealed", "Fares are gross.")
    report = run("check", status=1).data
    assert (report["ok"], ollama.paths, report["findings"][0]["kind"]) == (False, [], "broken_seal")
    assert {each["kind"]: each["ref"] for each in report["findings"]} == {
        "broken_seal": "sealed",
        "unreadable": "odd",
        "pending_conflict": "old",
        "hot_conflict": "hot1",
        "dangling_link": "dangling",
        "cyclic_link": "loop",
        "retired_chain_end": "dead-end",
        "expired": "expired",
    }


def test_hot_memories_that_are_both_true_stay_settled_until_one_changes(stash, run):
    stash.add("a", "The canary runs for 15 minutes.", hot=True)
    stash.add("b", "The canary runs for 45 minutes.", hot=True)
    run("both-true", "a", "b")
    assert run("check").data["ok"]
    stash.add("b", "The canary runs for 50 minutes.", hot=True)
    assert "50 minutes" in only(run("check", status=1).data["findings"])["message"]


def test_health_counts_states_ages_and_each_judges_record(sample, scanned):
    review = scanned()
    review.accept(review.proposals()[0])
    review.reject(review.proposals()[0])
    review.accept(review.proposals()[0])
    review.undo()
    health = review.reports.health()
    assert (health.memories, health.by_state["contradicted"], health.hot) == (42, 3, 8)
    assert sum(health.by_age.values()) == health.by_state["asserted"] + health.by_state["active"]
    assert "Proposals by builtin: you accepted 1 of 2 (50%)" in health.lines()
