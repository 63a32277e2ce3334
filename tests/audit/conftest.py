"""A small project whose memory has gone stale, and short ways to write verdicts on it."""

import pytest

CONFIG = '''"""Settings. The old `RETRY_LIMIT` has gone."""

POOL_SIZE = 20
TIMEOUT_SECONDS = 30
# legacy_export() was dropped in the spring.


def connect():
    return Pool(POOL_SIZE, timeout=TIMEOUT_SECONDS)
'''
POOL = """---
description: The pool holds 10 connections
---
# Database

- The pool holds 10 connections.
- A query times out after 30 seconds.
- Ines prefers short transactions.

## To do

- Drop `legacy_export`, which nothing calls.
"""
SIZE = {"path": "app/config.py", "line": 3}
TIMEOUT = {"path": "app/config.py", "line": 4}
NEW_SIZE = "- The pool holds 20 connections."


@pytest.fixture
def stash(project):
    project.stash.write("pool", POOL)
    project.commit("Connect through a pool", {"app/config.py": CONFIG, ".gitignore": ".env\nbuild/\n.reviewer/\n"})
    return project.stash


@pytest.fixture
def review(open_review):
    return open_review()


def holds(line, *evidence, ref="pool", **keys):
    return {"ref": ref, "line": line, "verdict": "holds", "evidence": list(evidence or [TIMEOUT]), **keys}


def wrong(line, new=None, *evidence, ref="pool", **keys):
    verdict = {"ref": ref, "line": line, "verdict": "wrong", "why": "It is 20 now.", "new": new}
    return {**verdict, "evidence": list(evidence or [SIZE]), **keys}


def take(review, *verdicts):
    receipt = review.audit.submit(verdicts, by="tester")
    assert receipt.refused == []


def refusal(review, verdict):
    receipt = review.audit.submit([verdict])
    assert receipt.taken == 0
    return receipt.refused[0].reason


def verdicts(review, ref="pool"):
    """By line, after catching up with the disk."""
    review.refresh()
    return {claim.line: claim.verdict for claim in review.audit.claims(ref)}
