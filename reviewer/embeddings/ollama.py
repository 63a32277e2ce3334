"""Vectors from an Ollama embedding model."""

from collections.abc import Sequence

from reviewer.embeddings.backends import Vectors, checked
from reviewer.errors import ModelError, ModelUnavailable
from reviewer.ollama_server import OllamaServer
from reviewer.settings import Settings


class OllamaEmbedder:
    def __init__(self, settings: Settings, name: str) -> None:
        try:
            self._server = OllamaServer(settings)
            self._model, digest, _ = self._server.choose(name, "embedding")
        except ModelError as error:
            raise ModelUnavailable(str(error)) from None
        self.name = f"ollama:{self._model} {digest[:12]}"

    def embed(self, texts: Sequence[str]) -> Vectors:
        try:
            with self._server.explained():
                parts = (self._server.client.embed(self._model, texts[n : n + 64]) for n in range(0, len(texts), 64))
                vectors = [vector for part in parts for vector in part.embeddings]
        except ModelError as error:
            raise ModelUnavailable(str(error)) from None
        return checked(vectors, len(texts), self._model)
