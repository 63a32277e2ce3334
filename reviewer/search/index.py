"""Find the claims that fit a question, by their words and by their meaning. It knows nothing of states.

The words are in an FTS5 table of the cache file. A note has one row for its title and one for
each claim, and is indexed again only when it has changed.
"""

import heapq
import math
import re
import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from reviewer.compare.stances import ATTITUDES
from reviewer.disk.cache import Cache, code_version
from reviewer.embeddings.store import Embeddings
from reviewer.errors import Refused
from reviewer.memory.model import Memory
from reviewer.stash.notes import Note, load_notes
from reviewer.stash.stash import Stash
from reviewer.text.statement import FRAMING, statement_of
from reviewer.text.tokens import CONTENT, content_keys

LARGE = 6000  # claims. Above this, only those that hold a word of the question are embedded
_MOST_NOTES, _CLAIMS_PER_NOTE = 30, 5  # that are embedded in a large stash
_MOST_HITS = 60
_MEANING_WEIGHT, _PHRASE_WEIGHT, _FOCUS_WEIGHT = 0.7, 0.2, 0.1
# What a word is worth to a claim that lacks it, if it is in the title or in another claim.
_IN_TITLE, _ELSEWHERE_IN_NOTE = 0.85, 0.5
_LIGHT_WORD = 0.25
_UNKNOWN_WORD = 0.6  # it may be a synonym, which meaning has to catch
_ROWS_PER_NOTE = 1 << 24  # a row's id is its note's id times this, plus its claim's number from 1
_NOTES_PER_WRITE = 500
_TITLE = -1  # in place of a claim's position
_HAN_WORD = re.compile(r"[\u4e00-\u9fff]+")
_VERSION_NUMBER = re.compile(r"(?<![\w.])(?:v\d+\.\d|\d+\.\d+\.\d+(?!\.?\d)|[A-Z][A-Za-z]+ \d+\.\d+(?![\w%]))")
_NOT_IN_A_TERM = re.compile(r"[\x00-\x20\"\x7f\ud800-\udfff]")

Places = dict[str, list[int]]  # by ref, the positions of the claims that hold a word


class Hit(NamedTuple):
    note: Note
    claim: int
    score: float
    words: float  # the share of the question's words that it holds, rare ones counting more
    meaning: float  # cosine
    quote: str = ""  # the claim with those that follow it, where it has been read closely

    @property
    def text(self) -> str:
        return self.note.claims[self.claim].text


class Matches:
    """The weight of each word of a question, and the share of that weight that each claim holds."""

    def __init__(self, places: Mapping[str, Places], notes: int, claims: int) -> None:
        self.claims_searched = claims
        self.weights = {key: _weight(key, len(found), notes) for key, found in places.items()}
        self._of_note: defaultdict[str, float] = defaultdict(float)
        self._of_claim: defaultdict[str, dict[int, float]] = defaultdict(dict)
        total = sum(self.weights.values())
        for key, found in places.items():
            share = self.weights[key] / total
            for ref, positions in found.items():
                for_all = share * (_IN_TITLE if _TITLE in positions else _ELSEWHERE_IN_NOTE)
                self._of_note[ref] += for_all
                own = self._of_claim[ref]
                for position in set(positions) - {_TITLE}:
                    own[position] = own.get(position, 0) + share - for_all

    def share(self, ref: str, claim: int) -> float:
        return self._of_note[ref] + self._of_claim[ref].get(claim, 0)

    def best_notes(self) -> list[str]:
        def best_share(ref: str) -> float:
            return self._of_note[ref] + max(self._of_claim[ref].values(), default=0)

        return heapq.nlargest(_MOST_NOTES, sorted(self._of_note), key=best_share)

    def best_claims(self, note: Note) -> list[int]:
        positions = range(len(note.claims))
        count = len(positions) if note.short else _CLAIMS_PER_NOTE
        return sorted(heapq.nlargest(count, positions, key=lambda claim: self.share(note.ref, claim)))


