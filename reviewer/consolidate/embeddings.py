"""Texts as unit vectors, cached by content: by a small ONNX model, by Ollama, or by their words alone."""

import os
import re
import zlib
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from reviewer.consolidate.notes import Note
from reviewer.errors import ModelUnavailable, cause_of
from reviewer.ledger.collection import Collection
from reviewer.memory.digests import fingerprint
from reviewer.memory.tokens import content_keys
from reviewer.settings import Settings
from reviewer.stash.cache import Cache

Vectors = NDArray[Any]
Report = Callable[[str, int, int], None]  # what is going on, how much is done, of how much

BUILTIN_MODEL = "Xenova/all-MiniLM-L6-v2"
_MODEL_FILES = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx")
_MAX_TOKENS = 128
_MAX_CHARS = 2000
_BATCH = 64
_TEXTS_PER_SAVE = 512
_OTHER_SCRIPTS = re.compile(r"[^\W\x00-\u036f\u1e00-\u1eff]")


def silent(stage: str, done: int, total: int) -> None:
    """A report for callers that show none."""


class Embedder(Protocol):
    name: str

    def embed(self, texts: Sequence[str]) -> Vectors: ...


class LexicalEmbedder:
    """Hashed word stems. It needs no model."""

    name = "lexical"
    _SIZE = 384  # as the built-in model has, so that the two can share a matrix

    def embed(self, texts: Sequence[str]) -> Vectors:
        vectors = np.zeros((len(texts), self._SIZE), np.float32)
        for row, text in enumerate(texts):
            for key in set(content_keys(text[:_MAX_CHARS])) or {text}:
                code = zlib.crc32(key.encode("utf-8", "replace"))
                weight = 0.5 if key[:1].isdigit() else 1.0  # a changed number should leave a claim close
                vectors[row, code % self._SIZE] += weight if code & 1 << 20 else -weight
        return vectors


class OnnxEmbedder:
    def __init__(self, name: str, model: Path, tokenizer: Path) -> None:
        self.name = name
        self._files = (model, tokenizer)
        self._loaded: tuple[Any, Any] | None = None

    def embed(self, texts: Sequence[str]) -> Vectors:
        session, tokenizer = self._load()
        encoded = [each.ids for each in tokenizer.encode_batch([text[:_MAX_CHARS] for text in texts])]
        order = sorted(range(len(texts)), key=lambda row: len(encoded[row]))  # like lengths waste no padding
        wanted = {each.name for each in session.get_inputs()}
        parts = []
        for start in range(0, len(order), _BATCH):
            batch = [encoded[row] for row in order[start : start + _BATCH]]
            ids = np.zeros((len(batch), max(1, len(batch[-1]))), np.int64)
            mask = np.zeros_like(ids)
            for row, each in enumerate(batch):
                ids[row, : len(each)], mask[row, : len(each)] = each, 1
            inputs = {"input_ids": ids, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)}
            hidden = session.run(None, {name: inputs[name] for name in wanted})[0]
            parts.append(hidden if hidden.ndim == 2 else np.einsum("btd,bt->bd", hidden, mask.astype(np.float32)))
        return np.concatenate(parts)[np.argsort(order)]

    def _load(self) -> tuple[Any, Any]:
        if self._loaded is None:
            import onnxruntime
            from tokenizers import Tokenizer, Truncation

            options = onnxruntime.SessionOptions()
            options.log_severity_level = 4
            options.add_session_config_entry("session.intra_op.allow_spinning", "0")
            onnxruntime.disable_telemetry_events()
            try:
                session = onnxruntime.InferenceSession(str(self._files[0]), options, providers=["CPUExecutionProvider"])
                tokenizer = Tokenizer.from_file(str(self._files[1]))
                tokenizer.padding, tokenizer.truncation = None, Truncation(max_length=_MAX_TOKENS)
                self._loaded = session, tokenizer.compile()
            except Exception as error:  # both libraries raise types of their own
                raise ModelUnavailable(
                    f"{self._files[0]}: the embedding model cannot be loaded: {error}. Download it again."
                ) from None
        return self._loaded


