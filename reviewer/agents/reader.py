"""The reader that runs a coding agent headless, once for each batch."""

import json
import re
import sys
import tempfile
import time
from contextlib import ExitStack, closing
from pathlib import Path
from typing import NamedTuple

from reviewer.agents import process
from reviewer.agents.agent import Agent, Session
from reviewer.agents.relay import RelayServer
from reviewer.agents.toolbox import Toolbox
from reviewer.agents.withheld import Withheld
from reviewer.audit.reader import Task
from reviewer.audit.work import BATCH_CHARS
from reviewer.errors import ModelError, ModelUnavailable, cause_of
from reviewer.local_reader.index import ProjectIndex
from reviewer.stash.stash import Stash
from reviewer.text.secrets import masked
from reviewer.text.visible import counted, one_line

_POLL_SECONDS = 0.2
_PATIENCE_WITHOUT_A_VERDICT = 3  # times the time-out, for an agent that is busy and gets nowhere
_MOST_OUTPUT_BYTES = 64 * 2**20
_MOST_FAILURES = 2  # in a row. The first may be the fault of a note
_QUOTED_CHARS = 300
_KEPT = "What it submitted is kept."
_LOGGED_OUT = re.compile(
    r"not (logged|signed) in|(log|sign) ?in (again|first|required)|/login"
    r"|authenticat|unauthori[sz]ed|api.key|\b401\b",
    re.I,
)
_RATE_LIMITED = re.compile(
    r"rate.?limit|usage limit|limit reached|hit your .{0,20}limit"
    r"|quota|credit balance|too many requests|overloaded|\b429\b",
    re.I,
)
_TOO_OLD = re.compile(r"unknown option|unexpected argument", re.I)


class _Exit(NamedTuple):
    """How one run of the agent ended."""

    status: int | None  # None: we ended it
    hang: str  # why we gave up on it, if we did
    stdout: str
    stderr: str
    refusals: list[str]  # of the verdicts that it printed


