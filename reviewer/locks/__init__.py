"""Make locks hold while an agent works: put text back, deny a write, and check against a commit.

A *seal* is the ledger's record of a lock. A memory is *hot* if its header says that it is locked.
"""
