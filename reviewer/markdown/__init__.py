"""A file as text: its header, its claims, edits and diffs. No I/O."""
