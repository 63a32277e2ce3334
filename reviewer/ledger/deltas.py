"""One version of a file, told as pieces of another and the bytes that are new."""

import json
import re

_PIECE = re.compile(rb"[^\n.]{1,512}[\n.]*|[\n.]+")  # a line or a sentence, so that an edit shifts no other
_SHORTEST_COPY = 16  # bytes; naming a shorter piece costs more than repeating it


def between(base: bytes, data: bytes) -> bytes:
    """Return the delta that turns `base` into `data`.

    It is a line of JSON, then the new bytes. The JSON lists ranges of `base` followed by those bytes.
    """
    places = {found[0]: found.start() for found in _PIECE.finditer(base)}
    ranges, new = [[0, 0]], bytearray()
    resume = 0  # where the last copy from `base` ended
    for piece in _PIECE.findall(data):
        worth_a_range = len(piece) >= _SHORTEST_COPY
        if base.startswith(piece, resume) and (worth_a_range or ranges[-1][1] == resume):
            start = resume
        elif worth_a_range and piece in places:
            start = places[piece]
        else:
            start = len(base) + len(new)
            new += piece
        if start < len(base):
            resume = start + len(piece)
        if ranges[-1][1] != start:
            ranges.append([start, start])
        ranges[-1][1] += len(piece)
    return json.dumps(ranges, separators=(",", ":")).encode() + b"\n" + new


def apply(base: bytes, delta: bytes) -> bytes:
    ranges, _, new = delta.partition(b"\n")
    source = base + new
    return b"".join(source[start:end] for start, end in json.loads(ranges))
