"""Hosts that need little more than a table of facts."""
