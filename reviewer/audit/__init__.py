"""Verdicts on claims: what to read next, the evidence that a reader gives, and how long it lasts."""
