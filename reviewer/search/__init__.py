"""State-aware search: what the agent would be told, and in which state."""
