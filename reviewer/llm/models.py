"""The models that a server has: which one to use, and how to get one."""

import re
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from reviewer.errors import ModelError, ModelMissing, ModelUnavailable
from reviewer.llm.server import Json, OllamaServer, well_formed
from reviewer.progress import Report

SUGGESTED_MODEL = "qwen3:8b"
_LARGEST_AUTOMATIC_BYTES = 20e9  # beyond that, a workstation answers too slowly
_SHARE_OF_MEMORY = 0.7  # that the weights may take. The context and the system need the rest
_DEFAULT_REGISTRY = re.compile(r"^(?:registry\.ollama\.ai/)?library/")


class Installed(NamedTuple):
    """A model that the server has."""

    name: str
    digest: str
    size: int
    in_cloud: bool
    capabilities: tuple[str, ...] = ()
    family: str = ""
    context: int = 0  # 0: not known


def choose(server: OllamaServer, name: str, purpose: str, merit: Callable[[str], int] = lambda _: 0) -> Installed:
    """Return the named model, or else the best one with the capability `purpose`.

    `merit` takes a digest, and says how that model did in its trial; 0 is untested.
    """
    with server.explaining_errors():
        models = [_from_listing(entry) for entry in server.installed()]
    if name:
        models = [model for model in models if _full_name(model.name) == _full_name(name)]
    else:
        room, running = _usable_memory(server), server.loaded()

        def fitness(model: Installed) -> tuple[object, ...]:
            fits, quick = model.size <= room or model.name in running, model.size <= _LARGEST_AUTOMATIC_BYTES
            return fits, merit(model.digest), quick, model.size if fits and quick else -model.size

        models.sort(key=fitness, reverse=True)
    for listed in models:
        model = _with_details(server, listed)
        if model.in_cloud and name:
            raise ModelUnavailable(f"{model.name} runs in Ollama's cloud. Name a model that runs on {server.host}.")
        able = purpose in model.capabilities if model.capabilities else "embed" not in model.name
        if not model.in_cloud and (name or able):
            return model
    lacks, wanted = f"the model {name}" if name else "any chat model", name or SUGGESTED_MODEL
    raise ModelMissing(f"Ollama at {server.host} does not have {lacks}. Run `ollama pull {wanted}`.", wanted)


def pull(server: OllamaServer, name: str, report: Report) -> None:
    """Have the server download a model. Progress is in megabytes, over the layers that it has named so far."""
    done: dict[str | None, int] = {}
    total: dict[str | None, int] = {}
    for step in server.pull(name):
        if step.status == "success":
            return
        if step.total:
            done[step.digest], total[step.digest] = step.completed or 0, step.total
        report(f"Downloading {name} (MB)", sum(done.values()) // 1_000_000, sum(total.values()) // 1_000_000)
    raise ModelError(f"The download of {name} broke off. Try again: it goes on from where it stopped.")


def _from_listing(entry: Json) -> Installed:
    name = well_formed(entry.get("model") or entry["name"])
    in_cloud = _is_remote(entry) or bool(re.search(r"[:-]cloud$", name, re.I))
    return Installed(name, well_formed(entry.get("digest") or name), int(entry.get("size") or 0), in_cloud)


def _with_details(server: OllamaServer, model: Installed) -> Installed:
    if model.in_cloud:
        return model
    with suppress(ModelError), server.explaining_errors():
        shown = server.details(model.name)
        model = model._replace(in_cloud=_is_remote(shown))
        facts = shown.get("model_info") or {}
        lengths = (value for key, value in facts.items() if key.endswith(".context_length") and type(value) is int)
        family = (shown.get("details") or {}).get("family") or facts.get("general.architecture") or ""
        capabilities = tuple(shown.get("capabilities") or ())
        return model._replace(capabilities=capabilities, family=str(family), context=max(0, next(lengths, 0)))
    return model


def _is_remote(entry: Json) -> bool:
    return bool(entry.get("remote_host") or entry.get("remote_model"))


def _full_name(name: str) -> str:
    name = _DEFAULT_REGISTRY.sub("", name.strip().lower())
    return name if ":" in name.rpartition("/")[2] else f"{name}:latest"


def _usable_memory(server: OllamaServer) -> float:
    """Return the bytes that a model's weights may take. Another machine's memory is not known."""
    import psutil

    return psutil.virtual_memory().total * _SHARE_OF_MEMORY if server.is_local else float("inf")
