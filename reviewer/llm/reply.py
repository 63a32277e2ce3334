"""What a model said, and how likely it held each answer."""

import math
import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from reviewer.llm.server import Json, well_formed

if TYPE_CHECKING:
    from ollama import ChatResponse

Odds = dict[str, float]  # by answer. They add up to 1

_THOUGHT = re.compile(r"\A\s*<think>.*?(?:</think>|\Z)|\A\s*<(?:t(?:h(?:i(?:nk?)?)?)?)?\Z", re.S)
_FIRST_WORD = re.compile(r"\W*(?:answer\W+)?([^\W\d_]+)", re.I)
_DECORATION = " \n*_\"'`"


class ToolCall(NamedTuple):
    name: str
    arguments: Json


class Step(NamedTuple):
    """One token of a reply, and the tokens that the model weighed in its place."""

    token: str
    alternatives: dict[str, float]  # with their probabilities


class Reply(NamedTuple):
    """All that has arrived of one streamed reply."""

    content: str = ""
    thinking: str = ""
    calls: tuple[ToolCall, ...] = ()
    steps: tuple[Step, ...] = ()
    ending: str = ""  # empty until it has ended
    prompt_tokens: int = 0

    @property
    def text(self) -> str:
        """The answer without its `<think>` block, which a model with no template for thinking leaves in."""
        return _THOUGHT.sub("", self.content).lstrip()

    @property
    def thought(self) -> bool:
        return bool(self.thinking or _THOUGHT.match(self.content))

    def extended(self, part: "ChatResponse") -> "Reply":
        """Return this reply with the next part of the stream added."""
        message = part.message
        calls = (ToolCall(call.function.name, dict(call.function.arguments)) for call in message.tool_calls or ())
        steps = (
            Step(entry.token, {top.token: _probability(top.logprob) for top in entry.top_logprobs or ()})
            for entry in part.logprobs or ()
        )
        return Reply(
            self.content + well_formed(message.content or ""),
            self.thinking + well_formed(message.thinking or ""),
            (*self.calls, *calls),
            (*self.steps, *steps),
            (part.done_reason or "stop") if part.done else "",
            part.prompt_eval_count or 0,
        )


def odds_in(reply: Reply, words: Sequence[str]) -> Odds | None:
    """Return the probability of each word by the answer's first token, or None if the reply names none of them.

    Where the server gives no probabilities, the word that was said gets 1.
    """
    first = _FIRST_WORD.match(reply.text)
    said = _word_begun(first[1], words) if first and reply.ending else None
    # Thoughts come before the answer, and may hold any word.
    steps = reversed(reply.steps) if reply.thought else reply.steps
    step = next((step for step in steps if said and _word_begun(step.token, words) == said), None)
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


def _probability(logprob: float) -> float:
    return 0.0 if math.isnan(logprob) else math.exp(min(0, logprob))
