"""The built-in judge, which compares two short notes by their words. Start at `judge.py`."""
