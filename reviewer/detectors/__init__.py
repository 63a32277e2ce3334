"""One file a check. Each looks at claims or files, and yields findings."""
