"""The command line. It holds no rules: it reads arguments and prints what the core returns."""
