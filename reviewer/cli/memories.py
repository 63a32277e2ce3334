"""Commands that read and mark memories."""

import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from getpass import getpass
from typing import TYPE_CHECKING, NamedTuple

import click

from reviewer.cli.audit import remark_on
from reviewer.cli.options import force_option, reason_option, stack, time_options, with_review
from reviewer.cli.output import emit, report_outcome, say, warn
from reviewer.cli.records import freshness_record, memory_record, tally_record
from reviewer.errors import Refused
from reviewer.markdown.encoding import as_text
from reviewer.memory.model import Memory
from reviewer.review import Outcome, Review
from reviewer.text.visible import one_line

if TYPE_CHECKING:
    from reviewer.review.audit import Tally

commands = click.Group()

refs_argument = click.argument("refs", metavar="REF...", nargs=-1, required=True)
marking = stack(refs_argument, force_option, reason_option)
line_option = click.option(
    "--line", type=click.IntRange(1), metavar="N", help="Only the claim on this line of the file."
)
section_option = click.option("--section", is_flag=True, help="With --line: the whole section that the line is in.")
locking = stack(refs_argument, line_option, section_option, reason_option)
successor_options = stack(
    click.option("--by", metavar="REF", help="The memory that replaces it."),
    click.option("--new", metavar="TEXT", default="", help="Write a new memory as the successor."),
)


class _Actions(NamedTuple):
    """One action in its three sizes, between which `--line` and `--section` choose."""

    on_memories: Callable[..., Outcome]
    on_claim: Callable[..., Outcome]
    on_section: Callable[..., Outcome]

    def run(self, refs: tuple[str, ...], line: int | None, section: bool, **options: object) -> Outcome:
        if line is None and not section:
            return self.on_memories(*refs, **options)
        if len(refs) > 1:
            raise click.UsageError("--line takes one REF.")
        if line is None:
            raise click.UsageError("--section needs --line, with a line of that section.")
        action = self.on_section if section else self.on_claim
        return action(refs[0], line, **options)


@commands.command("list")
@click.argument("query", nargs=-1)
@time_options
@click.option(
    "--sort",
    type=click.Choice(["state", "freshness", "size", "loaded"]),
    default="state",
    help="The stalest first, the largest, or what is loaded at every start. The last two list indexes too.",
)
@click.option("--instructions", is_flag=True, help="With --json: list the project's instruction files too.")
@with_review
def list_memories(
    review: Review,
    as_json: bool,
    query: tuple[str, ...],
    as_of: float | None,
    known_at: float | None,
    sort: str,
    instructions: bool,
) -> None:
    """List memories by state.

    QUERY takes fuzzy words, and terms such as beliefState:contradicted, locked:yes and tag:deploy.
    """
    memories = review.memories(" ".join(query), as_of, known_at, instructions or not as_json)
    freshness = dict(review.code.stalest_first(memories)) if sort == "freshness" else {}
    sizes = review.slimming.ranked(memories, " ".join(query), sort == "loaded") if sort in ("size", "loaded") else {}
    memories = list(freshness or sizes or memories)
    tallies = {} if as_of or known_at else review.audit.tallies(only_read=True)
    if as_json:
        records = [
            memory_record(review, memory) | {"audit": tally_record(tallies.get(memory.ref))} for memory in memories
        ]
        for record, fresh in zip(records, freshness.values(), strict=False):
            record["freshness"] = freshness_record(fresh)
        for record, size in zip(records, sizes.values(), strict=False):
            record |= size._asdict()
        emit(records)
        return
    width = min(48, max((len(memory.ref) for memory in memories), default=0))
    read = {ref: tally.brief for ref, tally in tallies.items()}
    read_width = max(map(len, [*read.values(), "unread"]))

    def line(memory: Memory) -> str:
        audit = read.get(memory.ref, "unread" if memory.current else "")
        about = freshness.get(memory) or sizes.get(memory) or _about(memory)
        return one_line(
            f"{memory.state:<12} {_lock_label(memory):<6} {memory.ref:<{width}}  {audit:<{read_width}}  {about}"
        )

    say(map(line, memories))
    if not memories:
        warn("No memory matches." if query or as_of or known_at else f"{review.root} holds no memory.")


