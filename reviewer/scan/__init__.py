"""Run the checks and the model over a stash, and submit what is worth showing."""
