"""Reading, caching, watching and replacing the files below one folder."""
