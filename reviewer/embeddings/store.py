"""Texts as unit vectors, cached by content, from the embedder that the settings name."""

from collections.abc import Sequence
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from reviewer.disk.cache import Cache
from reviewer.embeddings.backends import (
    BUILTIN_MODEL,
    Embedder,
    EnglishOnly,
    LexicalEmbedder,
    OnnxEmbedder,
    Vectors,
    model_file,
)
from reviewer.errors import ModelUnavailable
from reviewer.memory.digests import fingerprint
from reviewer.progress import Report, silent
from reviewer.settings import Settings
from reviewer.stash.notes import Note

_MODEL_FILES = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx")
_TEXTS_PER_SAVE = 512
_REPORT_FROM = 64  # texts


class Embeddings:
    """The embedder that the settings name, behind the cache. If it fails, words alone are used, and it says so."""

    def __init__(self, settings: Settings, cache: Cache, report: Report = silent, download: bool = True) -> None:
        self._cache = cache
        self._report = report
        self.notice = ""
        self._embedder: Embedder = LexicalEmbedder()
        try:
            self._embedder = _choose(settings, report, download)
        except ModelUnavailable as error:
            self._fall_back(error)

    @property
    def name(self) -> str:
        return self._embedder.name

    @property
    def semantic(self) -> bool:
        return not isinstance(self._embedder, LexicalEmbedder)

    def of_texts(self, texts: Sequence[str], keep: bool = True) -> Vectors:
        try:
            return self._of_texts(texts, keep and self.semantic)
        except ModelUnavailable as error:
            self._fall_back(error)
            return self._of_texts(texts, False)

    def _of_texts(self, texts: Sequence[str], cached: bool) -> Vectors:
        keys = [fingerprint(text) for text in texts]
        first_row = {key: row for row, key in reversed(list(enumerate(keys)))}
        missing = dict(first_row)
        vectors = np.zeros((len(texts), 0), np.float16)

        def fill(rows: list[int], found: Vectors) -> None:
            nonlocal vectors
            if not vectors.shape[1]:
                vectors = np.zeros((len(texts), found.shape[-1]), np.float16)
            vectors[rows] = found

        for key, data in self._cache.get_vectors(self.name, list(first_row)) if cached else ():
            fill([missing.pop(key)], np.frombuffer(data, np.float16))
        rows = sorted(missing.values(), key=lambda row: (len(texts[row]), row))
        for start in range(0, len(rows), _TEXTS_PER_SAVE):
            if len(rows) > _REPORT_FROM:
                self._report("Reading claims", start, len(rows))
            part = rows[start : start + _TEXTS_PER_SAVE]
            fill(part, unit(self._embedder.embed([texts[row] for row in part])))
            if cached:
                self._cache.put_vectors(self.name, [(keys[row], vectors[row].tobytes()) for row in part])
        repeats = [row for row, key in enumerate(keys) if first_row[key] != row]
        vectors[repeats] = vectors[[first_row[keys[row]] for row in repeats]]
        return vectors

    def _fall_back(self, error: ModelUnavailable) -> None:
        self._embedder = LexicalEmbedder()
        self.notice = f"{error} Texts are compared by their words alone, which misses rewordings."


def unit(vectors: Vectors) -> Vectors:
    """Return the vectors scaled to length 1."""
    scaled: Vectors = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)
    return scaled


def _choose(settings: Settings, report: Report, download: bool) -> Embedder:
    choice = settings.embeddings
    if choice == "lexical":
        return LexicalEmbedder()
    if choice == "builtin":
        if not find_spec("onnxruntime"):  # then the model is not worth its download
            raise ModelUnavailable("The embedding model needs onnxruntime, which is not installed.")
        files = (model_file(name, report, download) for name in (_MODEL_FILES[0], "tokenizer.json"))
        return EnglishOnly(OnnxEmbedder(BUILTIN_MODEL, *files))
    if choice.startswith("ollama:"):
        if settings.judge == "builtin":
            raise ModelUnavailable("The built-in judge never contacts Ollama, so its embeddings are not used.")
        from reviewer.embeddings.ollama import OllamaEmbedder

        return OllamaEmbedder(settings, choice.removeprefix("ollama:"))
    folder = Path(choice)
    model = next((folder / name for name in _MODEL_FILES if (folder / name).is_file()), None)
    if model is None or not (folder / "tokenizer.json").is_file():
        raise ModelUnavailable(f"{folder}: an embedding folder needs model.onnx and tokenizer.json.")
    status = model.stat()
    return OnnxEmbedder(
        f"{folder} {fingerprint(str(status.st_size), str(status.st_mtime))[:8]}", model, folder / "tokenizer.json"
    )


def local_embeddings(settings: Settings, cache: Cache) -> Embeddings:
    """Return embeddings for work that must not wait: nothing is downloaded, and no server is asked."""
    return Embeddings(replace(settings, judge="builtin"), cache, download=False)


def attach_vectors(embeddings: Embeddings, notes: Sequence[Note]) -> Vectors:
    """Give each note its claims' vectors, as views of the one matrix that is returned."""
    vectors, row = embeddings.of_texts([claim.text for note in notes for claim in note.claims]), 0
    for note in notes:
        note.vectors = vectors[row : row + len(note.claims)]
        row += len(note.claims)
    return vectors
