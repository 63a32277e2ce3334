"""The opening search: what the code and the log say of a note's claims, so that an easy note needs no tool call."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, zip_longest
from typing import NamedTuple, TypeVar

from reviewer.audit.status import ClaimStatus
from reviewer.local_reader.index import PIECE_LINES, LogEntry, Piece, ProjectIndex
from reviewer.local_reader.quoting import format_commit, format_lines
from reviewer.markdown.claims import CONTEXT_JOINT

T = TypeVar("T")

_PIECES_PER_CLAIM, _COMMITS_PER_CLAIM = 6, 3
_SHORT_CLAIM = 80  # characters
_SHARE_OF_COMMITS = 0.2  # of the room
_FILE_NAME = re.compile(r"[\w./-]*\w\.[A-Za-z]\w{0,6}\b")


class Opening(NamedTuple):
    pieces: list[Piece]
    commits: list[LogEntry]
    text: str


def opening_search(index: ProjectIndex, claims: Sequence[str], room: int) -> Opening:
    """Return the best hits for these claims, in at most `room` bytes. Every claim's first hit precedes any second."""
    ranked_commits = _in_turns(index.commits(claim, _COMMITS_PER_CLAIM) for claim in claims)
    commits = _fitting(((commit, format_commit(commit)) for commit in ranked_commits), room * _SHARE_OF_COMMITS)
    room -= sum(len(text.encode()) + 1 for text in commits.values())
    ranked_pieces = _in_turns(_pieces_for(index, claim) for claim in claims)
    pieces = _fitting(((piece, quote_piece(index, piece)) for piece in ranked_pieces), room)
    newest_first = sorted(commits, key=lambda commit: commit.date, reverse=True)
    sections = ("\n".join(pieces[piece] for piece in sorted(pieces)), "\n".join(map(commits.__getitem__, newest_first)))
    return Opening(list(pieces), list(commits), "\n\n".join(filter(None, sections)))


def query_for(claim: ClaimStatus) -> str:
    """Return the words to search for. A short claim often has its subject in the heading or item above it."""
    return (
        claim.text if len(claim.text) >= _SHORT_CLAIM else f"{claim.text} {claim.context.rpartition(CONTEXT_JOINT)[2]}"
    )


def quote_piece(index: ProjectIndex, piece: Piece) -> str:
    return format_lines(piece.path, index.lines(piece.path), range(piece.line, piece.line + PIECE_LINES))


def _pieces_for(index: ProjectIndex, claim: str) -> Iterator[Piece]:
    """Yield the best piece of each file that the claim names, in turns with the best pieces anywhere."""
    named = dict.fromkeys(name.lstrip("./") for name in _FILE_NAME.findall(claim))
    in_named_files = [piece for name in named for piece in index.pieces(claim, 1, within=name)]
    return _in_turns([in_named_files, index.pieces(claim, _PIECES_PER_CLAIM)])


def _in_turns(rankings: Iterable[Iterable[T]]) -> Iterator[T]:
    """Yield the first of each ranking, then the second of each, and so on, with no repeats."""
    return iter(dict.fromkeys(item for item in chain(*zip_longest(*rankings)) if item is not None))


def _fitting(quoted: Iterable[tuple[T, str]], room: float) -> dict[T, str]:
    """Return the leading items whose texts fit in `room` bytes."""
    kept = {}
    for item, text in quoted:
        if (room := room - len(text.encode()) - 1) < 0:
            break
        kept[item] = text
    return kept
