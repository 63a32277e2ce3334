import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reviewer.text import rewording

SOURCE = (
    "The reader blocks the writer. Staging has 2 workers and production has 16. "
    "Only admins may run `purge --all` before a release. Do not log tokens, and never print keys."
)


@pytest.mark.parametrize(
    ("old", "new", "named"),
    [
        ("reader blocks the writer", "writer blocks the reader", "order of"),
        ("2 workers and production has 16", "16 workers and production has 2", "order of"),
        ("Only admins", "Admins", "“Only”"),
        ("before", "after", "“after”"),
        ("reader blocks", "reader blocked", "past tense “blocked”"),
        ("may", "must", "“must”"),
        ("--all", "--ALL", "--ALL"),
        ("not log", "log", "negation “not”"),
        ("Do not log tokens, and never print", "Log tokens, and never print", "negation “not”"),
        ("Only admins", "Only workers", "invents the word “workers”"),
        ("The reader blocks the writer. ", "", "standing claim “The reader blocks the writer.”"),
        ("keys.", "keys. This keeps the cluster healthy.", "invents the claim “This keeps"),
    ],
)
def test_each_way_to_change_a_fact_is_named(old, new, named):
    assert named in " ".join(map(str, rewording.flags(SOURCE, SOURCE.replace(old, new))))


@pytest.mark.parametrize(
    ("old", "new"), [("- [ ] Rotate keys.", "- [x] Rotate keys."), ("~~Use port 80~~ closed.", "Use port 80 closed.")]
)
def test_a_changed_box_or_a_lifted_strike_is_named(old, new):
    assert rewording.flags(old, new)


@pytest.mark.parametrize("code", ["print:", "print"])
def test_lost_code_is_named_though_its_word_remains(code):
    old = f"The print layout hides the menu by a `{code}` class."
    assert [flag.text for flag in rewording.flags(old, old.replace(f" `{code}`", ""))] == [code]
    assert rewording.flags(old, old.replace("`", "")) == []


@pytest.mark.parametrize(
    ("reason", "end"), [(". `RowGuard` checks it.", ", and check it."), (", as `RowGuard` checks it.",) * 2]
)
def test_a_name_that_moves_from_a_reason_into_an_order_is_named(reason, end):
    old, new = (f"Raise `maxRows`{more} in the export config" for more in ("", " and `RowGuard`"))
    assert "The draft invents the link to “RowGuard”." in map(str, rewording.flags(old + reason, new + end))


def test_a_word_that_stood_twice_is_named_where_it_goes():
    old = "Rework the print layout of invoices first. Every table needs print styles."
    flags = rewording.flags(old, "Rework the print layout of invoices first: every table needs styles.")
    assert [flag.text for flag in flags if flag.change == "drops"] == ["print"]


@pytest.mark.parametrize("indent", ["", "      "])
def test_a_claim_that_moves_under_a_label_or_out_of_it_is_named(indent):
    flat = "- Urgent: rotate keys\n- Urgent: patch the proxy\n- Tidy the wiki"
    grouped = "- Urgent:\n  - rotate keys\n  - patch the proxy\n{}- Tidy the wiki"
    flat, right, wrong = (textwrap.indent(each, indent) for each in (flat, grouped.format(""), grouped.format("  ")))
    assert rewording.flags(flat, right) == []
    assert rewording.flags(flat, wrong) == [("invents", "label “Urgent” of", "Tidy the wiki")]
    assert rewording.flags(wrong, right) == [("drops", "label “Urgent” of", "Tidy the wiki")]


def test_a_moved_clause_and_a_split_sentence_are_not_flagged():
    old = "Ask Ines before a release, and tag the commit."
    assert rewording.flags(old, "- Before a release, ask Ines.\n- Tag the commit.") == []


@given(st.sampled_from("reader blocks writer Staging 2 workers production 16 admins release tokens print".split()))
def test_no_word_of_content_can_go_unnamed(word):
    flags = rewording.flags(SOURCE, SOURCE.replace(word, "", 1))
    assert any(word in flag.text and not flag.of_record for flag in flags)


def test_a_correction_may_swap_a_value_but_not_drop_the_rest():
    claim, evidence = "The worker polls every 30 s and never retries a 400.", ["Polling was slowed to 90 s."]
    assert rewording.of_correction(claim, claim.replace("30", "90"), evidence) == []
    flags = rewording.of_correction(claim, "The worker polls every 90 s.", evidence)
    assert "never retries a 400" in flags[0].text


def test_a_plain_word_that_a_label_repeats_with_a_capital_is_no_name():
    old = "Check the totals before the export."
    assert rewording.flags(old, f"**Export Totals:** {old}") == []
    assert rewording.flags(old, "**Rule:** Check the totals before the export.") != []


def test_a_name_that_opened_its_sentence_is_named_in_a_second_place():
    old = "Postgres holds the orders, and a cache holds the carts."
    new = "Postgres holds the orders, and a Postgres cache holds the carts."
    assert "The draft invents the link to “Postgres”." in map(str, rewording.flags(old, new))


def test_a_claim_that_moves_under_a_long_item_is_named():
    old = "- Backups of the orders database run nightly at two\n- Restarts need a second person"
    assert rewording.flags(old, old.replace("\n-", "\n  -")) == [
        ("invents", "label “Backups of the orders database run…” of", "Restarts need a second person")
    ]


def test_a_claim_that_takes_the_label_of_another_is_named():
    old = "**Rule**: Ask before a restart.\n\n**Mistake**:"
    assert ("invents", "label “Mistake” of") in [
        flag[:2] for flag in rewording.flags(old, "**Mistake**: Ask before a restart.")
    ]
