"""What a model has earned in its trial, task by task, and where that is kept."""

import json
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import NamedTuple

from reviewer.errors import Refused, cause_of
from reviewer.memory.digests import fingerprint
from reviewer.stash.stash import Stash

TRUSTED_FROM = 0.6
SHORT, LONG, DUPLICATES, COMMITS, DRAFTS = "short", "long", "duplicates", "commits", "drafts"
TASKS = {
    SHORT: "compares short notes",
    LONG: "compares lines of long notes",
    DUPLICATES: "spots rewordings",
    COMMITS: "reads commits",
    DRAFTS: "drafts",
}
_VERSION = "2"  # raise it when a probe or a prompt changes, so that each model is tried again


class Skill(NamedTuple):
    score: float = 0.0  # kappa; for drafts, the share that is faithful
    raises_from: float = 0.5  # the odds from which its answer counts as a yes
    dismisses_below: float = 0.5  # and under which it overrules a guess of the rules

    @property
    def earned(self) -> bool:
        return self.score >= TRUSTED_FROM


@dataclass(frozen=True)
class Trial:
    """Its own figures are those of comparing short notes."""

    model: str
    digest: str
    pairs: int
    kappa: float
    accuracy: float
    order_flips: int
    failed: int
    seconds_per_call: float
    skills: Mapping[str, Skill]

    @property
    def trusted(self) -> bool:
        return self.kappa >= TRUSTED_FROM

    @property
    def earned(self) -> list[str]:
        return [task for task, skill in self.skills.items() if skill.earned]

    def record(self) -> dict[str, object]:
        skills = {task: skill._asdict() | {"earned": skill.earned} for task, skill in self.skills.items()}
        return asdict(self) | {"trusted": self.trusted, "skills": skills}


def keep(stash: Stash, trial: Trial) -> None:
    place = _place(stash, trial.digest)
    try:
        place.parent.mkdir(parents=True, exist_ok=True)
        place.write_text(json.dumps(asdict(trial)), encoding="utf-8")
    except OSError as error:
        raise Refused(
            f"{place}: the result cannot be kept: {cause_of(error)}. Check the folder's permissions."
        ) from None


def kept(stash: Stash, digest: str) -> Trial | None:
    with suppress(OSError, ValueError, TypeError, LookupError):
        stored = json.loads(_place(stash, digest).read_text(encoding="utf-8"))
        return Trial(**stored | {"skills": {task: Skill(*map(float, stored["skills"][task])) for task in TASKS}})
    return None


def merit(stash: Stash, digest: str) -> int:
    """How many tasks it has earned. One that earned none ranks below one that is untested."""
    trial = kept(stash, digest)
    return 0 if trial is None else len(trial.earned) or -1


def _place(stash: Stash, digest: str) -> Path:
    return Path(stash.settings.probe_folder or stash.state_folder) / f"trial-{fingerprint(_VERSION, digest)}.json"
