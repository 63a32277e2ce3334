"""Find the claims that fit a question, by their words and by their meaning. It knows nothing of states.

The words are in an FTS5 table of the cache file. A note is one row, with a line of terms for its
title and one for each claim. It is indexed again only when it has changed.
"""

import heapq
import math
import re
import sqlite3
from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import pairwise, repeat
from typing import NamedTuple

import numpy as np

from reviewer.compare.stances import ATTITUDES
from reviewer.disk.cache import Cache, code_version
from reviewer.embeddings.store import Embeddings
from reviewer.errors import Refused
from reviewer.memory.digests import fingerprint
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
_NOTES_PER_WRITE = 500
_STORE = "REPLACE INTO words (rowid, ref, stamp, claims, terms) VALUES (?, ?, ?, ?, ?)"
_FIND = "SELECT ref, terms FROM words WHERE words MATCH ? AND claims > 0"
_HAN_WORD = re.compile(r"[\u4e00-\u9fff]+")
_VERSION_NUMBER = re.compile(r"(?<![\w.])(?:v\d+\.\d|\d+\.\d+\.\d+(?!\.?\d)|[A-Z][A-Za-z]+ \d+\.\d+(?![\w%]))")
_NOT_IN_A_TERM = re.compile(r"[\x00-\x20\"\x7f\ud800-\udfff]")


class Hit(NamedTuple):
    """The claim of a note that fits a question best."""

    note: Note
    claim: int
    score: float
    words: float  # the share of the question's words that it holds, rare ones counting more
    meaning: float  # cosine
    quote: str = ""  # the claim with those that follow it, once `best_passages` has chosen it

    @property
    def text(self) -> str:
        return self.note.claims[self.claim].text


class Matches(NamedTuple):
    weights: dict[str, float]  # of each word of the question
    shares: dict[str, list[float]]  # by ref, how much of that weight each claim holds
    claims_searched: int


