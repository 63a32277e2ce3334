"""Raw chat that a host promoted, and one lesson that an agent wrote many times."""

import pytest

from tests.slimming.conftest import only

STAGED = """# Memory

- Parcels leave the depot at four.

## Promoted From Short-Term Memory (2026-03-02)

- The gate code changes every Monday. [score=0.930 recalls=5 avg=0.800 source=memory/2026-03-01.md:3-3]
- - Candidate: Assistant: Right, let me look. I will - confidence: 0.51 - status: staged [score=0.801 recalls=0]
- - Candidate: User: yes that one - confidence: 0.51 - recalls: 0 - status: staged [score=0.800 recalls=0 avg=0.600]
"""
ONLY_CHAT = """# Memory

- User: Ines, who runs the bakery.

## Promoted From Short-Term Memory (2026-05-20)

* user: kannst du das nochmal schicken?
  Danke! [score=0.844 recalls=1 avg=0.700 source=memory/2026-05-19.md:8-9]

## Suppliers

- Candidate: the mill at Aue - confidence: 0.9 - status: staged
- The flour comes on Tuesdays.

```
- Assistant: an example of the format [score=0.5 recalls=0 avg=0.5]
```
"""
LESSON = """# Memory

## Week 1

- Run the linter before you push a branch.
- Invoices are numbered by year.

## Week 2

- Always run the linter first, and only then push the branch.
- The office is shut in August.

## Important

- Never push a branch without running the linter.

## Corrections

- Before pushing any branch, run the linter.
"""
OTHER_LESSON = """# Memory

## Style

Ask the owner before deleting a customer record.

Dates are written day first.

## After the incident

- Do not delete a customer record without asking the owner.
- Backups run at night.

## Reminders

- Always ask the owner before you delete any customer record!
- Coffee is on the second floor.
"""
LOOK_ALIKES = """# Memory

## Staging

- Restart the worker on port 8001 after each deploy.
- Check the `orders` table before you write a query.

## Production

- Restart the worker on port 8002 after each deploy.
- Check the `users` table before you write a query.

## Demo

- Restart the worker on port 8003 after each deploy.
- Check the `items` table before you write a query.
"""
ONE_SLOT = "".join(
    f"## Room {number}\n\n- The boiler in the {room} was serviced by the landlord last autumn.\n\n"
    for number, room in enumerate(["cellar", "attic", "old wash house", "kitchen"])
)
TWO_SLOTS = "".join(
    f"- The {job} job writes its nightly report to the shared {place} folder before dawn.\n"
    for job, place in [("billing", "finance"), ("search index", "ops"), ("backup", "cold storage")]
)


def test_staged_chat_is_cut_and_the_lesson_stays(workspace):
    review, file = workspace(STAGED)
    review.accept(only(review, "promoted-chat"))
    assert file.read_text() == "".join(STAGED.splitlines(keepends=True)[:-2])


def test_wrapped_chat_goes_with_its_emptied_heading(workspace):
    review, file = workspace(ONLY_CHAT)
    review.accept(only(review, "promoted-chat"))
    assert file.read_text() == ONLY_CHAT[: ONLY_CHAT.index("## Promoted")] + ONLY_CHAT[ONLY_CHAT.index("## Supp") :]


def test_locked_chat_is_not_cut(workspace):
    review, file = workspace(STAGED)
    review.lock_claim("MEMORY", 9)
    review.accept(only(review, "promoted-chat"))
    assert "yes that one" in file.read_text()
    assert "let me look" not in file.read_text()


@pytest.mark.parametrize(("text", "word"), [(LESSON, "linter"), (OTHER_LESSON, "owner")])
def test_a_lesson_in_many_wordings_is_kept_once(workspace, text, word):
    review, file = workspace(text)
    proposal = only(review, "same-lesson")
    assert proposal.unsure
    review.accept(proposal)
    left = file.read_text()
    assert left.count(word) == 1
    assert all(line in left for line in text.splitlines() if word not in line and not line.startswith("#"))


@pytest.mark.parametrize("text", [LESSON, OTHER_LESSON], ids=["linter", "owner"])
def test_the_embedding_model_agrees_that_it_is_one_lesson(workspace, embeddings, text):
    review, _ = workspace(text, embeddings="builtin")
    assert len(only(review, "same-lesson").finding.quotes) >= text.count("linter") + text.count("owner")


@pytest.mark.parametrize("text", [LOOK_ALIKES, ONE_SLOT, TWO_SLOTS], ids=["values", "one slot", "two slots"])
def test_claims_that_fill_one_form_differently_are_no_one_lesson(workspace, text):
    review, _ = workspace(text)
    assert "same-lesson" not in [proposal.detector for proposal in review.proposals()]
