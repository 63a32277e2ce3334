"""What a model said, and how likely it held each answer."""

import math
import re
from collections.abc import Sequence
from typing import NamedTuple

from reviewer.llm.server import Json, well_formed

Odds = dict[str, float]  # by answer. They add up to 1

_THOUGHT = re.compile(r"\A\s*<think>.*?(?:</think>|\Z)|\A\s*<(?:t(?:h(?:i(?:nk?)?)?)?)?\Z", re.S)
_FIRST_WORD = re.compile(r"\W*(?:answer\W+)?([^\W\d_]+)", re.I)
_DECORATION = " \n*_\"'`"


class Step(NamedTuple):
    token: str
    alternatives: dict[str, float]  # with their probabilities


class Reply(NamedTuple):
    content: str = ""
    reasoned: bool = False
    steps: tuple[Step, ...] = ()
    ending: str = ""  # empty until it has ended
    prompt_tokens: int = 0

    @property
    def text(self) -> str:
        """A model with no template for thinking does it in the answer itself."""
        return _THOUGHT.sub("", self.content).lstrip()

    @property
    def thought(self) -> bool:
        return self.reasoned or bool(_THOUGHT.match(self.content))

    def extended(self, part: Json) -> "Reply":
        message = part["message"]
        return Reply(
            self.content + well_formed(message.get("content") or ""),
            self.reasoned or bool(message.get("thinking")),
            self.steps + tuple(map(_step, part.get("logprobs") or ())),
            str(part.get("done_reason") or "stop") if part.get("done") else "",
            int(part.get("prompt_eval_count") or 0),
        )


def odds_in(reply: Reply, words: Sequence[str]) -> Odds | None:
    """By the probabilities of the answer's first token. Where the server gives none, the word itself counts whole."""
    first = _FIRST_WORD.match(reply.text)
    said = _word_begun(first[1], words) if first and reply.ending else None
    # Thoughts come before the answer, and may hold any word.
    steps = reversed(reply.steps) if reply.thought else reply.steps
    step = next((each for each in steps if said and _word_begun(each.token, words) == said), None)
    if said is None and reply.steps and reply.text and not reply.thought:
        step = reply.steps[0]  # it began something else, but still weighed the answers
    weights = dict.fromkeys(words, 0.0)
    for token, chance in step.alternatives.items() if step else ():
        if word := _word_begun(token, words):
            weights[word] += chance
    if total := sum(weights.values()):
        return {word: weights[word] / total for word in words}
    return {word: float(word == said) for word in words} if said else None


def _word_begun(token: str, words: Sequence[str]) -> str | None:
    start = token.strip(_DECORATION).lower()
    return next((word for word in words if len(start) > 1 and word.lower().startswith(start)), None)


def _step(entry: Json) -> Step:
    weighed = ((str(each["token"]), float(each["logprob"])) for each in entry.get("top_logprobs") or ())
    return Step(str(entry["token"]), {token: math.exp(min(0, log)) for token, log in weighed if not math.isnan(log)})
