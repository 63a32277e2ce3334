"""Findings that come from akm: its own queue of proposals, and the plan that `akm improve` prints."""

import json
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from reviewer.analysis.pairs import finding_of
from reviewer.compare.comparison import Clash
from reviewer.compare.judge import BuiltinJudge
from reviewer.embeddings.store import attach_vectors, local_embeddings
from reviewer.errors import Refused, cause_of
from reviewer.findings import categories
from reviewer.findings.case import Draft
from reviewer.findings.finding import Anchor, Finding, HostProposal, Origin, about
from reviewer.findings.host_queue import JUDGE
from reviewer.findings.queue import Queue
from reviewer.findings.submit import submit
from reviewer.markdown.encoding import as_text
from reviewer.memory.digests import fingerprint
from reviewer.memory.refs import ref_of_link
from reviewer.stash.claim_dates import ClaimDates
from reviewer.stash.notes import Note, load_notes
from reviewer.stash.stash import Stash

_FROM_QUEUE = Origin("host-queue", "host", JUDGE)
_FROM_PLAN = Origin("imported", "host", "akm plan")


def fetch_queue(stash: Stash, queue: Queue) -> None:
    """Make our copy of akm's queue match akm's."""
    if (program := stash.host.program) is None:
        return
    program.checks_staleness()  # asked now, in the background, so that no key has to wait for it
    found, drafts = [], {}
    for pending in program.pending():
        ref, finding_id = stash.host.ref_of(pending.path), fingerprint(JUDGE, pending.id)
        reason = f"Proposed by akm's {pending.source} pass. {pending.reason}".strip()
        hosted = HostProposal(
            pending.id, pending.path, pending.created, tuple(pending.archives), pending.content is None
        )
        anchors = (Anchor(ref),) if ref else ()
        found.append(Finding(finding_id, categories.HOSTED, _FROM_QUEUE, anchors, reason, hosted=hosted))
        drafts[finding_id] = Draft(JUDGE, pending.content)
    submit(queue, found, drafts, replacing=[finding for finding in queue.findings() if finding.hosted])


def import_plan(stash: Stash, queue: Queue, file: Path) -> tuple[int, list[str]]:
    """Submit the operations of a plan. Return how many became proposals, and why each other one did not."""
    reader = _Reader(stash)
    imported, skipped = 0, []
    for number, operation in enumerate(_planned(file), 1):
        try:
            for finding in reader.findings_for(operation):
                submit(queue, [finding])
                if queue.of_finding(finding.id) is None:
                    raise Refused(
                        f"it changes a locked or retired memory, or was rejected before ({', '.join(finding.refs)})."
                    )
                imported += 1
        except Refused as error:
            skipped.append(f"Operation {number}: {error}")
        except (LookupError, TypeError, AttributeError, ValueError):
            skipped.append(f"Operation {number}: it is not a merge, delete, contradict or promote as akm writes them.")
    return imported, skipped


def _planned(file: Path) -> list[Any]:
    """Return the operations of a saved plan. Raises `Refused` if the file is not one."""
    advice = "Save the output of `akm improve --json-to-stdout`, and import that."
    try:
        planned = json.loads(as_text(file.read_bytes()))["consolidation"]["planned"]
    except OSError as error:
        raise Refused(f"{file}: {cause_of(error)}. {advice}") from None
    except (ValueError, RecursionError) as error:
        raise Refused(f"{file}: it is not JSON ({error}). {advice}") from None
    except (LookupError, TypeError):
        planned = None
    if not isinstance(planned, list):
        raise Refused(f"{file}: it has no `consolidation.planned` list. {advice}")
    return planned


class _Reader:
    """Turns the operations of an akm plan into findings."""

    def __init__(self, stash: Stash) -> None:
        self._stash = stash
        self._embeddings = local_embeddings(stash.settings, stash.cache)
        self._judge = BuiltinJudge(self._embeddings)

    def findings_for(self, operation: Any) -> Iterator[Finding]:
        kind = operation["op"]
        reason = f"akm says: {str(operation.get('reason') or kind)[:300]}"
        if kind == "merge":
            for secondary in operation["secondaries"]:
                yield self._pair(secondary, operation["primary"], reason, conflict=False)
        elif kind == "contradict":
            yield self._pair(operation["ref"], operation["contradictedByRef"], reason, conflict=True)
        else:
            category = {"delete": categories.UNWANTED, "promote": categories.PROMOTION}[kind]
            memory = self._note(operation["ref"]).memory
            yield replace(about([memory], category, _FROM_PLAN, reason, f"akm {kind}"), unsure=True)

    def _pair(self, loser: str, winner: str, reason: str, conflict: bool) -> Finding:
        """Return the finding on two notes that akm would merge, or says are in conflict."""
        # akm names only the two notes. Our own alignment finds the claims, so that none is lost.
        a, b = notes = [self._note(loser), self._note(winner)]
        if a.ref == b.ref or a.memory.scope != b.memory.scope:
            raise Refused(f"{a.ref} and {b.ref} are one memory, or in different scopes.")
        attach_vectors(self._embeddings, notes)
        ours = self._judge.judge(a, b)
        if not conflict:
            only_a, only_b = (*ours.only_a, *(c.a for c in ours.clashes)), (*ours.only_b, *(c.b for c in ours.clashes))
            agreed = ours.relation in ("duplicate", "overlap")
            verdict = replace(
                ours, relation="overlap" if only_a else "duplicate", only_a=only_a, only_b=only_b, clashes=()
            )
        elif agreed := ours.relation == "conflict":
            verdict = ours
        else:
            assert a.vectors is not None and b.vectors is not None
            row, column = divmod(int((a.vectors.astype("float32") @ b.vectors.T).argmax()), len(b.claims))
            clash = Clash(a.claims[row].text, b.claims[column].text)
            only_a, only_b = (tuple(text for text in own if text not in clash) for own in (ours.only_a, ours.only_b))
            verdict = replace(ours, relation="conflict", clashes=(clash,), only_a=only_a, only_b=only_b)
        finding = finding_of(
            ClaimDates(self._stash),
            a,
            b,
            replace(verdict, reason=reason, unsure=ours.unsure or not agreed, rule="imported"),
            JUDGE,
        )
        category = categories.CONTRADICTION if conflict else finding.category
        return replace(finding, category=category, origin=_FROM_PLAN, successor=b.ref)

    def _note(self, link: str) -> Note:
        memory = self._stash.memories.get(ref_of_link(link))
        notes = load_notes(self._stash, [memory] if memory else [])
        if not notes:
            raise Refused(f"{link} is not a readable memory of this stash.")
        return notes[0]
