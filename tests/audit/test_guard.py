import pytest

from reviewer.audit import correction
from reviewer.audit.verdict import Correction, FileLines


@pytest.mark.parametrize(
    ("amount", "invented"), [("45 seconds", []), ("45 minutes", ["45 minutes"]), ("50 seconds", ["50 seconds"])]
)
def test_an_amount_is_shown_by_code_that_has_its_number_and_its_unit_apart(amount, invented):
    edit = Correction("Seats are cached for 30 seconds.", f"Seats are cached for {amount}.", "claim")
    flags = correction.flags(edit, [FileLines("cache.py", 1, 1, "CACHE_SECONDS = 45", "", 1)])
    assert [flag.text for flag in flags if flag.change == "invents"] == invented
