"""The models that a server has: which one to use, and how to get one."""

import re
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from reviewer.errors import ModelError, ModelMissing, ModelUnavailable
from reviewer.llm.server import Json, OllamaServer, well_formed
from reviewer.progress import Report

# Ollama recommends this family for local agents. By size: the name, and the bytes of its weights.
_SUGGESTED = (("qwen3.5:4b", 3.4e9), ("qwen3.5:9b", 6.6e9), ("qwen3.5:27b", 17e9))
_ROOM_TO_WORK = 4e9  # bytes that an audit's context needs beside the weights
_CLEARLY_LARGER = 1.25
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
    models = [
        _with_details(server, model) for model in models if not name or _full_name(model.name) == _full_name(name)
    ]
    if not name:
        room, running = _usable_memory(server), server.loaded()

        def fitness(model: Installed) -> tuple[object, ...]:
            fits, quick = model.size <= room or model.name in running, model.size <= _LARGEST_AUTOMATIC_BYTES
            has_tools = "tools" in model.capabilities
            return fits, merit(model.digest), quick, has_tools, model.size if fits and quick else -model.size

        models.sort(key=fitness, reverse=True)
    for model in models:
        if model.in_cloud and name:
            raise ModelUnavailable(f"{model.name} runs in Ollama's cloud. Name a model that runs on {server.host}.")
        able = purpose in model.capabilities if model.capabilities else "embed" not in model.name
        if not model.in_cloud and (name or able):
            return model
    lacks, wanted = f"the model {name}" if name else "any chat model", name or first_model(server)
    raise ModelMissing(f"Ollama at {server.host} does not have {lacks}. Run `ollama pull {wanted}`.", wanted)


def first_model(server: OllamaServer) -> str:
    """Return the model to download where there is none: the middle size, unless this machine is too small."""
    return _fitting(server)[:2][-1][0]


def better_model(server: OllamaServer, used: Installed, passed: bool) -> str:
    """Return a suggested model that fits this machine and should audit better than `used`, or "" if there is none."""
    fitting = _fitting(server)
    larger = (name for name, size in fitting[1:] or fitting if size > used.size * _CLEARLY_LARGER)
    name = next(larger, "" if passed else fitting[-1][0])
    return "" if _full_name(name) == _full_name(used.name) else name


def has_room_to_work(server: OllamaServer, size: float) -> bool:
    """Tell whether weights of this size leave memory for a long context."""
    return size + _ROOM_TO_WORK <= _usable_memory(server)


def _fitting(server: OllamaServer) -> list[tuple[str, float]]:
    return [(name, size) for name, size in _SUGGESTED if has_room_to_work(server, size)] or [_SUGGESTED[0]]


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
