"""A local model as judge and drafter."""
