"""Stashes as the releases left them, ledger and cache included."""

import json
import tarfile
from pathlib import Path

import pytest
from click.testing import CliRunner

from reviewer.cli.main import cli


@pytest.fixture
def released(tmp_path):
    for release in ("a6d01ee", "3968f16"):
        with tarfile.open(Path(__file__).with_name(f"{release}.tar.gz")) as archive:
            archive.extractall(tmp_path, filter="data")
    return tmp_path


@pytest.fixture
def call(released):
    """Run a command on a released stash, check its exit code, and return its JSON."""

    def call_it(*words, stash="akm", status=0):
        result = CliRunner().invoke(cli, [*words, "--stash", str(released / stash), "--json"], catch_exceptions=False)
        assert result.exit_code == status, result.output
        return json.loads(result.stdout or "null")

    return call_it
