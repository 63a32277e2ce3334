"""Whether a one-line summary, such as an index line, still agrees with its note."""

from collections.abc import Iterator, Sequence

from reviewer.consolidate.builtin.judge import BuiltinJudge
from reviewer.consolidate.embeddings import local_embeddings
from reviewer.consolidate.notes import Note, load_notes
from reviewer.ledger.collection import Collection
from reviewer.memory.claims import split_claims
from reviewer.memory.digests import fingerprint
from reviewer.memory.model import Memory


def disagreements(collection: Collection, summaries: Sequence[tuple[Memory, str]]) -> Iterator[tuple[str, str]]:
    """By ref, with the reason. A value that the note also gives somewhere is no disagreement."""
    embeddings = local_embeddings(collection)
    judge = BuiltinJudge(embeddings)
    for memory, text in summaries:
        for note in load_notes(collection, [memory]) if split_claims(text) else ():
            line = Note(memory._replace(wording=fingerprint(text)), text, "", split_claims(text))
            embeddings.attach([line, note])
            verdict = judge.judge(line, note)
            said = (old for clash in verdict.clashes for old, _ in clash.values)
            if verdict.relation == "conflict" and not any(old in note.body for old in said):
                yield memory.ref, verdict.reason
