import os
import re
import subprocess
import sys

import numpy as np
import pytest

from reviewer.embeddings.backends import checked, model_file
from reviewer.errors import ModelUnavailable
from reviewer.progress import silent
from tests.support.stashes import only


def test_a_vector_does_not_depend_on_its_neighbours(embeddings):
    text = "Backups are kept for 14 days."
    others = ["Go.", "WARNING!!! " * 30, "The staging database listens on port 6543."]
    assert np.array_equal(embeddings.of_texts([text], False)[0], embeddings.of_texts([*others, text], False)[-1])


@pytest.mark.parametrize(
    "rows", [[], [[1.0]], [[], []], [[1.0], []], [[1.0], [0.0]], [[1.0], [float("nan")]], [[1.0], [1e300]]], ids=str
)
def test_a_vector_that_cannot_be_compared_is_a_failure(rows):
    with pytest.raises(ModelUnavailable, match="no usable vector"):
        checked(rows, 2, "model")


def test_a_scan_that_gets_empty_vectors_says_so_and_pairs_by_words(stash, open_review, ollama, monkeypatch):
    ollama.models = {"embedder:latest": ["embedding"]}
    monkeypatch.setattr("reviewer.llm.server.OllamaServer.embed", lambda *_: [[], []])
    stash.add_conflict()
    report = open_review(embeddings="ollama:embedder", judge="auto").scan()
    assert (report.proposals, report.embeddings) == (1, "lexical")
    assert "no usable vector" in " ".join(report.notices)


def test_without_onnxruntime_nothing_is_downloaded_and_words_are_used(stash, open_review, monkeypatch):
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    monkeypatch.setattr("reviewer.embeddings.store.model_file", None)
    stash.add_conflict()
    report = open_review(embeddings="builtin").scan()
    assert (report.proposals, report.embeddings) == (1, "lexical")
    assert "needs onnxruntime" in only(report.notices)


def test_the_model_is_asked_for_by_commit(monkeypatch, tmp_path):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr("huggingface_hub.hf_hub_download", lambda *_, revision, **__: revision)
    assert re.fullmatch("[0-9a-f]{40}", model_file("tokenizer.json", silent, True).name)


@pytest.mark.parametrize(
    ("library", "variable", "embeddings"),
    [("onnxruntime", "ORT_DISABLE_TELEMETRY", "."), ("huggingface_hub", "HF_HUB_DISABLE_TELEMETRY", "builtin")],
)
def test_telemetry_is_off_before_a_library_loads(stash, tmp_path, library, variable, embeddings):
    """A stand-in takes the library's place, so that a failure sends nothing."""
    (tmp_path / "onnxruntime.py").touch()
    (tmp_path / f"{library}.py").write_text(f"import os\nos._exit(7 if os.environ.get({variable!r}) == '1' else 8)")
    for name in ("model.onnx", "tokenizer.json"):
        (tmp_path / name).touch()
    stash.add_conflict()
    environment = {name: value for name, value in os.environ.items() if name != variable}
    environment["PYTHONPATH"] = os.pathsep.join([str(tmp_path), *sys.path])
    environment["REVIEWER_EMBEDDINGS"] = str(tmp_path) if embeddings == "." else embeddings
    command = [sys.executable, "-m", "reviewer", "scan", "--judge", "builtin", "--stash", stash.root]
    assert subprocess.run(command, env=environment).returncode == 7
