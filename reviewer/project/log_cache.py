"""What git printed of a history, kept until the next commit."""

import zlib
from collections.abc import Callable
from contextlib import suppress

from reviewer.disk.cache import Cache
from reviewer.memory.digests import fingerprint

_CACHE_KIND = "git log 1"


def cached_log(cache: Cache, name: str, stamp: str, read: Callable[[], bytes | None]) -> bytes | None:
    """One is kept under each name, and holds while its `stamp` stays the same. A failure is not kept."""
    prefix, stored = fingerprint(stamp).encode(), dict(cache.get(_CACHE_KIND, [name])).get(name, b"")
    if stored.startswith(prefix):
        with suppress(zlib.error):
            return zlib.decompress(stored.removeprefix(prefix))
    if (log := read()) is not None:
        cache.put(_CACHE_KIND, [(name, prefix + zlib.compress(log, 1))])
    return log
