"""Folders on disk: discovery, one layout per host, the cache, and watching."""
