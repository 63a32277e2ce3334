"""What the person cuts or corrects is remembered, until it is undone or purged."""

from reviewer.ledger.decisions import corrections


def recorded(review):
    return [correction[:3] for correction in corrections(review.stash.ledger)]


def test_a_correction_is_kept_until_it_is_undone(stash, open_review):
    stash.write("desk", "The desk opens at nine.\n\nParcels leave at noon.\n")
    review = open_review()
    line = review.reading.page("desk").claims_saying("The desk opens at nine.")[0].line
    review.contradict_claim("desk", line, new="The desk opens at ten.")
    assert recorded(review) == [("desk", "The desk opens at nine.", "The desk opens at ten.")]
    review.contradict_claim("desk", line, new="The desk opens at nine.")
    assert recorded(review) == [("desk", "The desk opens at ten.", "The desk opens at nine.")]
    review.undo()
    review.undo()
    assert recorded(review) == []


def test_purging_a_note_erases_its_corrections(stash, open_review):
    stash.write("vault", "The safe is behind the painting.\n\nParcels leave at noon.\n")
    review = open_review()
    review.contradict_claim("vault", review.reading.page("vault").claims_saying("Parcels leave at noon.")[0].line)
    review.purging.purge("vault", "vault")
    assert recorded(review) == [] and b"vault" not in review.stash.ledger.path.read_bytes()