class Index:
    def __init__(self, stash: Stash, embeddings: Embeddings) -> None:
        self._stash = stash
        self._cache = stash.cache
        self._embeddings = embeddings
        self._notes: dict[str, Note] = {}
        self._embedded: tuple[str, list[str]] = ("", [])  # the embedder and texts of `_vectors`
        self._vectors = np.zeros((0, 0), np.float32)

    def notes(self, memories: Iterable[Memory]) -> list[Note]:
        """Return the notes that state something, ordered by ref. Each version is read once."""
        wanted = sorted(memories)
        held = self._notes
        unread = [m for m in wanted if m.ref not in held or held[m.ref].memory.digest != m.digest]
        held |= {memory.ref: Note(memory, "", "", []) for memory in unread}
        held |= {note.ref: _without_index_lines(note) for note in load_notes(self._stash, unread)}
        return [held[memory.ref] for memory in wanted if held[memory.ref].claims]

    def search(self, memories: Mapping[str, Memory], question: str) -> list[Hit]:
        """Return the best claim of each likely note, best first."""
        matches = self.matches(memories, question)
        if not matches.weights:
            return []
        if matches.claims_searched > LARGE:
            notes = self.notes(memories[ref] for ref in matches.best_notes())
            claims = [(note, claim) for note in notes for claim in matches.best_claims(note)]
        else:
            notes = self.notes(memories.values())
            claims = [(note, claim) for note in notes for claim in range(len(note.claims))]
        meanings = self._meanings(question, [note.claims[claim].text for note, claim in claims])
        best: dict[str, Hit] = {}
        for (note, claim), meaning in zip(claims, meanings, strict=True):
            words = matches.share(note.ref, claim)
            score = words + _MEANING_WEIGHT * meaning
            if note.ref not in best or score > best[note.ref].score:
                best[note.ref] = Hit(note, claim, score, words, meaning)
        phrases = set(pairwise(content_keys(question)))
        likely = heapq.nlargest(_MOST_HITS, best.values(), key=lambda hit: hit.score)
        hits = (_with_wording(hit, set(matches.weights), phrases) for hit in likely)
        return sorted(hits, key=lambda hit: (-round(hit.score, 3), hit.note.ref))

    def matches(self, memories: Mapping[str, Memory], question: str) -> Matches:
        """Look up the question's words in these memories, after indexing those that have changed."""
        for _ in range(2):
            try:
                indexed = self._catch_up(memories)
                refs = {note_id: ref for ref, (note_id, _) in indexed.items()}
                places = dict(self._places(key, refs) for key in question_keys(question))
                sizes = [size for _, size in indexed.values() if size]
                return Matches(places, len(sizes), sum(sizes))
            except sqlite3.DatabaseError as error:
                cause = error
                self._cache = Cache(None, "")  # the file is busy, full or damaged: index in memory
        raise Refused(f"The notes cannot be searched: {cause}. Use a Python whose SQLite has FTS5.")

    def _catch_up(self, memories: Mapping[str, Memory]) -> dict[str, tuple[int, int]]:
        """Bring the table up to date, and return each memory's id in it and its number of claims."""
        version = code_version()
        with self._cache.transaction() as db:
            rows = db.execute("SELECT ref, stamp, id, claims FROM indexed_notes").fetchall()
        stored = {ref: row for ref, *row in rows}
        stamps = {ref: f"{version} {memory.digest}" for ref, memory in memories.items()}
        indexed = {ref: (id_, size) for ref, (stamp, id_, size) in stored.items() if stamps.get(ref) == stamp}
        changed = sorted(memories.keys() - indexed.keys())
        gone = stored.keys() - self._stash.memories.keys() - memories.keys()
        self._store({}, [*gone, *(ref for ref in changed if ref in stored)])
        for start in range(0, len(changed), _NOTES_PER_WRITE):
            notes = load_notes(self._stash, map(memories.__getitem__, changed[start : start + _NOTES_PER_WRITE]))
            indexed |= self._store({note.ref: (stamps[note.ref], _lines(note)) for note in notes})
        return indexed

    def _store(
        self, notes: Mapping[str, tuple[str, list[str]]], gone: Sequence[str] = ()
    ) -> dict[str, tuple[int, int]]:
        if not notes and not gone:
            return {}
        with self._cache.transaction() as db:
            db.execute("BEGIN IMMEDIATE")  # another process may be indexing the same notes
            for ref in (*gone, *notes):
                _remove(db, ref)
            return {ref: _add(db, ref, stamp, lines) for ref, (stamp, lines) in notes.items()}

    def _places(self, key: str, refs: Mapping[int, str]) -> tuple[str, Places]:
        """Return the form of a word that the notes use, and where they use it."""
        # Korean glues endings to a word, more of them than the tokeniser lists.
        shorter = () if key.isascii() else (key[:size] for size in range(min(len(key) - 1, 20), 1, -1))
        for form in (key, *shorter):
            with self._cache.transaction() as db:
                rows = db.execute("SELECT rowid FROM words WHERE words MATCH ?", [f'"{_term(form)}"']).fetchall()
            places: Places = {}
            for note_id, line in (divmod(row, _ROWS_PER_NOTE) for (row,) in rows):
                if note_id in refs:
                    places.setdefault(refs[note_id], []).append(line - 1)
            if places:
                return form, places
        return key, {}

    def _meanings(self, question: str, texts: list[str]) -> list[float]:
        """Return the cosine of each text with the question."""
        if not texts:
            return []
        name = self._embeddings.name
        asked = self._embeddings.of_texts([question], keep=False)[0].astype(np.float32)
        if self._embedded != (name, texts):
            self._vectors = self._embeddings.of_texts(texts).astype(np.float32)
            self._embedded = (name, texts)
        if self._embeddings.name != name:  # the embedder has just fallen back to words
            return self._meanings(question, texts)
        return list((self._vectors @ asked).tolist())


