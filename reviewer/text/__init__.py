"""Rules on plain text: tokens, the guard on drafts, secrets, hidden instructions and safe display."""
