"""Whether a one-line summary, such as an index line, still agrees with its note."""

from collections.abc import Iterator, Sequence

from reviewer.embeddings.store import local_embeddings
from reviewer.judges.rules.judge import BuiltinJudge
from reviewer.markdown.claims import split_claims
from reviewer.memory.digests import fingerprint
from reviewer.memory.model import Memory
from reviewer.stash.notes import Note, attach_vectors, load_notes
from reviewer.stash.stash import Stash


def disagreements(stash: Stash, summaries: Sequence[tuple[Memory, str]]) -> Iterator[tuple[str, str]]:
    """By ref, with the reason. A value that the note also gives somewhere is no disagreement."""
    embeddings = local_embeddings(stash.settings, stash.cache)
    judge = BuiltinJudge(embeddings)
    for memory, text in summaries:
        for note in load_notes(stash, [memory]) if split_claims(text) else ():
            line = Note(memory._replace(text_hash=fingerprint(text)), text, "", split_claims(text))
            attach_vectors(embeddings, [line, note])
            verdict = judge.judge(line, note)
            said = (old for clash in verdict.clashes for old, _ in clash.values)
            if verdict.relation == "conflict" and not any(old in note.body for old in said):
                yield memory.ref, verdict.reason
