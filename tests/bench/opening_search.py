"""How much of the labelled evidence is in a note's opening search.

    python -m tests.bench.opening_search LABELS.jsonl NAME CHECKOUT MEMORY_FOLDER [...the last three again]

Each label has `project`, `note`, `label` and `evidence`. The checkouts are written to, so give copies.
"""

import json
import sys
from collections import Counter
from contextlib import closing
from pathlib import Path

from reviewer.audit.desk import Desk
from reviewer.audit.reader import run_audit
from reviewer.local_reader.conversation import opening_room
from reviewer.local_reader.index import PIECE_LINES, ProjectIndex
from reviewer.local_reader.opening import opening_search, query_for
from reviewer.settings import Settings
from reviewer.stash.stash import Stash

CONTEXT = 32_000


class Scorer:
    """A reader that only makes the opening search of each part that it is handed."""

    name, batch_notes, batch_chars = "scorer", 1, int(CONTEXT * 0.55)

    def __init__(self, index, labels, counts):
        self.index, self.labels, self.counts = index, labels, counts

    def read(self, task):
        (note,) = task.batch.notes
        queries = [query_for(claim) for claim in note.claims]
        opening = opening_search(self.index, queries, opening_room(CONTEXT, len(queries)))
        self.counts["parts"] += 1
        self.counts["bytes"] += len(opening.text.encode())
        for label in list(self.labels):
            if label["note"].endswith(f"/{note.path}") and label["line"] <= note.claims[-1].end:
                self.labels.remove(label)
                self.score(label, opening)
        task.skip(claim.id for claim in note.claims)

    def score(self, label, opening):
        places = [place for place in label["evidence"] if "path" in place and "line" in place]
        commits = [place["commit"] for place in label["evidence"] if "commit" in place]
        has_lines = any(overlaps(piece, place) for piece in opening.pieces for place in places)
        has_commit = any(found.id.startswith(commit) for found in opening.commits for commit in commits)
        kinds = (("lines", places, has_lines), ("commit", commits, has_commit))
        for kind, labelled, is_found in (*kinds, ("either", places or commits, has_lines or has_commit)):
            for group in ("all", label["label"]) if labelled else ():
                self.counts[f"{group}: {kind} found"] += is_found
                self.counts[f"{group}: {kind} labelled"] += 1


def overlaps(piece, place):
    end = place.get("end") or place["line"]
    return piece.path == place["path"] and piece.line <= end and place["line"] < piece.line + PIECE_LINES


def main(path, *rest):
    labels, counts = [json.loads(row) for row in Path(path).read_text().splitlines()], Counter()
    for name, checkout, folder in zip(rest[::3], rest[1::3], rest[2::3], strict=True):
        mine = [label for label in labels if label["project"] == name and label.get("evidence")]
        project = Path(checkout).resolve()
        with closing(Stash(project / folder, Settings())) as stash:
            stash.refresh()
            refs = list(dict.fromkeys(label["note"][len(folder) + 1 : -len(".md")] for label in mine))
            run_audit(Desk(stash), Scorer(ProjectIndex(project, project / folder, stash.cache), mine, counts), refs)
        counts["not reached"] += len(mine)
    print(json.dumps(dict(sorted(counts.items())), indent=1))


if __name__ == "__main__":
    main(*sys.argv[1:])
