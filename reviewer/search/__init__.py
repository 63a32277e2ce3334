"""Finding memories: the list's filter, Ask, the links between notes, and the remarks on their claims."""
