"""akm's stash: its layout, its lock, its way of reading headers, and its command line."""
