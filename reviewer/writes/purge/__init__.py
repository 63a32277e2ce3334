"""Erase a leaked secret from the stash and from all of our own files. It is the one action that is final."""
