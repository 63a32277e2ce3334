"""A local model as judge and drafter, trusted only as far as it has earned."""
