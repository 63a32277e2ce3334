"""Keeping the ledger and the file of a team's shared decisions in step."""
