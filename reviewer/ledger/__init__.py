"""The write path: rules, operations, undo, versions, seals, proposals and the verdict log."""
