"""Vectors from an Ollama embedding model."""

from collections.abc import Sequence

from reviewer.embeddings.backends import Vectors, checked
from reviewer.errors import ModelError, ModelUnavailable
from reviewer.llm.models import choose
from reviewer.llm.server import OllamaServer
from reviewer.settings import Settings

_BATCH = 64


class OllamaEmbedder:
    def __init__(self, settings: Settings, name: str) -> None:
        try:
            self._server = OllamaServer(settings)
            self._model, digest, *_ = choose(self._server, name, "embedding")
        except ModelError as error:
            raise ModelUnavailable(str(error)) from None
        self.name = f"ollama:{self._model} {digest[:12]}"

    def embed(self, texts: Sequence[str]) -> Vectors:
        try:
            with self._server.explaining_errors():
                batches = (texts[start : start + _BATCH] for start in range(0, len(texts), _BATCH))
                vectors = [vector for batch in batches for vector in self._server.embed(self._model, batch)]
                return checked(vectors, len(texts), self._model)
        except ModelError as error:
            raise ModelUnavailable(str(error)) from None
