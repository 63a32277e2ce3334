"""The one write path, and the actions that use it."""
