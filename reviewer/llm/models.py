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
    name: str
    digest: str
    size: int
    in_cloud: bool
    capabilities: tuple[str, ...] = ()
    family: str = ""
    context: int = 0  # 0: not known


def choose(server: OllamaServer, name: str, purpose: str, merit: Callable[[str], int] = lambda _: 0) -> Installed:
    """The one named, or else the best. `merit` says of a digest how it did in its trial; 0 is untested."""
    models = _installed(server)
    if name:
        models = [each for each in models if _full_name(each.name) == _full_name(name)]
    else:
        room, running = _room(server), loaded(server)

        def fitness(model: Installed) -> tuple[object, ...]:
            fits, quick = model.size <= room or model.name in running, model.size <= _LARGEST_AUTOMATIC_BYTES
            return fits, merit(model.digest), quick, model.size if fits and quick else -model.size

        models.sort(key=fitness, reverse=True)
    for model in (_with_details(server, each) for each in models):
        if model.in_cloud and name:
            raise ModelUnavailable(f"{model.name} runs in Ollama's cloud. Name a model that runs on {server.host}.")
        able = purpose in model.capabilities if model.capabilities else "embed" not in model.name
        if not model.in_cloud and (name or able):
            return model
    lacks, wanted = f"the model {name}" if name else "any chat model", name or SUGGESTED_MODEL
    raise ModelMissing(f"Ollama at {server.host} does not have {lacks}. Run `ollama pull {wanted}`.", wanted)


def loaded(server: OllamaServer) -> set[str]:
    with suppress(ModelError), server.explained():
        return {each["model"] for each in server.look_up("/api/ps")["models"]}
    return set()


def pull(server: OllamaServer, name: str, report: Report) -> None:
    """Progress is in megabytes, over all the layers that the server has named so far."""
    layers: dict[str, tuple[int, int]] = {}
    for step in server.stream("/api/pull", {"model": name}):
        with server.explained():
            if step.get("total"):
                layers[step["digest"]] = (int(step.get("completed") or 0), int(step["total"]))
        if step.get("status") == "success":
            return
        done, total = (sum(layer[side] for layer in layers.values()) // 1_000_000 for side in (0, 1))
        report(f"Downloading {name} (MB)", done, total)
    raise ModelError(f"The download of {name} broke off. Try again: it goes on from where it stopped.")


def _installed(server: OllamaServer) -> list[Installed]:
    with server.explained():
        return [_listed(each) for each in server.look_up("/api/tags")["models"] or ()]


def _listed(entry: Json) -> Installed:
    name = well_formed(entry.get("model") or entry["name"])
    in_cloud = _is_remote(entry) or bool(re.search(r"[:-]cloud$", name, re.I))
    return Installed(name, well_formed(entry.get("digest") or name), int(entry.get("size") or 0), in_cloud)


def _with_details(server: OllamaServer, model: Installed) -> Installed:
    if model.in_cloud:
        return model
    with suppress(ModelError), server.explained():
        shown = server.look_up("/api/show", {"model": model.name})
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


def _room(server: OllamaServer) -> float:
    """The memory of another machine is not known."""
    import psutil

    return psutil.virtual_memory().total * _SHARE_OF_MEMORY if server.is_local else float("inf")
