"""The repository that a stash describes."""
