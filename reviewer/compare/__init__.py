"""Compare two notes or two claims by their words: duplicates, changed values, denials and preferences."""
