"""Making a seal hold while an agent works: putting back, denying a write, and checking against a commit."""
