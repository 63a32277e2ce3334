"""Small stashes, written the way an agent would."""

import sqlite3
from contextlib import closing
from pathlib import Path

from reviewer.ledger import blobs
from reviewer.memory.dates import parse_date

SECRET = "tok_9f8e7d6c5b4a"


class Clock:
    """Each reading is a second later, so that events have an order."""

    def __init__(self, date="2026-12-01"):
        self.set(date)

    def set(self, date):
        self.now = parse_date(date)

    def __call__(self):
        self.now += 1
        return self.now


def note(body, on=None, hot=False, state=None, **keys):
    keys = {"observed_at": on, "captureMode": "hot" if hot else None, "beliefState": state, **keys}
    header = "".join(f"{key}: {value}\n" for key, value in keys.items() if value is not None)
    return f"---\n{header}---\n{body}\n"


class Stash:
    def __init__(self, root, folder="memories"):
        self.root = Path(root)
        self.folder = self.root / folder
        self.folder.mkdir(parents=True, exist_ok=True)

    def path(self, ref):
        return self.folder / f"{ref}.md"

    def write(self, ref, content):
        self.path(ref).parent.mkdir(parents=True, exist_ok=True)
        self.path(ref).write_bytes(content if isinstance(content, bytes) else content.encode())

    def add(self, ref, body, *args, **keys):
        self.write(ref, note(body, *args, **keys))

    def read(self, ref):
        return self.path(ref).read_bytes().decode()

    def add_conflict(self):
        self.add("old", "The staging database listens on port 5433.", "2026-01-01")
        self.add("new", "The staging database listens on port 6432.", "2026-06-01")

    def add_overlap(self):
        shared = "The webhook is retried 5 times. Each delivery carries a signature."
        self.add("one", f"{shared} A 429 response pauses the sender.", "2026-01-01", tags="[hooks]")
        self.add("two", f"{shared} Dead events land in `dead-letter`.", "2026-02-01", tags="[billing]")

    def snapshot(self):
        """Every file but our own state."""
        files = (path for path in self.root.rglob("*") if path.is_file())
        relative = ((path.relative_to(self.root).as_posix(), path) for path in files)
        ours = (".akm/reviewer/", ".reviewer/", ".git/")
        return {name: path.read_bytes() for name, path in relative if not name.startswith(ours)}


def states(review):
    return {memory.ref: memory.state.value for memory in review.memories()}


def only(items):
    assert len(items) == 1, items
    return items[0]


def holders(stash, text=SECRET):
    """The files that hold a text, a ledger's compressed versions included."""

    def contents(path):
        yield path.read_bytes()
        if path.name == "ledger.sqlite":
            with closing(sqlite3.connect(path)) as ledger:
                yield from [blobs.read(ledger, digest) for (digest,) in ledger.execute("SELECT digest FROM blobs")]

    spellings = [text.encode(codec) for codec in ("utf-8", "utf-16-le")]
    files = sorted(path for path in stash.root.rglob("*") if path.is_file())
    return [path.name for path in files if any(each in data for data in list(contents(path)) for each in spellings)]