class EnglishOnly:
    """An English model finds all Korean texts alike, so other scripts are compared by their words."""

    def __init__(self, model: Embedder) -> None:
        self._model = model
        self.name = model.name

    def embed(self, texts: Sequence[str]) -> Vectors:
        foreign = [len(_OTHER_SCRIPTS.findall(text)) * 5 > len(text) for text in texts]
        order = sorted(range(len(texts)), key=foreign.__getitem__)
        english, other = ([text for text, flag in zip(texts, foreign, strict=True) if flag == f] for f in (False, True))
        parts = [self._model.embed(english)] if english else []
        return np.concatenate([*parts, LexicalEmbedder().embed(other)])[np.argsort(order)]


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

    def attach(self, notes: Sequence[Note]) -> Vectors:
        """Give each note its claims' vectors, as views of the one matrix that is returned."""
        vectors, row = self.of_texts([claim.text for note in notes for claim in note.claims]), 0
        for note in notes:
            note.vectors = vectors[row : row + len(note.claims)]
            row += len(note.claims)
        return vectors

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

        for key, data in self._cache.get(self.name, list(first_row)) if cached else ():
            fill([missing.pop(key)], np.frombuffer(data, np.float16))
        rows = sorted(missing.values(), key=lambda row: (len(texts[row]), row))
        for start in range(0, len(rows), _TEXTS_PER_SAVE):
            if len(rows) > _BATCH:
                self._report("Reading claims", start, len(rows))
            part = rows[start : start + _TEXTS_PER_SAVE]
            fill(part, unit(self._embedder.embed([texts[row] for row in part])))
            if cached:
                self._cache.put(self.name, [(keys[row], vectors[row].tobytes()) for row in part])
        repeats = [row for row, key in enumerate(keys) if first_row[key] != row]
        vectors[repeats] = vectors[[first_row[keys[row]] for row in repeats]]
        return vectors

    def _fall_back(self, error: ModelUnavailable) -> None:
        self._embedder = LexicalEmbedder()
        self.notice = f"{error} Texts are compared by their words alone, which misses rewordings."


def unit(vectors: Vectors) -> Vectors:
    scaled: Vectors = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)
    return scaled


def _choose(settings: Settings, report: Report, download: bool) -> Embedder:
    choice = settings.embeddings
    if choice == "lexical":
        return LexicalEmbedder()
    if choice == "builtin":
        files = (_fetch(name, report, download) for name in (_MODEL_FILES[0], "tokenizer.json"))
        return EnglishOnly(OnnxEmbedder(BUILTIN_MODEL, *files))
    if choice.startswith("ollama:"):
        if settings.judge == "builtin":
            raise ModelUnavailable("The built-in judge never contacts Ollama, so its embeddings are not used.")
        from reviewer.consolidate.ollama.client import OllamaEmbedder

        return OllamaEmbedder(settings, choice.removeprefix("ollama:"))
    folder = Path(choice)
    model = next((folder / name for name in _MODEL_FILES if (folder / name).is_file()), None)
    if model is None or not (folder / "tokenizer.json").is_file():
        raise ModelUnavailable(f"{folder}: an embedding folder needs model.onnx and tokenizer.json.")
    status = model.stat()
    return OnnxEmbedder(
        f"{folder} {fingerprint(str(status.st_size), str(status.st_mtime))[:8]}", model, folder / "tokenizer.json"
    )


def _fetch(name: str, report: Report, download: bool) -> Path:
    from huggingface_hub import try_to_load_from_cache

    if isinstance(cached := try_to_load_from_cache(BUILTIN_MODEL, name), str) and os.path.isfile(cached):
        return Path(cached)
    if not download:
        raise ModelUnavailable("The embedding model is not downloaded yet; a scan does that.")
    from huggingface_hub import hf_hub_download
    from huggingface_hub.utils import logging, tqdm  # type: ignore[attr-defined]

    stage = "Downloading the embedding model, once (KB)"

    class Progress(tqdm):
        received = 0

        def __init__(self, *words: Any, **options: Any) -> None:
            self.expected = options.get("total") or 0
            super().__init__(*words, **(options | {"disable": True}))  # type: ignore[no-untyped-call]

        def update(self, n: float | None = 1) -> None:
            self.received += int(n or 0)
            report(stage, self.received // 1024, self.expected // 1024)

    report(stage, 0, 0)
    logging.set_verbosity_error()  # type: ignore[no-untyped-call]
    try:
        return Path(hf_hub_download(BUILTIN_MODEL, name, tqdm_class=Progress, token=False))
    except Exception as error:  # the hub's, the HTTP client's or the disk's
        cause = cause_of(error).split(". ")[0].strip()[:120]
        raise ModelUnavailable(f"The embedding model {BUILTIN_MODEL} could not be downloaded ({cause}).") from None


def local_embeddings(collection: Collection) -> Embeddings:
    """For work that must not wait: nothing is downloaded, and no server is asked."""
    return Embeddings(replace(collection.settings, judge="builtin"), collection.cache, download=False)