class Index:
    """Searches the claims of one stash, and keeps what it has read for the next question."""

    def __init__(self, stash: Stash, embeddings: Embeddings) -> None:
        self._stash = stash
        self._cache = stash.cache
        self._embeddings = embeddings
        self._notes: dict[str, Note] = {}
        self._embedded: tuple[str, list[str]] = ("", [])  # the embedder and texts of `_vectors`
        self._vectors = np.zeros((0, 0), np.float32)

    def notes(self, memories: Iterable[Memory]) -> list[Note]:
        """Return the notes that have claims, ordered by ref. Each version is read once."""
        wanted = sorted(memories)
        loaded = self._notes
        unread = [m for m in wanted if m.ref not in loaded or loaded[m.ref].memory.digest != m.digest]
        loaded |= {memory.ref: Note(memory, "", "", []) for memory in unread}
        loaded |= {note.ref: _without_index_lines(note) for note in load_notes(self._stash, unread)}
        return [loaded[memory.ref] for memory in wanted if loaded[memory.ref].claims]

    def search(self, memories: Mapping[str, Memory], question: str) -> list[Hit]:
        """Return the best claim of each likely note, best first."""
        weights, shares, claims_searched = self.matches(memories, question)
        if not weights:
            return []
        is_large = claims_searched > LARGE
        refs = heapq.nlargest(_MOST_NOTES, sorted(shares), key=lambda ref: max(shares[ref])) if is_large else memories
        candidates = []
        for note in self.notes(memories[ref] for ref in refs):
            claims = list(zip(range(len(note.claims)), shares.get(note.ref, repeat(0)), strict=False))
            if is_large and not note.short:
                claims = heapq.nlargest(_CLAIMS_PER_NOTE, claims, key=lambda claim: claim[1])
            candidates += [(note, claim, words) for claim, words in claims]
        meanings = self._meanings(question, [note.claims[claim].text for note, claim, _ in candidates])
        best: dict[str, Hit] = {}
        for (note, claim, words), meaning in zip(candidates, meanings, strict=True):
            score = words + _MEANING_WEIGHT * meaning
            if note.ref not in best or score > best[note.ref].score:
                best[note.ref] = Hit(note, claim, score, words, meaning)
        phrases = set(pairwise(content_keys(question)))
        likely = heapq.nlargest(_MOST_HITS, best.values(), key=lambda hit: hit.score)
        hits = (_with_wording(hit, set(weights), phrases) for hit in likely)
        return sorted(hits, key=lambda hit: (-round(hit.score, 3), hit.note.ref))

    def matches(self, memories: Mapping[str, Memory], question: str) -> Matches:
        """Look up the question's words in these memories, after indexing those that have changed."""
        # Han is looked up by the character, since no space ends its words.
        keys = [part for key in content_keys(question) for part in (key if _HAN_WORD.fullmatch(key) else [key])]
        for _ in range(2):
            try:
                sizes = self._catch_up(memories)
                worths = dict(self._look_up(key, memories) for key in dict.fromkeys(keys))
                break
            except sqlite3.DatabaseError:
                self._cache = Cache(None, "")  # the file is busy, full or damaged: index in memory
        else:
            raise Refused("The notes cannot be indexed for search. Use a Python whose SQLite has FTS5.")
        weights = {key: _weight(key, len(found), len(sizes)) for key, found in worths.items()}
        shares: dict[str, list[float]] = {}
        for key, found in worths.items():
            share = weights[key] / sum(weights.values())
            for ref, worth in found.items():
                so_far = zip(shares.get(ref, repeat(0)), worth, strict=False)
                shares[ref] = [earlier + share * more for earlier, more in so_far]
        return Matches(weights, shares, sum(sizes))

    def _catch_up(self, memories: Mapping[str, Memory]) -> list[int]:
        """Bring the table up to date, and return the number of claims in each of these notes."""
        stamps = {ref: f"{code_version()} {memory.digest}" for ref, memory in memories.items()}
        with self._cache.transaction() as db:
            stored = db.execute("SELECT ref, stamp, claims FROM words").fetchall()
            sizes = {ref: claims for ref, stamp, claims in stored if stamps.get(ref) == stamp}
            changed = [memory for ref, memory in memories.items() if ref not in sizes]
            for ref, *_ in stored:
                if ref not in sizes and (ref in memories or ref not in self._stash.memories):
                    db.execute("DELETE FROM words WHERE rowid = ?", [_row_id(ref)])
        for start in range(0, len(changed), _NOTES_PER_WRITE):
            notes = list(map(_without_index_lines, load_notes(self._stash, changed[start : start + _NOTES_PER_WRITE])))
            sizes |= {note.ref: len(note.claims) for note in notes}
            rows = [(_row_id(note.ref), note.ref, stamps[note.ref], sizes[note.ref], _terms(note)) for note in notes]
            with self._cache.transaction() as db:
                db.executemany(_STORE, sorted(rows))  # FTS5 is quickest in the order of its ids
        return list(filter(None, sizes.values()))

    def _look_up(self, key: str, memories: Mapping[str, Memory]) -> tuple[str, dict[str, list[float]]]:
        """Return the form of a word that the notes use, and by ref what it is worth to each claim."""
        # Korean glues endings to a word, more of them than the tokeniser lists.
        shorter = () if key.isascii() else (key[:size] for size in range(min(len(key) - 1, 20), 1, -1))
        for form in (key, *shorter):
            term = _NOT_IN_A_TERM.sub("_", form)
            with self._cache.transaction() as db:
                rows = db.execute(_FIND, [f'"{term}"']).fetchall()
            if found := {ref: _worth(f" {term} ", terms) for ref, terms in rows if ref in memories}:
                return form, found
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
    """Return the weight of a question's word. The fewer notes hold it, the more it counts."""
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


def _terms(note: Note) -> str:
    """Return the text that is indexed. Each key becomes one FTS5 token that is safe between quotes."""
    contexts = {context: text_keys(context) for context in {claim.context for claim in note.claims}}
    claims = (text_keys(with_implied_words(claim.text)) | contexts[claim.context] for claim in note.claims)
    lines = (" ".join(_NOT_IN_A_TERM.sub("_", key) for key in keys) for keys in (title_keys(note), *claims))
    return "\n".join(f" {line} " for line in lines)


def _worth(term: str, terms: str) -> list[float]:
    """Return what a term of a note is worth to each of its claims."""
    title, *claims = terms.split("\n")
    otherwise = _IN_TITLE if term in title else _ELSEWHERE_IN_NOTE
    return [1 if term in claim else otherwise for claim in claims]


def _row_id(ref: str) -> int:
    return int(fingerprint(ref)[:15], 16)