def _about(memory: Memory) -> str:
    return " ".join(memory.problems) or memory.description


def _lock_label(memory: Memory) -> str:
    return {"intact": "locked", "broken": "BROKEN"}.get(memory.seal, "marked" if memory.hot else "")


@commands.command()
@click.argument("ref")
@with_review
def show(review: Review, as_json: bool, ref: str) -> None:
    """Show one memory, with its chain."""
    memory = review.memory(ref)
    chain, source = review.notes.chain(memory.ref), ""
    with suppress(Refused):
        source = as_text(review.notes.source(memory))
    freshness, confirmed = review.freshness(memory)[memory.ref], review.code.confirmed_at(memory)
    tally = review.audit.tallies(memory).get(memory.ref)
    if as_json:
        body = source
        with suppress(Refused):
            body = review.body(memory)
        more = {"body": body, "chain": [link.ref for link in chain] or [memory.ref], "audit": tally_record(tally)}
        emit(memory_record(review, memory) | more | {"freshness": freshness_record(freshness), "locked_at": confirmed})
        return
    steps = (f"{link.ref} ({link.memory.state if link.memory else 'missing'})" for link in chain)
    say(
        [
            one_line(f"{memory.ref}: {memory.state} {_lock_label(memory)}").rstrip(),
            *map(one_line, memory.problems + memory.misread),
            *([f"Locked at commit {confirmed[:7]}."] if confirmed else []),
            *(_audit_lines(review, memory, tally) if tally else []),
            *map(one_line, [f"{freshness}.", *freshness.lines()] if freshness.cited else []),
        ]
    )
    say([*([one_line(f"Chain: {' -> '.join(steps)}")] if chain else []), "", source.rstrip("\n")])


def _audit_lines(review: Review, memory: Memory, tally: "Tally") -> Iterator[str]:
    """Yield how much of a note has been read, and each claim that is wrong or due."""
    note = review.audit.status(memory)
    yield f"{tally}."
    if tally.spent and note.spent:
        yield one_line(f"It is spent, says {note.spent.by}. {note.spent.why}".strip())
    for claim in note.claims:
        if remark := remark_on(claim):
            yield one_line(f"Line {claim.line} is {claim.verdict}. {remark}")


@commands.command()
@locking
@with_review
def lock(review: Review, as_json: bool, refs: tuple[str, ...], line: int | None, section: bool, reason: str) -> None:
    """Lock memories or claims that you have confirmed, so that any change shows."""
    actions = _Actions(review.lock, review.lock_claim, review.locks.lock_section)
    report_outcome(actions.run(refs, line, section, reason=reason), as_json)


@commands.command()
@locking
@with_review
def unlock(review: Review, as_json: bool, refs: tuple[str, ...], line: int | None, section: bool, reason: str) -> None:
    """Open memories to proposals again."""
    actions = _Actions(review.unlock, review.unlock_claim, review.locks.unlock_section)
    report_outcome(actions.run(refs, line, section, reason=reason), as_json)


@commands.command()
@successor_options
@line_option
@section_option
@marking
@with_review
def contradict(
    review: Review,
    as_json: bool,
    refs: tuple[str, ...],
    line: int | None,
    section: bool,
    by: str | None,
    new: str,
    force: bool,
    reason: str,
) -> None:
    """Mark memories as wrong, with or without a successor."""
    actions = _Actions(review.contradict, review.contradict_claim, review.locks.contradict_section)
    report_outcome(actions.run(refs, line, section, by=by, new=new, force=force, reason=reason), as_json)


