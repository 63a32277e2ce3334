"""Verdicts on claims: handing notes to a reader, and taking what it submits."""

from reviewer.review.open_stash import Part


class Audit(Part):
    pass
