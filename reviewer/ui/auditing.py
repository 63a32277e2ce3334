"""Starting and stopping an audit: the choice of a reader, the person's consent, and its progress."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING

from textual.content import Content

from reviewer.errors import ModelMissing, Refused
from reviewer.text.visible import counted, named
from reviewer.ui import drafting
from reviewer.ui.audit_process import AuditProcess, AuditRequest
from reviewer.ui.child_process import Record, Step
from reviewer.ui.controller import Controller
from reviewer.ui.dialogs import Confirm, Option, Picker, Viewer
from reviewer.ui.text import BAD, BLANK, GOOD, MUTED, WARNING, Block, line

if TYPE_CHECKING:
    from reviewer.review.agents import AgentStatus

_WHAT_HAPPENS = (
    "It checks each unread or due claim against the code, while you go on working. "
    "It changes no note: what it finds wrong waits under Proposals."
)


class Auditing:
    """Starts, follows and stops the app's audit."""

    def __init__(self, controller: Controller) -> None:
        self._controller = controller
        self._review = controller.review
        self._display = controller.display
        self._audit: AuditProcess | None = None
        self._last_agent: str | None = None

    def end(self) -> None:
        """Stop a running audit, and wait until its process is gone."""
        if self._audit:
            self._audit.end()

    async def start_or_stop(self, refs: Sequence[str]) -> None:
        """Stop the audit that is running. If none is, ask who should read these notes, or all of them."""
        if self._audit:
            self._audit.ask_to_stop()
            self._display.show_audit("Stopping the audit…")
            return
        if self._review.read_only:
            raise Refused(f"An audit could not keep its verdicts: {self._review.read_only}. Review a copy.")
        agents = self._review.agents.available()
        installed = sorted((agent for agent in agents if agent.program), key=lambda agent: not agent.consented)
        options = {agent.name: self._agent_option(agent, refs) for agent in installed}
        options[""] = self._ollama_option(refs)
        options |= {agent.name: self._agent_option(agent, refs) for agent in agents if not agent.program}
        first = list(options).index(self._last_agent) if self._last_agent in options else 0
        title = f"Audit {named(list(refs)) if refs else 'every note'}. Who should read?"
        hint = "j k move   enter starts   esc cancels"
        await self._controller.open(ReaderPicker(title, hint, list(options.values()), first))

    def _agent_option(self, agent: "AgentStatus", refs: Sequence[str]) -> Option:
        async def choose() -> None:
            question = self._review.agents.question(agent.name) or ""
            start = partial(self._start, AuditRequest(agent.name, tuple(refs), question))
            await (
                self._controller.open(Confirm(f"Let {agent.name} read?\n{question}", start)) if question else start()
            )

        consent = "You have allowed that for this project." if agent.consented else "You are asked first."
        about = agent.problem or f"Your own agent, on your account. Notes and code go to its provider. {consent}"
        state = "cannot be started" if agent.problem else "your coding agent"
        return Option(partial(_reader_row, agent.name, state), partial(_reader_detail, about), choose)

    def _ollama_option(self, refs: Sequence[str]) -> Option:
        model = self._review.settings.model or "the best model that it has"
        about = f"Ollama, with {model}. A new model takes a trial first, and one that fails it gives no verdicts."
        start = partial(self._start, AuditRequest("", tuple(refs)))
        return Option(partial(_reader_row, "Ollama", "a model of your own"), partial(_reader_detail, about), start)

    async def _start(self, request: AuditRequest) -> None:
        background = self._controller.background
        self._audit = audit = AuditProcess(self._review.root, self._review.settings, request)
        self._last_agent = request.agent
        self._show_step(audit, ("Starting the audit", 0, 0))

        def follow() -> None:
            report, missing_model = None, ""
            try:
                report = audit.follow(lambda step: background.deliver(partial(self._show_step, audit, step)))
            except ModelMissing as missing:
                missing_model = missing.model
            finally:
                background.deliver(partial(self._ended, audit, report, missing_model))

        background.run_in_thread(follow)

    def _show_step(self, audit: AuditProcess, step: Step) -> None:
        stage, done, total = step
        if stage and not audit.cancelled:
            count = f"{done:,}/{total:,} · " if total else ""
            self._display.show_audit(f"{self._controller.keys.key('audit')} stops · {count}{stage}")

    def _ended(self, audit: AuditProcess, record: Record | None, missing_model: str) -> None:
        from reviewer.review.audit import AuditReport

        self._audit = None
        self._display.show_audit("")
        self._controller.sync()
        key = self._controller.keys.key
        report = AuditReport(**record) if record else None
        found = sum(proposal.is_from_reader for proposal in self._review.proposals())
        next_step = f"Press {key('show_proposals')} to decide {counted(found, 'finding')}." if found else ""
        if missing_model:
            drafting.offer_pull(self._controller, missing_model, f"Press {key('audit')} to audit with it.")
        elif audit.cancelled:
            self._say(["The audit was stopped, and its verdicts are kept.", str(report or ""), next_step], WARNING)
        elif report:
            style = BAD if report.failed else WARNING if report.stopped else GOOD
            self._say([report.stopped, *report.failures[:1], str(report), next_step], style)
        if report and report.look_first:
            title = f"{report.reader} gave no verdicts, but doubts these claims most"
            self._controller.open_later(Viewer(title, partial(map, line, report.look_first)))

    def _say(self, sentences: list[str], style: str) -> None:
        self._display.say(" ".join(filter(None, sentences)), style)


class ReaderPicker(Picker):
    """A picker with a smaller frame, for a few short rows."""


def _reader_row(name: str, state: str, width: int) -> Content:
    return line(f" {name:<12} ", (state, MUTED))


def _reader_detail(about: str) -> Iterator[Block]:
    yield from (line(about), BLANK, line((_WHAT_HAPPENS, MUTED)))
