"""The messages of one conversation, kept within the model's context without ever dropping the task."""

import json
from collections.abc import Iterator, Sequence

from reviewer.llm.prompt import defused
from reviewer.llm.reply import Reply
from reviewer.llm.server import Json

BYTES_PER_TOKEN = 3.0  # on the safe side for code. The server's own count corrects it downwards
DROPPED = "(Dropped to make room.)"
_TASK_MESSAGES = 2  # the prompt and the note


class Transcript:
    """Room is made in this order: old thinking, old tool results, the opening search, and old turns whole."""

    def __init__(self, prompt: str, task: str, opening: str, tools: Sequence[Json], tokens: int) -> None:
        self._task = defused(task)
        self.messages: list[Json] = [
            {"role": "system", "content": prompt},
            {"role": "user", "content": f"{self._task}\n\n{defused(opening)}".rstrip()},
        ]
        self._tools = tools
        self._tokens = tokens
        self._bytes_per_token = BYTES_PER_TOKEN
        self._last_turn = _TASK_MESSAGES  # where the model's latest message stands

    def add_reply(self, reply: Reply) -> None:
        if reply.prompt_tokens:
            self._bytes_per_token = min(self._bytes_per_token, self._size() / reply.prompt_tokens)
        calls = [{"function": call._asdict()} for call in reply.calls]
        self._last_turn = len(self.messages)
        self.messages.append(
            {"role": "assistant", "content": reply.text, "thinking": reply.thinking, "tool_calls": calls}
        )

    def add_result(self, tool: str, text: str) -> Json:
        """Add a tool's result, and return its message, whose content becomes `DROPPED` if it has to go."""
        self.messages.append({"role": "tool", "tool_name": tool, "content": defused(text)})
        return self.messages[-1]

    def add_remark(self, text: str) -> None:
        self.messages.append({"role": "user", "content": text})

    def overflowed(self) -> None:
        """Take note that the server found these messages too long, so that `fit` cuts a quarter of them."""
        self._bytes_per_token = min(self._bytes_per_token, 0.75 * self._size() / self._tokens)

    def fit(self) -> bool:
        """Drop what is needed to fit the context. Returns False if even the task alone does not fit."""
        room = self._tokens * self._bytes_per_token
        return self._size() <= room or any(self._size() <= room for _ in self._drop_next())

    def _drop_next(self) -> Iterator[None]:
        """Drop one more thing at each step."""
        old = self.messages[_TASK_MESSAGES : self._last_turn]
        for message in old:
            message.pop("thinking", None)
        yield
        yield from _drop_results(old)
        self.messages[1]["content"] = self._task
        yield
        del self.messages[_TASK_MESSAGES : self._last_turn]
        self._last_turn = _TASK_MESSAGES
        yield
        latest = self.messages[_TASK_MESSAGES:]
        for message in latest:
            message.pop("thinking", None)
        yield
        yield from _drop_results(latest[::-1])
        del self.messages[_TASK_MESSAGES:]
        yield

    def _size(self) -> int:
        return len(json.dumps([self._tools, self.messages], ensure_ascii=False).encode(errors="replace"))


def _drop_results(messages: Sequence[Json]) -> Iterator[None]:
    for message in messages:
        if message["role"] == "tool" and message["tool_name"] != "submit":
            message["content"] = DROPPED
            yield
