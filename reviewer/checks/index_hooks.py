"""Find an index line that gives another value than the note which it lists."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from reviewer.analysis.anchors import link_length
from reviewer.analysis.context import ScanContext
from reviewer.analysis.scope import Passage, Scope
from reviewer.embeddings.store import attach_vectors
from reviewer.findings import categories
from reviewer.findings.finding import Finding
from reviewer.markdown.claims import split_claims
from reviewer.memory.digests import fingerprint
from reviewer.stash.notes import Note


def detect(context: ScanContext) -> Iterator[Finding]:
    for scope in context.scopes:
        indexes = (note for note in scope.notes if note.memory.kind in ("index", "main") and note.memory.in_stash)
        passages = (passage for index in indexes for passage in scope.of_note.get(index.ref, ()))
        lines = (line for line in passages if line.lists in scope.of_note)
        yield from context.in_passages(lines, partial(_against, context, scope))


def _against(context: ScanContext, scope: Scope, line: Passage) -> Iterator[Finding]:
    """Yield the conflict of an index line with its note, unless the note has the line's value somewhere."""
    passages = scope.of_note[line.lists]
    if not passages or not passages[0].note.short:
        return
    note, text = passages[0].note, line.text[link_length(line.note, line.claim) :].lstrip(" —–:-")
    hook = Note(note.memory._replace(text_hash=fingerprint(text)), text, "", split_claims(text))
    if not hook.claims:
        return
    attach_vectors(context.embeddings, [hook, note])
    verdict = context.judges.builtin.judge(hook, note)
    for clash in verdict.clashes[:1]:
        by = next((passage for passage in passages if passage.text == clash.b), None)
        if by and not any(old in f"{note.title} {note.body}" for old, _ in clash.values):
            reason = f"Its index line and the note disagree. {verdict.reason}"
            finding = context.overtaken("index-line", reason, verdict.confidence, [(line, None)], by)
            anchors = tuple(
                anchor._replace(values=tuple(pair[anchor.side] for pair in clash.values)) for anchor in finding.anchors
            )
            yield replace(finding, anchors=anchors, category=categories.INDEX_DISAGREES)
