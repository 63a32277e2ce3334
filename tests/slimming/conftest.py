import pytest


def only(review, detector):
    """Return the one pending proposal of a check."""
    (proposal,) = [proposal for proposal in review.proposals() if proposal.detector == detector]
    return proposal


def files_in(root):
    """Return the bytes of every file but reviewer's own."""
    files = (file for file in root.rglob("*") if file.is_file() and ".reviewer" not in file.parts)
    return {file.relative_to(root).as_posix(): file.read_bytes() for file in files}


@pytest.fixture
def workspace(tmp_path, scanned):
    """Scan an OpenClaw workspace that has this MEMORY.md, and return the review and that file."""

    def open_it(text, **settings):
        root = tmp_path / "workspace"
        root.mkdir()
        (root / "SOUL.md").write_text("# Soul\n\nBe brief.\n")
        (root / "MEMORY.md").write_text(text)
        return scanned(root=root, **settings), root / "MEMORY.md"

    return open_it


@pytest.fixture
def store(tmp_path):
    """Write a Claude Code store with this index and these notes, and return its folder."""

    def write(index, **notes):
        root = tmp_path / ".claude" / "memory"
        root.mkdir(parents=True)
        (root / "MEMORY.md").write_bytes(index if isinstance(index, bytes) else index.encode())
        for name, body in notes.items():
            (root / f"{name}.md").write_text(f"---\nname: {name}\ndescription: On {name}\ntype: project\n---\n{body}\n")
        return root

    return write