class AgentReader:
    """Has a coding agent read each batch. Get one from `make_reader`, which first asks for the person's consent."""

    batch_notes = 5
    batch_chars = BATCH_CHARS

    def __init__(self, agent: Agent, program: str, stash: Stash) -> None:
        self.name = agent.name
        self._agent, self._program, self._stash = agent, program, stash
        self._failures = 0

    def read(self, task: Task) -> None:
        withheld = Withheld(task.project, task.stash)
        with ExitStack() as stack:
            index = None
            if task.project:
                index = ProjectIndex(task.project, task.stash, self._stash.cache, withheld=withheld)
                stack.callback(index.close)
            toolbox = Toolbox(task, index, withheld, with_file_tools=not self._agent.reads_files_itself)
            scratch = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="reviewer-agent-")))
            ticket = scratch / "relay.json"
            tools = [tool._asdict() for tool in toolbox.tools]
            relay = stack.enter_context(closing(RelayServer(ticket, tools, toolbox.call)))
            # With -P, a package named `reviewer` in the project is not imported in place of this one.
            server = [sys.executable, "-P", "-m", "reviewer", "mcp", "--relay", str(ticket)]
            session = Session(task.prompt, task.batch.as_text(), task.project, withheld, server, scratch)

            ended = self._run(session, task, toolbox, relay)
            if ended.refusals and ended.status == 0 and not task.should_stop():
                again = ["These verdicts were refused. Mend them, and submit only them again:", *ended.refusals]
                ended = self._run(session._replace(notes="\n\n".join([session.notes, *again])), task, toolbox, relay)
        if ended.status is not None or ended.hang:
            self._raise_for_failure(ended, toolbox)

    def _run(self, session: Session, task: Task, toolbox: Toolbox, relay: RelayServer) -> _Exit:
        launch = self._agent.launch(session)
        words = [self._program, *launch.arguments]
        with ExitStack() as stack:
            try:
                child = stack.enter_context(process.start(words, launch.stdin, launch.folder, session.scratch))
            except OSError as error:
                cause = f"{self._program} could not be started: {cause_of(error)}."
                raise ModelUnavailable(f"{cause} {self._agent.how_to_install}") from None
            try:
                hang = self._wait(child, task, toolbox, relay)
                status = child.poll()
            finally:  # also after ctrl+c, so that what it has printed is not lost
                child.end()
                stdout, stderr = child.output(_MOST_OUTPUT_BYTES)
                printed = self._agent.printed_verdicts(stdout)
                refused = toolbox.submit(printed).refused if printed else []
        refusals = [f"{json.dumps(printed[index], ensure_ascii=False)}\n{reason}" for index, reason in refused]
        return _Exit(status, hang, stdout, stderr, refusals)

    def _wait(self, child: process.AgentProcess, task: Task, toolbox: Toolbox, relay: RelayServer) -> str:
        """Answer the agent's calls until it ends or is stopped. If it must be given up, return why."""
        timeout = self._agent.settings.timeout_seconds
        last_sign = last_verdict = time.monotonic()
        printed, taken = 0, toolbox.taken
        while child.poll() is None and not task.should_stop():
            if relay.serve(_POLL_SECONDS) or child.bytes_printed() > printed:
                printed, last_sign = child.bytes_printed(), time.monotonic()
            if toolbox.taken > taken:
                taken, last_verdict = toolbox.taken, time.monotonic()
            task.report(f"{self.name} is reading notes" + f" ({counted(taken, 'new verdict')})" * bool(taken))
            if printed > _MOST_OUTPUT_BYTES:
                return f"printed over {_MOST_OUTPUT_BYTES // 2**20} MB"
            if time.monotonic() - last_sign > timeout:
                return f"was silent for {timeout:g} s"
            if time.monotonic() - last_verdict > timeout * _PATIENCE_WITHOUT_A_VERDICT:
                return f"gave no verdict in {timeout * _PATIENCE_WITHOUT_A_VERDICT:g} s"
        return ""

    def _raise_for_failure(self, ended: _Exit, toolbox: Toolbox) -> None:
        ending = self._agent.ending(ended.stdout)
        if ended.status == 0 and toolbox.submitted and not ending.error:
            self._failures = 0
            return
        said = _last_words(ending.error or ended.stderr.strip() or ending.answer)
        quote = f' It said: "{said}"' if said else ""
        # A model's own answer may well speak of logins or quotas, so a long run that ended well is not searched.
        is_complaint = ending.error or ended.status != 0 or len(ended.stdout + ended.stderr) <= _QUOTED_CHARS
        complaint = said if is_complaint else ""
        if _RATE_LIMITED.search(complaint):
            raise ModelUnavailable(f"{self.name} has reached a rate or usage limit. {_KEPT} Audit again later.{quote}")
        if _LOGGED_OUT.search(complaint):
            raise ModelUnavailable(
                f"{self.name} is not logged in. {self._agent.how_to_log_in}, and audit again.{quote}"
            )
        if _TOO_OLD.search(complaint):
            raise ModelUnavailable(f"{self.name} does not know a flag that it was given. Update it.{quote}")
        if ended.hang:
            raise ModelUnavailable(
                f"{self.name} {ended.hang}, and was stopped. {_KEPT} Check that it works by itself, "
                f"or raise `agents.{self.name}.timeout_seconds`.{quote}"
            )
        self._failures = 1 if toolbox.taken else self._failures + 1
        what = f"failed with exit code {ended.status}" if ended.status else "ended without submitting its verdicts"
        failure = ModelUnavailable if self._failures >= _MOST_FAILURES else ModelError
        raise failure(f"{self.name} {what}. Check that it works by itself.{quote}")


def _last_words(text: str) -> str:
    """Return the end of an agent's output as one line, with no secret in it."""
    words = one_line(" ".join(masked(text[-20 * _QUOTED_CHARS :]).split()))
    return words if len(words) <= _QUOTED_CHARS else f"…{words[-_QUOTED_CHARS:]}"
