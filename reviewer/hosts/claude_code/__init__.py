"""Claude Code's memory: its indexes, its folders, its settings, and what it sends to the model."""
