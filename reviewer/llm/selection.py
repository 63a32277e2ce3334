"""Connect to the Ollama server, and choose the model to use."""

from reviewer.errors import Refused
from reviewer.llm import trust
from reviewer.llm.client import Model
from reviewer.llm.models import choose
from reviewer.llm.server import OllamaServer
from reviewer.progress import Report, silent
from reviewer.stash.stash import Stash


def connect(stash: Stash, report: Report = silent, logged: bool = True, name: str = "") -> Model:
    """Return the chat model that is named here or in the settings, or the best one. `logged` stores its answers."""
    settings = stash.settings
    if settings.judge == "builtin":
        raise Refused("This needs Ollama, and the judge is set to builtin. Set it to auto.")
    server = OllamaServer(settings)
    found = choose(server, name or settings.model, "completion", lambda digest: trust.merit(stash, digest))
    return Model(server, found, settings, stash.ledger if logged else None, report)
