"""What is sent to a model. All but the last message is the same for a whole task, so that Ollama reads it once."""

import re
from typing import NamedTuple

_TEMPLATE_TOKEN = re.compile(
    r"<(\|[^<>]{0,40}\||/?s|/?think|(?:start|end)_of_turn|/?tool_(?:call|response))>|\[(/?INST)\]"
)


class Task(NamedTuple):
    system: str
    examples: tuple[tuple[str, str], ...] = ()  # what was asked, and the right answer

    def messages(self, data: str, room: int) -> list[dict[str, str]]:
        """Return the chat messages. Examples that do not fit in half of `room` bytes are left out."""
        turns = [("system", self.system)]
        left = room // 2 - len(self.system.encode())
        for asked, answer in self.examples:
            if (left := left - len((asked + answer).encode())) >= 0:
                turns += [("user", asked), ("assistant", answer)]
        turns.append(("user", defused(data)))
        return [{"role": role, "content": content} for role, content in turns]


def defused(text: str) -> str:
    """Rewrite what a chat template would read as its own tokens, so that quoted text cannot open a new turn."""
    return _TEMPLATE_TOKEN.sub(lambda found: f"({found[1] or found[2]})", text)


def clipped(text: str, size: int) -> str:
    """Return the text on one line, cut to `size` bytes."""
    return " ".join(text.split()).encode()[:size].decode("utf-8", "ignore")
