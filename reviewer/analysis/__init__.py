"""What the checks share: the notes of one scan, indexes of their words, and helpers that build findings."""
