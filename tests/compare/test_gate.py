from itertools import product

import numpy as np

from reviewer.embeddings import neighbours
from reviewer.embeddings.backends import BUILTIN_MODEL, OnnxEmbedder, model_file
from reviewer.embeddings.store import unit
from reviewer.progress import silent
from tests.support.stashes import only


def test_the_search_by_cells_finds_near_twins_as_the_exact_one_does(monkeypatch):
    chance = np.random.default_rng(0)
    first = unit(chance.normal(size=(1500, 32)))
    vectors = np.vstack([first, unit(first + chance.normal(size=first.shape) * 0.03)]).astype(np.float16)
    rows, twins = np.arange(3000), np.roll(np.arange(3000), 1500)
    assert (neighbours.nearest(vectors, rows, rows, 2)[0][:, 0] == twins).all()
    monkeypatch.setattr(neighbours, "_EXACT_UP_TO", 0)
    monkeypatch.setattr(neighbours, "_CELL_SIZE", 100)
    assert (neighbours.nearest(vectors, rows, rows, 2)[0][:, 0] == twins).mean() > 0.99


def test_a_large_scope_skips_stock_sentences_about_other_things_but_finds_the_conflict(stash, open_review, monkeypatch):
    for name in ("compare.candidates._LARGE_SCOPE", "stash.notes._CACHED_FROM"):
        monkeypatch.setattr(f"reviewer.{name}", 100)
    for name in map("".join, product("bdfgk", "aeiou", "lmnp")):
        stash.add(name, f"The {name}x service keeps its logs for 30 days.")
    stash.add("later", "The balx service keeps its logs for 90 days.")
    first = open_review().scan()
    assert first.pairs_judged <= 101 and set(only(open_review().proposals()).refs) == {"bal", "later"}
    monkeypatch.setattr("reviewer.stash.notes.split_claims", None)
    again = open_review().scan()
    assert (again.pairs_judged, again.proposals) == (0, 1)


def test_offline_the_gate_falls_back_to_words_and_says_so(stash, open_review, monkeypatch, tmp_path):
    def offline(*_, **__):
        raise OSError("no network")

    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr("huggingface_hub.hf_hub_download", offline)
    stash.add_conflict()
    report = open_review(embeddings="builtin").scan()
    assert (report.proposals, report.failed, report.embeddings) == (1, 0, "lexical")
    assert "could not be downloaded (no network)" in only(report.notices)


def test_vectors_are_cached_by_content(stash, open_review, embeddings, monkeypatch):
    stash.add_conflict()
    open_review(embeddings="builtin").scan()
    stash.path("old").rename(stash.path("renamed"))
    monkeypatch.setattr(OnnxEmbedder, "embed", None)
    report = open_review(embeddings="builtin").scan()
    assert (report.proposals, report.embeddings) == (1, BUILTIN_MODEL)


def test_a_local_model_folder_can_be_set(stash, open_review, embeddings, tmp_path):
    folder = model_file("tokenizer.json", silent, False).parent
    stash.add_conflict()
    assert open_review(embeddings=str(folder)).scan().embeddings.startswith(str(folder))
    assert "needs model.onnx" in only(open_review(embeddings=str(tmp_path)).scan().notices)


def test_an_ollama_embedding_model_can_be_set_but_the_builtin_judge_never_calls_it(stash, open_review, ollama):
    ollama.models = {"embedder:latest": ["embedding"]}
    stash.add_conflict()
    assert open_review(embeddings="ollama:embedder").scan().embeddings == "lexical" and ollama.paths == []
    report = open_review(embeddings="ollama:embedder", judge="auto").scan()
    assert report.embeddings.startswith("ollama:embedder") and report.proposals == 1