def question_keys(question: str) -> list[str]:
    """Return the words to look up. Han is taken by the character, since no space ends its words."""
    keys = (list(key) if _HAN_WORD.fullmatch(key) else [key] for key in content_keys(question))
    return list(dict.fromkeys(key for parts in keys for key in parts))


def text_keys(text: str) -> frozenset[str]:
    """Return the words by which a text is found."""
    keys = content_keys(text)
    han = () if text.isascii() else filter(_HAN_WORD.fullmatch, keys)
    return frozenset(keys).union(*han)


def with_implied_words(text: str) -> str:
    """Add the word "version" to a text such as "Python 3.12", which gives one without saying so."""
    return f"{text} version" if _VERSION_NUMBER.search(text) else text


def title_keys(note: Note) -> frozenset[str]:
    name = note.ref.rpartition("/")[2]
    return text_keys(note.title) | text_keys(name.replace("_", "-"))


def _weight(key: str, holders: int, notes: int) -> float:
    rarity = math.log(1 + (notes + 1) / (max(holders, 1) + 0.5))
    if key in FRAMING or key in ATTITUDES:
        return rarity * _LIGHT_WORD
    return rarity if holders else rarity * _UNKNOWN_WORD


def _with_wording(hit: Hit, asked: set[str], phrases: set[tuple[str, str]]) -> Hit:
    """Raise the score of a claim that says little else, or has the words in the question's order."""
    keys = [token.key for token in statement_of(hit.text).said if token.kind in CONTENT]
    focus = len(asked.intersection(keys)) / max(len(keys), 1)
    order = len(phrases.intersection(pairwise(keys))) / max(len(phrases), 1)
    return hit._replace(score=hit.score + _FOCUS_WEIGHT * focus + _PHRASE_WEIGHT * order)


def _without_index_lines(note: Note) -> Note:
    """Drop the lines that only lead to another note, which answers for itself."""
    if note.memory.kind == "note":
        return note
    facts = [claim for claim in note.claims if claim.kind != "heading" and not note.entry_of(claim)]
    return replace(note, claims=facts)


def _lines(note: Note) -> list[str]:
    """Return the text of a note's rows: the terms of its title, then those of each claim."""
    note = _without_index_lines(note)
    if not note.claims:
        return [""]
    contexts = {context: text_keys(context) for context in {claim.context for claim in note.claims}}
    claims = (text_keys(with_implied_words(claim.text)) | contexts[claim.context] for claim in note.claims)
    return [" ".join(map(_term, keys)) for keys in (title_keys(note), *claims)]


def _term(key: str) -> str:
    """Return a key as one FTS5 token that is safe between double quotes."""
    return _NOT_IN_A_TERM.sub("_", key)


def _add(db: sqlite3.Connection, ref: str, stamp: str, lines: Sequence[str]) -> tuple[int, int]:
    claims = len(lines) - 1
    added = db.execute("INSERT INTO indexed_notes VALUES (NULL, ?, ?, ?)", [ref, stamp, claims])
    note_id = added.lastrowid or 0
    db.executemany("INSERT INTO words (rowid, terms) VALUES (?, ?)", enumerate(lines, note_id * _ROWS_PER_NOTE))
    return note_id, claims


def _remove(db: sqlite3.Connection, ref: str) -> None:
    for (note_id,) in db.execute("SELECT id FROM indexed_notes WHERE ref = ?", [ref]).fetchall():
        first = note_id * _ROWS_PER_NOTE
        db.execute("DELETE FROM words WHERE rowid >= ? AND rowid < ?", [first, first + _ROWS_PER_NOTE])
        db.execute("DELETE FROM indexed_notes WHERE id = ?", [note_id])
