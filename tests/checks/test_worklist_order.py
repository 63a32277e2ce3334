"""Which pairs of claims a model is asked about first."""

import pytest

TOPICS = "invoice ledger mailer parser router sender tracker vendor".split()
GAP = "## Gaps\n\n- The avatar upload form has no retry banner"


@pytest.fixture
def promise(stash, open_review):
    """Of the pair of these two passages, each in a long note of its own, or of two lines of one passage."""

    def of(*texts):
        for ref, text in zip("ab", texts, strict=False):
            stash.add(ref, f"{text}\n\n## Other\n\n" + "\n".join(f"- {ref}{topic}" for topic in TOPICS))
        return max((each.promise for each in open_review().findings.questions() if not each.guess), default=0)

    return of


def test_a_gap_that_is_filled_promises_far_more_than_a_restatement(promise):
    filled = promise(GAP, "- The avatar upload shows a retry banner, a spinner, its size limit and a cropped preview")
    nightly = "- `cron_purge` clears expired guest carts nightly"
    assert filled > 2 * promise(f"{nightly}, at low load", f"{nightly}, in quiet hours") > 0


@pytest.mark.parametrize(
    "plan",
    [
        "## Ideas\n\n- A retry banner, spinner and cropped preview for avatar uploads",
        "## Tier 2 priorities\n\n- A retry banner, spinner and cropped preview for avatar uploads",
        "- Add a retry banner, spinner and cropped preview for avatar uploads",
        "| Task | Size |\n|---|---|\n| Add a retry banner, spinner and cropped preview for avatar uploads | S |",
    ],
)
def test_a_plan_to_fill_a_gap_agrees_with_it(promise, plan):
    assert 2 * promise(GAP, plan) < promise(GAP, "- A retry banner, spinner and cropped preview for avatar uploads")


@pytest.mark.parametrize("heading", ["Why the form did not need a rewrite", "No longer manual"])
def test_a_heading_is_no_list_of_gaps_for_having_a_negation(promise, heading):
    there = "- A retry banner, spinner and cropped preview for avatar uploads"
    assert promise(GAP, f"## {heading}\n\n{there}") == promise(GAP, f"## Layout\n\n{there}") > 0


def test_a_denial_counts_most_where_it_denies_what_the_other_describes(promise):
    described = "- Checkout pages show a coupon drawer beside the basket totals"
    of_it = promise(described, "- Checkout pages: no coupon drawer, basket totals, gift wrap")
    of_another = promise(described, "- Checkout pages: coupon drawer, basket totals, no gift wrap")
    assert of_it > 1.3 * of_another > 0


def test_two_entries_of_a_list_count_more_where_they_have_one_subject(promise):
    entry = "- `src/jobs/{}.py` drains its outbox queue in batches of {}".format
    one = promise(f"## Jobs\n\n{entry('mail', 20)}\n{entry('mail', 50)}")
    two = promise(f"## Jobs\n\n{entry('mail', 20)}\n{entry('push', 50)}")
    assert one > 1.5 * two > 0
