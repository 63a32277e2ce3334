"""The one prompt that every reader gets. Its text is in `prompt.md`."""

from pathlib import Path


def prompt() -> str:
    """Return the instructions for a reader. They say what to submit, and leave the means to the caller."""
    return Path(__file__).with_name("prompt.md").read_text("utf-8")
