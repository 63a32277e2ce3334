"""The Textual app. It holds no rules: it shows what the core returns, and passes on keys."""
