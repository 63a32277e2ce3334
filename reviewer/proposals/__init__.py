"""From findings to what the person decides."""
