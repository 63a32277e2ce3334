"""The MCP server through which an agent gets notes to read, searches the memory and submits verdicts.

It has no tool that accepts, locks, unlocks, purges or writes a memory.
"""

import json
import logging
import os
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Annotated, Any

from mcp.server import MCPServer
from mcp.server.mcpserver import Context
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations
from pydantic import Field, WithJsonSchema

from reviewer import __version__
from reviewer.errors import Refused, ReviewerError, cause_of
from reviewer.markdown.claims import flat
from reviewer.review import Review
from reviewer.review.audit import BATCH_CHARS, VERDICT_SCHEMA, prompt

_INSTRUCTIONS = (
    "Audits the agent's memory notes against the project's code. When asked to check whether memory is still "
    "true, use these tools and edit no note: call next_notes, check the claims, call submit_verdicts, and repeat. "
    "A person then decides."
)
_STEPS = (
    "Get notes with next_notes, read the code with your own tools, and submit with submit_verdicts. Repeat until "
    "no note is handed out. Then tell the person that running `reviewer` shows each correction to take or leave."
)
_LONGEST_FOUND_CLAIM = 500  # characters
_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)
_READS = ToolAnnotations(read_only_hint=True, open_world_hint=False)
_KEEPS_RECORDS = ToolAnnotations(read_only_hint=False, destructive_hint=False, open_world_hint=False)

StashName = Annotated[str, Field(description="The memory folder. Needed only where the project has several.")]
# Each verdict is checked by the core, so that a malformed one does not keep the others out.
Verdicts = Annotated[list[Any], WithJsonSchema({"type": "array", "items": VERDICT_SCHEMA})]


class Stashes:
    """The memory folders that the server may open. Each opens at first use, so the server starts in any project."""

    def __init__(self, find: Callable[[], list[Path]], open_review: Callable[[Path], Review]) -> None:
        self._find, self._open_review = find, open_review
        self._reviews: dict[Path, Review] = {}
        self._one_at_a_time = threading.Lock()  # the SDK runs each call on a thread

    @contextmanager
    def use(self, name: str) -> Iterator[Review]:
        """Yield a stash as it is on disk now, and turn each expected failure into a message for the model."""
        with self._one_at_a_time:
            try:
                path = self._choose(name)
                if path in self._reviews:
                    self._reviews[path].refresh()
                else:
                    self._reviews[path] = self._open_review(path)
                yield self._reviews[path]
                for notice in self._reviews[path].notices():
                    logging.getLogger(__name__).warning(notice)  # to stderr, which clients keep as the server's log
            except ReviewerError as error:
                raise ToolError(str(error)) from None
            except OSError as error:
                raise ToolError(f"{error.filename or 'A file'}: {cause_of(error)}. Tell the person.") from None

    def close(self) -> None:
        """Close each stash, and free the notes that this client got and did not answer."""
        with self._one_at_a_time:
            while self._reviews:
                with suppress(ReviewerError), self._reviews.popitem()[1] as review:
                    review.audit.release_own()

    def _choose(self, name: str) -> Path:
        found = self._find()
        if not found:
            raise Refused("This project has no memory. The person can name a folder with `reviewer mcp --stash DIR`.")
        chosen = [path for path in found if not name or name.rstrip("/\\") == str(path)]
        if len(chosen) != 1:
            raise Refused(f"In every call, set `stash` to one of these memory folders: {', '.join(map(str, found))}")
        return chosen[0]


def build_server(stashes: Stashes) -> MCPServer:
    server = MCPServer("reviewer", instructions=_INSTRUCTIONS, version=__version__, log_level="WARNING")

    @server.prompt()
    def audit() -> str:
        """Check this project's memory against its code, and submit verdicts for the person to decide on."""
        return f"{prompt()}\n{_STEPS}"

    @server.tool(annotations=_KEEPS_RECORDS, structured_output=False)
    def next_notes(
        count: Annotated[int, Field(ge=1, le=50, description="The most notes to get.")] = 3,
        refs: Annotated[tuple[str, ...], Field(description="Only these notes. Default: the most urgent.")] = (),
        stash: StashName = "",
    ) -> str:
        """Get the next memory notes with claims to check, and how to judge them. No other reader then gets them."""
        with stashes.use(stash) as review:
            batch = review.audit.next(count, *refs, max_chars=BATCH_CHARS)
        # A model cannot ask for an MCP prompt, and a subagent has not seen an earlier answer.
        return f"{prompt()}\n{_STEPS}\n\n{batch.as_text()}" if batch.notes else batch.as_text()

    @server.tool(annotations=_KEEPS_RECORDS, structured_output=False)
    def submit_verdicts(verdicts: Verdicts, context: Context, stash: StashName = "") -> str:
        """Hand in verdicts on claims. Each is checked by itself, and a refusal says what to mend. No memory changes."""
        client = context.session.client_params
        with stashes.use(stash) as review:
            receipt = review.audit.submit(verdicts, client.client_info.name if client else "an agent")
        return json.dumps(receipt.record() | ({"reminder": receipt.reminder} if receipt.reminder else {}))

    @server.tool(annotations=_READS, structured_output=False)
    def search_memory(
        query: Annotated[str, Field(description="A few words.")],
        limit: Annotated[int, Field(ge=1, le=40)] = 10,
        stash: StashName = "",
    ) -> str:
        """Find the memory's claims that best match some words. Each comes as its id, verdict, note:line and text."""
        with stashes.use(stash) as review:
            claims = review.audit.search(query, limit)
        lines = (
            f"{claim.id} {claim.verdict} {claim.ref}:{claim.line} {flat(claim.text)[:_LONGEST_FOUND_CLAIM]}"
            for claim in claims
        )
        return "\n".join(lines) or "Nothing found."

    return server


def serve(stashes: Stashes) -> None:
    """Serve on stdio until the client closes it, or ends the server with a signal as Claude Code does."""

    def close() -> None:
        for number in _STOP_SIGNALS:
            signal.signal(number, signal.SIG_IGN)
        stashes.close()

    def leave(*_: object) -> None:
        close()
        os._exit(0)  # an ordinary exit would wait for the SDK's thread that reads stdin

    for number in _STOP_SIGNALS:
        signal.signal(number, leave)
    try:
        build_server(stashes).run()
    finally:
        close()