@commands.command()
@successor_options
@marking
@with_review
def supersede(
    review: Review, as_json: bool, refs: tuple[str, ...], by: str | None, new: str, force: bool, reason: str
) -> None:
    """Mark memories as replaced by a successor."""
    if by is None and not new:
        raise click.UsageError("Name the successor with --by REF, or write it with --new TEXT.")
    report_outcome(review.supersede(*refs, by=by, new=new, force=force, reason=reason), as_json)


@commands.command()
@marking
@with_review
def deprecate(review: Review, as_json: bool, refs: tuple[str, ...], force: bool, reason: str) -> None:
    """Mark memories as once true, now dated."""
    report_outcome(review.deprecate(*refs, force=force, reason=reason), as_json)


@commands.command()
@marking
@click.option("--away", is_flag=True, help="Also move them to retired/, where the agent's search misses them.")
@with_review
def archive(review: Review, as_json: bool, refs: tuple[str, ...], force: bool, reason: str, away: bool) -> None:
    """Take memories out of use. The files stay."""
    act = review.slimming.put_away if away else review.archive
    report_outcome(act(*refs, force=force, reason=reason), as_json)


@commands.command()
@marking
@click.option("--shelved", is_flag=True, help="Bring back a memory that akm archived.")
@with_review
def restore(review: Review, as_json: bool, refs: tuple[str, ...], force: bool, reason: str, shelved: bool) -> None:
    """Make retired memories current again."""
    if shelved and len(refs) > 1:
        raise click.UsageError("--shelved takes one REF.")
    outcome = review.notes.unshelve(refs[0]) if shelved else review.restore(*refs, force=force, reason=reason)
    report_outcome(outcome, as_json)


@commands.command()
@with_review
def shelved(review: Review, as_json: bool) -> None:
    """List what akm has archived."""
    found = review.notes.shelved()
    if as_json:
        emit([entry._asdict() for entry in found])
    else:
        say(
            [one_line(f"{entry.when[:10]}  {entry.ref}  {entry.reason}") for entry in found]
            or ["akm has archived nothing here."]
        )


@commands.command()
@click.argument("ref")
@force_option
@with_review
def edit(review: Review, as_json: bool, ref: str, force: bool) -> None:
    """Edit a memory in $EDITOR, as one operation that can be undone."""
    from reviewer.ui.editor import edit_memory

    report_outcome(edit_memory(review, review.memory(ref), force), as_json)


@commands.command()
@click.argument("ref", default="")
@click.option("--text", help="Erase only this, from every file. `-` reads it from stdin, not from the shell's history.")
@click.option("--line", type=click.IntRange(1), help="Erase only the claims on this line of the memory.")
@click.option("--dry-run", is_flag=True, help="Show what would go, and stop.")
@click.option(
    "--confirm", metavar="REF", default="", help="The ref again, or `purge` without one, in place of typing it."
)
@with_review
def purge(
    review: Review, as_json: bool, ref: str, text: str | None, line: int | None, dry_run: bool, confirm: str
) -> None:
    """Erase a leaked secret from the stash and the ledger. This cannot be undone."""
    if text == "-":
        text = getpass("Text to erase: ") if sys.stdin.isatty() else sys.stdin.read()
    if text is not None and not text.strip():  # an unset shell variable must not purge the whole memory
        raise click.UsageError("--text is empty.")
    if not ref and not text:
        raise click.UsageError("Name the memory with REF, or the text with --text.")
    if dry_run or not confirm:
        preview = review.purging.preview_purge(ref, text=text or "", line=line)
        if dry_run:
            if as_json:
                emit(vars(preview))
            else:
                say(map(one_line, preview.lines()))
            return
        warn(*map(one_line, preview.lines()), f"This cannot be undone. Type {preview.confirmation} to go on:")
        confirm = sys.stdin.readline().strip()
    report_outcome(review.purging.purge(ref, confirm, text=text or "", line=line), as_json)
