"""Words, values and visible escapes."""
