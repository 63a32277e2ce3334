"""The built-in judge: it aligns two notes claim by claim, with rules and no model server."""
