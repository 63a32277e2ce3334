"""Vectors from an Ollama embedding model."""

from collections.abc import Sequence

from reviewer.embeddings.backends import Vectors, checked
from reviewer.errors import ModelError, ModelUnavailable
from reviewer.llm.models import choose
from reviewer.llm.server import OllamaServer
from reviewer.settings import Settings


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
            with self._server.explained():
                batches = ({"model": self._model, "input": list(texts[n : n + 64])} for n in range(0, len(texts), 64))
                vectors = [vector for each in batches for vector in self._server.post("/api/embed", each)["embeddings"]]
                return checked(vectors, len(texts), self._model)
        except ModelError as error:
            raise ModelUnavailable(str(error)) from None
