"""Turn the plan that `akm improve --json-to-stdout` prints into proposals. akm has no way to review it."""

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
from reviewer.findings import store
from reviewer.findings.finding import Finding, about
from reviewer.findings.queue import Queue
from reviewer.markdown.encoding import as_text
from reviewer.memory.refs import ref_of_link
from reviewer.stash.claim_dates import ClaimDates
from reviewer.stash.notes import Note, load_notes
from reviewer.stash.stash import Stash

JUDGE = "akm plan"


def import_plan(stash: Stash, queue: Queue, file: Path) -> tuple[int, list[str]]:
    """How many proposals it gave, and why each other operation gave none."""
    reader = _Reader(stash)
    imported, skipped = 0, []
    for number, operation in enumerate(_planned(file), 1):
        try:
            for finding in reader.findings_for(operation):
                store.save(stash.ledger, [finding])
                if queue.of_finding(finding.id) is None:
                    raise Refused(
                        f"it would change a hot or retired memory, or was rejected before ({', '.join(finding.refs)})."
                    )
                imported += 1
        except Refused as error:
            skipped.append(f"Operation {number}: {error}")
        except (LookupError, TypeError, AttributeError, ValueError):
            skipped.append(f"Operation {number}: it is not a merge, delete, contradict or promote as akm writes them.")
    return imported, skipped


def _planned(file: Path) -> list[Any]:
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
            memory = self._note(operation["ref"]).memory
            finding = about([memory], "imported", "archive" if kind == "delete" else "promote", reason, f"akm {kind}")
            if kind not in ("delete", "promote"):
                raise ValueError(kind)
            yield replace(finding, judge=JUDGE, details={"state": memory.state}, unsure=True)

    def _pair(self, loser: str, winner: str, reason: str, conflict: bool) -> Finding:
        """akm names only the two notes; our own alignment finds the claims, so that none is lost."""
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
        return replace(finding, winner=b.ref, details={"kind": "contradict"} if conflict else {})

    def _note(self, link: str) -> Note:
        memory = self._stash.memories.get(ref_of_link(link))
        notes = load_notes(self._stash, [memory] if memory else [])
        if not notes:
            raise Refused(f"{link} is not a readable memory of this stash.")
        return notes[0]
