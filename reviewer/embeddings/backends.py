"""What turns texts into vectors without a server: a small ONNX model and its download, or their words alone."""

import os
import re
import zlib
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from reviewer.errors import ModelUnavailable, cause_of
from reviewer.progress import Report
from reviewer.text.tokens import content_keys

Vectors = NDArray[Any]

_MAX_TOKENS = 128
_MAX_CHARS = 2000
_MOST_THREADS = 8
_OTHER_SCRIPTS = re.compile(r"[^\W\x00-\u036f\u1e00-\u1eff]")
BUILTIN_MODEL = "Xenova/all-MiniLM-L6-v2"
_REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"  # the judge's thresholds were set with these weights


class Embedder(Protocol):
    name: str

    def embed(self, texts: Sequence[str]) -> Vectors: ...


class LexicalEmbedder:
    """Makes vectors from hashed word stems. It needs no model."""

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
        """Return a vector for each text."""
        # Each text runs alone: a quantised model scales a batch as a whole, so its texts would sway each other.
        session, tokenizer = self._load()
        wanted = {node.name for node in session.get_inputs()}

        def vector_of(tokens: list[int]) -> Vectors:
            ids = np.array([tokens or [0]], np.int64)
            inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
            hidden: Vectors = session.run(None, {name: inputs[name] for name in wanted})[0][0]
            return hidden if hidden.ndim == 1 else hidden.sum(axis=0)

        encoded = [encoding.ids for encoding in tokenizer.encode_batch([text[:_MAX_CHARS] for text in texts])]
        with ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_THREADS)) as pool:
            return checked(list(pool.map(vector_of, encoded)), len(texts), self.name)

    def _load(self) -> tuple[Any, Any]:
        if self._loaded is None:
            onnxruntime = _import_onnxruntime()
            from tokenizers import Tokenizer, Truncation

            options = onnxruntime.SessionOptions()
            options.log_severity_level = 4
            options.intra_op_num_threads = 1  # the texts run side by side instead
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
    """Gives English texts to a model, and compares other scripts by their words.

    An English model finds all Korean texts alike.
    """

    def __init__(self, model: Embedder) -> None:
        self._model = model
        self.name = model.name

    def embed(self, texts: Sequence[str]) -> Vectors:
        foreign = [len(_OTHER_SCRIPTS.findall(text)) * 5 > len(text) for text in texts]
        order = sorted(range(len(texts)), key=foreign.__getitem__)
        english, other = ([text for text, flag in zip(texts, foreign, strict=True) if flag == f] for f in (False, True))
        parts = [self._model.embed(english)] if english else []
        return np.concatenate([*parts, LexicalEmbedder().embed(other)])[np.argsort(order)]


def _import_onnxruntime() -> Any:
    turn_off_telemetry()
    try:
        import onnxruntime
    except ImportError as error:
        raise ModelUnavailable(f"The embedding model needs onnxruntime, which cannot be loaded ({error}).") from None
    return onnxruntime


def checked(rows: Sequence[Any], count: int, model: str) -> Vectors:
    """Return the rows as a matrix, or raise `ModelUnavailable` if one is missing, zero or not a number."""
    # Such a vector is like no other: the scan would find nothing, and say that all is well.
    if len(rows) == count and len({len(row) for row in rows}) == 1:
        with np.errstate(over="ignore"):
            vectors = np.array(rows, np.float32)
            lengths = np.linalg.norm(vectors, axis=-1)
        if np.isfinite(lengths).all() and lengths.all():
            return vectors
    raise ModelUnavailable(f"{model} gave no usable vector for some texts. Name another embedding model.")


def turn_off_telemetry() -> None:
    """Turn off the telemetry of onnxruntime and huggingface_hub.

    Call it before importing them: each reads its variable once, as it loads.
    """
    os.environ.update(ORT_DISABLE_TELEMETRY="1", HF_HUB_DISABLE_TELEMETRY="1")


def model_file(name: str, report: Report, download: bool) -> Path:
    turn_off_telemetry()
    from huggingface_hub.constants import HF_HUB_CACHE

    # The hub's documented layout. Its own look-up loads an HTTP client, which would slow every `ask`.
    cached = Path(HF_HUB_CACHE, f"models--{BUILTIN_MODEL.replace('/', '--')}", "snapshots", _REVISION, name)
    if os.path.isfile(cached):
        return cached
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
        return Path(hf_hub_download(BUILTIN_MODEL, name, revision=_REVISION, tqdm_class=Progress, token=False))
    except Exception as error:  # the hub's, the HTTP client's or the disk's
        cause = cause_of(error).split(". ")[0].strip()[:120]
        raise ModelUnavailable(f"The embedding model {BUILTIN_MODEL} could not be downloaded ({cause}).") from None
