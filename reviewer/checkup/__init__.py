"""Reports on a whole stash: the check before a long run, its health, and the set-up."""
