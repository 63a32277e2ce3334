"""What is written for an agent and never reaches it: a dead import, a misnamed rule, or text past a limit."""

import os
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from reviewer.analysis.context import ScanContext
from reviewer.findings import categories
from reviewer.findings.finding import Anchor, Finding, NoteQuote, Origin, about, identify
from reviewer.hosts.agents import AGENTS
from reviewer.hosts.budget import Budget
from reviewer.loads.imports import Import, imports_in, with_target
from reviewer.loads.load import Load
from reviewer.loads.survey import instructions_of
from reviewer.memory.model import Memory
from reviewer.project.repository import Repository
from reviewer.stash.notes import claims_of
from reviewer.stash.stash import Stash

_IMPORTING_AGENTS = {agent.name for agent in AGENTS if agent.import_hops}


def detect(context: ScanContext) -> Iterator[Finding]:
    stash = context.stash
    loads = [(load, memory) for load in instructions_of(stash) if (memory := _readable(stash, load.ref))]
    importers = {memory: load for load, memory in loads if load.agent in _IMPORTING_AGENTS and load.when != "never"}
    for memory, load in importers.items():
        yield from context.guarded([memory.ref], _dead_imports, context, memory, load) or ()
    delivered = {memory for load, memory in loads if load.when != "never"}
    for load, memory in loads:
        if load.rename_to and memory not in delivered and not os.path.lexists(load.file.with_name(load.rename_to)):
            reason = f"{load.why} So {load.file.name} is never loaded."
            finding = about([memory], categories.IGNORED_RULE, Origin("ignored-rule"), reason, "ignored rule")
            yield replace(finding, subject=load.file.name, now=load.rename_to, unsure=True)
        if load.budget and load.cut_lines:
            yield _cut_off(stash, memory, load.agent, load.budget)
    for budget in stash.host.budgets():
        # An index has its own way under the limit, and a generated file cannot be mended.
        if budget.cut_lines and not budget.cut_off and not stash.host.is_generated:
            for memory in filter(None, [_readable(stash, budget.path.removesuffix(".md"))]):
                yield _cut_off(stash, memory, stash.host.agent, budget)


def _readable(stash: Stash, ref: str) -> Memory | None:
    memory = stash.memories.get(ref)
    return memory if memory and memory.digest and memory.current else None


def _cut_off(stash: Stash, memory: Memory, agent: str, budget: Budget) -> Finding:
    first, last = budget.cut_lines[0], budget.cut_lines[-1]
    reason = f"It is over its limit, at {budget.used}. So {agent} is not given lines {first:,} to {last:,}."
    anchor = Anchor(memory.ref, memory.text_hash, values=(str(first), str(last)))
    lost = (claim for claim in claims_of(stash.document(memory)) if claim.last_line >= first)
    quotes = tuple(NoteQuote(memory.ref, claim.text, claim.line) for claim in filter(None, [next(lost, None)]))
    finding_id, subject = identify(f"cut off {first}", [anchor]), f"lines {first:,} to {last:,}"
    return Finding(finding_id, categories.CUT_OFF, Origin("cut-off"), (anchor,), reason, quotes, True, subject=subject)


def _dead_imports(context: ScanContext, memory: Memory, load: Load) -> list[Finding]:
    stash, repository = context.stash, context.verifier.repository
    assert stash.project
    if b"@" not in stash.source(memory):
        return []
    document, found = stash.document(memory), []
    for imported in imports_in(document.body):
        file = imported.file(load.file, stash.project)
        # What lies in a home or outside the project may be there on another machine, or be meant as optional.
        if imported.target.startswith(("~", "/")) or not file.is_relative_to(stash.project) or os.path.lexists(file):
            continue
        meant, is_sure = _meant(imported, file, stash.project, repository)
        if meant is None and not (file.suffix == ".md" and not _is_ignored(file, repository)):
            continue  # a person's handle, a package, or a private file
        line = imported.line + document.first_body_line - 1
        claims = (claim for claim in claims_of(document) if claim.line <= line <= claim.last_line)
        if claim := next((claim for claim in claims if f"@{imported.target}" in claim.text), None):
            new = (
                Path(os.path.relpath(meant, load.file.resolve().parent)).as_posix().replace(" ", "\\ ") if meant else ""
            )
            anchor = Anchor(memory.ref, memory.text_hash, claim.text, mends=((imported.target, new),), fixed=not new)
            anchor = anchor._replace(becomes=with_target(claim.text, imported.target, new or imported.target))
            found.append(_dead_import(load, anchor, claim.line, is_sure))
    return found


def _dead_import(load: Load, anchor: Anchor, line: int, is_sure: bool) -> Finding:
    ((old, new),) = anchor.mends
    reason = f"{load.path} imports @{old}, which is not there, so {load.agent} never loads it."
    if new:
        reason += f" An import starts at the importing file's folder, and from there the path is {new}."
    return Finding(
        identify(f"import {old}", [anchor]),
        categories.DEAD_IMPORT,
        Origin("dead-import"),
        (anchor,),
        reason,
        evidence=(NoteQuote(anchor.ref, anchor.text, line),),
        unsure=not is_sure,
        subject=f"@{old}",
        now=new and f"@{new}",
    )


def _meant(imported: Import, file: Path, project: Path, repository: Repository | None) -> tuple[Path | None, bool]:
    """Return the file that a dead import means, and whether that is sure."""
    if not file.suffix:
        return None, False
    from_the_top = Path(os.path.normpath(project / imported.path))
    if from_the_top.is_relative_to(project) and os.path.isfile(from_the_top):
        return from_the_top, True
    if repository is None or file.suffix != ".md":
        return None, False
    now, _, is_sure = repository.whereabouts(file.relative_to(repository.root).as_posix()) or (None, None, False)
    if now is not None:
        return (repository.root / now if now else None), is_sure and bool(now)
    namesakes = [path for path in repository.files if f"/{path}".endswith(f"/{imported.path.removeprefix('./')}")]
    return (repository.root / namesakes[0] if len(namesakes) == 1 else None), False


def _is_ignored(file: Path, repository: Repository | None) -> bool:
    return bool(repository and repository.out_of_sight([file.relative_to(repository.root).as_posix()]))
