"""Bounds on one file, far above real use. Past one, that file alone is refused."""

MAX_FILE_BYTES = 8 * 1024 * 1024
MAX_HEADER_CHARS = 64 * 1024
MAX_HEADER_DEPTH = 32
MAX_ALIASED_VALUES = 10_000
