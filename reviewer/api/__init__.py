"""The methods of `Review`, one file per subject."""
