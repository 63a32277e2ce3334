"""Nearest neighbours among unit vectors, a block at a time, so that no n-by-n matrix is ever held."""

from collections.abc import Iterator

import numpy as np

from reviewer.embeddings.backends import Vectors
from reviewer.embeddings.store import unit

_EXACT_UP_TO = 4e8  # comparisons
_BLOCK_CELLS = 8_000_000
_CELL_SIZE = 1000
_PROBES = 4


def nearest(vectors: Vectors, owners: Vectors, queries: Vectors, count: int) -> tuple[Vectors, Vectors]:
    """Return, for each row in `queries`, the nearest rows with another owner, and their cosines.

    A cosine of -1 means that there is no such row.
    """
    rows = np.zeros((len(queries), count), np.int32)
    scores = np.full((len(queries), count), -1, np.float32)
    for asking, members in _searches(vectors, queries):
        pool = vectors[members].astype(np.float32)
        step = max(1, _BLOCK_CELLS // len(members))
        for start in range(0, len(asking), step):
            block = asking[start : start + step]
            found = vectors[queries[block]].astype(np.float32) @ pool.T
            found[owners[queries[block], None] == owners[members]] = -1
            best = _top(found, count)
            both_scores = np.hstack([scores[block], np.take_along_axis(found, best, 1)])
            both_rows = np.hstack([rows[block], members[best]])
            keep = np.argsort(-both_scores, axis=1, kind="stable")[:, :count]
            scores[block], rows[block] = (
                np.take_along_axis(both_scores, keep, 1),
                np.take_along_axis(both_rows, keep, 1),
            )
    return rows, scores


def _searches(vectors: Vectors, queries: Vectors) -> Iterator[tuple[Vectors, Vectors]]:
    """Yield groups of queries, each with the rows to search.

    In a small set every query looks at all rows. In a large one it looks at its few nearest cells.
    """
    if len(vectors) * len(queries) <= _EXACT_UP_TO:
        for start in range(0, len(vectors), 50_000):
            yield np.arange(len(queries)), np.arange(start, min(start + 50_000, len(vectors)))
        return
    centres = _centres(vectors, len(vectors) // _CELL_SIZE)
    blocks = (vectors[start : start + 8192].astype(np.float32) @ centres.T for start in range(0, len(vectors), 8192))
    cells = np.vstack([np.argsort(-block, axis=1)[:, :_PROBES].copy() for block in blocks])
    probed = cells[queries]
    for cell in range(len(centres)):
        members = np.flatnonzero(cells[:, 0] == cell)
        if len(members):
            yield np.flatnonzero((probed == cell).any(axis=1)), members


def _centres(vectors: Vectors, count: int) -> Vectors:
    """Return the centres of the cells, from a few rounds of k-means on a sample."""
    # It is seeded, so that a rescan finds the same pairs.
    chosen = np.random.default_rng(0).choice(len(vectors), min(len(vectors), count * 50), replace=False)
    sample = vectors[chosen].astype(np.float32)
    centres = sample[:count].copy()
    for _ in range(5):
        np.add.at(centres, (sample @ centres.T).argmax(axis=1), sample)
        centres = unit(centres)
    return centres


def _top(scores: Vectors, count: int) -> Vectors:
    if scores.shape[1] <= count:
        return np.broadcast_to(np.arange(scores.shape[1]), scores.shape)
    return np.argpartition(scores, -count, axis=1)[:, -count:]
