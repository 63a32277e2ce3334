"""Connect to the Ollama server, and choose the model to use."""

from typing import TYPE_CHECKING

from reviewer.errors import Refused
from reviewer.llm import trust
from reviewer.progress import Report, silent
from reviewer.stash.stash import Stash

if TYPE_CHECKING:
    from reviewer.llm.client import Model


def connect(stash: Stash, report: Report = silent, logged: bool = True) -> "Model":
    from reviewer.llm.client import Model
    from reviewer.llm.models import choose
    from reviewer.llm.server import OllamaServer

    settings = stash.settings
    if settings.judge == "builtin":
        raise Refused("This needs Ollama, and the judge is set to builtin. Set it to auto.")
    server = OllamaServer(settings)
    found = choose(server, settings.model, "completion", lambda digest: trust.merit(stash, digest))
    return Model(server, found, settings, stash.ledger if logged else None, report)
