"""One file a check. Each has a `detect` function that reads the notes and yields findings."""
