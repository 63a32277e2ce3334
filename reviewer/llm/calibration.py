"""From a model's odds on labelled probes to its thresholds, and to how far it can be trusted with them."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from reviewer.llm.trust import Skill

Scored = Sequence[tuple[bool, float]]  # the label, and the model's odds for a yes

_SMALLEST_GAP = 1e-4  # between two odds. Less is the noise of arithmetic


def skill_of(scored: Scored) -> Skill:
    threshold = _threshold(scored)
    lowest_yes = min(odds for truth, odds in scored if truth)
    below = max((odds for _, odds in scored if odds < lowest_yes), default=lowest_yes)
    return Skill(round(kappa(held_out(scored)), 3), threshold, min(threshold, (below + lowest_yes) / 2))


def held_out(scored: Scored) -> list[tuple[bool, bool]]:
    """Each probe is answered with a threshold fitted to the others, or fitting would flatter the model."""
    return [(truth, odds >= _threshold([*scored[:n], *scored[n + 1 :]])) for n, (truth, odds) in enumerate(scored)]


def kappa(answers: Sequence[tuple[object, object]]) -> float:
    """Agreement beyond chance: 1 is perfect, and one answer to everything scores 0."""
    truths, said = Counter(truth for truth, _ in answers), Counter(answer for _, answer in answers)
    chance = sum(truths[label] * said[label] for label in truths) / len(answers) ** 2
    return (sum(truth == answer for truth, answer in answers) / len(answers) - chance) / (1 - chance)


def _threshold(scored: Scored) -> float:
    """Of equally good ones the highest, since in a real folder nearly every pair coexists."""
    levels = sorted(odds for _, odds in scored)
    cuts = [(low + high) / 2 for low, high in pairwise(levels) if high - low > _SMALLEST_GAP] or [0.5]
    return max(cuts, key=lambda cut: (round(kappa([(truth, odds >= cut) for truth, odds in scored]), 6), cut))
