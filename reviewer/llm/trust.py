"""What a model has earned in its trial, task by task, and where that is kept."""

import json
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import NamedTuple

from reviewer.errors import Refused, cause_of
from reviewer.llm import questions
from reviewer.llm.writer import CORRECT
from reviewer.memory.digests import fingerprint
from reviewer.stash.stash import Stash

TRUSTED_FROM = 0.6
SHORT, DUPLICATES, DRAFTS = "short", "duplicates", "drafts"
TASKS = {SHORT: "compares short notes", DUPLICATES: "spots rewordings", DRAFTS: "drafts"}  # of a scan


class Skill(NamedTuple):
    score: float = 0.0  # kappa; for drafts, the share that is faithful
    raises_from: float = 0.5  # the odds from which its answer counts as a yes
    dismisses_below: float = 0.5  # and under which it overrules a guess of the rules

    @property
    def earned(self) -> bool:
        return self.score >= TRUSTED_FROM


@dataclass(frozen=True)
class Trial:
    """How a model did on the probes for a scan. The figures outside `skills` are those of comparing short notes."""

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


class AuditTrial(NamedTuple):
    """How a model did on the invented project."""

    version: str  # of all that the result depends on, but the model
    calls_tools: bool
    kappa: float  # of its verdicts, as wrong or not. A claim with none counts as missed
    found: int  # of the `wrong` claims
    wrong: int
    false_alarms: int  # on the `sound` claims
    sound: int
    unanswered: int
    failures: list[str]
    seconds_per_note: float  # in the way of reading that it is allowed
    ranking: float | None = None  # if it did not pass: how often it doubts a wrong claim more than a sound one

    @property
    def passed(self) -> bool:
        return self.kappa >= TRUSTED_FROM


def keep(stash: Stash, trial: Trial) -> None:
    _write(_trial_file(stash, trial.digest), asdict(trial))


def kept(stash: Stash, digest: str) -> Trial | None:
    with suppress(OSError, ValueError, TypeError, LookupError):
        stored = json.loads(_trial_file(stash, digest).read_text(encoding="utf-8"))
        return Trial(**stored | {"skills": {task: Skill(*map(float, stored["skills"][task])) for task in TASKS}})
    return None


def keep_audit(stash: Stash, digest: str, trial: AuditTrial) -> None:
    _write(_audit_file(stash, digest), trial._asdict())


def kept_audit(stash: Stash, digest: str) -> AuditTrial | None:
    with suppress(OSError, ValueError, TypeError):
        trial = AuditTrial(**json.loads(_audit_file(stash, digest).read_text(encoding="utf-8")))
        return trial._replace(kappa=float(trial.kappa), seconds_per_note=float(trial.seconds_per_note))
    return None


def merit(stash: Stash, digest: str) -> int:
    """Return how much a model has earned. An audit outweighs all else, and earning nothing ranks below no trial."""
    trial, audit = kept(stash, digest), kept_audit(stash, digest)
    if audit and audit.passed:
        return len(TASKS) + 1 + len(trial.earned if trial else ())
    return len(trial.earned) or -1 if trial else -1 if audit else 0


def _write(file: Path, result: Mapping[str, object]) -> None:
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(json.dumps(result), encoding="utf-8")
    except OSError as error:
        raise Refused(
            f"{file}: the result cannot be kept: {cause_of(error)}. Check the folder's permissions."
        ) from None


def _trial_file(stash: Stash, digest: str) -> Path:
    """Return where a trial is kept. The name changes with any probe or prompt, so that the model is tried again."""
    probes = Path(__file__).with_name("probes.json").read_text(encoding="utf-8")
    prompts = repr((questions.outdated("", ""), questions.repeated("", ""), CORRECT))
    return _folder(stash) / f"trial-{fingerprint(probes, prompts, digest)}.json"


def _audit_file(stash: Stash, digest: str) -> Path:
    return _folder(stash) / f"audit-trial-{fingerprint(digest)}.json"


def _folder(stash: Stash) -> Path:
    return Path(stash.settings.probe_folder or stash.state_folder)
