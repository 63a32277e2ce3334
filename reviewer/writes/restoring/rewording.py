"""Which of an agent's new claims is its version of a locked one, rather than a fact of its own."""

import re

from rapidfuzz import fuzz
from rapidfuzz.distance import Indel

from reviewer.writes.restoring.version import BodyVersion, Gap

_WORD = re.compile(r"[\u3040-\u9fff]|[^\W_]+")  # Chinese and Japanese have no spaces
_FILLERS = frozenset("a an and are as at be by for from has have in is it its of on or the this to was we with".split())
_STEM_LETTERS = 5
_SHARE_IN_GAP = 0.2  # of the shorter claim's words, where it stands in the locked one's position
_SHARE_ELSEWHERE = 0.6


def rewordings_of(index: int, gap: Gap, earlier: BodyVersion, now: BodyVersion) -> list[int]:
    """Return the numbers of the claims that reword the earlier claim `index`, the closest first.

    A rewording is new, stands under the same headings, and is closer to this claim than to any other that is gone.
    """
    text, *place = earlier.keys[index]
    gone = {number: key[0] for number, key in enumerate(earlier.keys) if key not in now.key_counts}
    found = []
    for number, (new_text, *new_place) in enumerate(now.keys):
        is_rival = new_place == place and now.claims[number].kind == earlier.claims[index].kind
        if not is_rival or not _is_new(number, gap, earlier, now):
            continue
        is_close = is_alike(text, new_text) if number in gap.written else _is_near_copy(text, new_text)
        position = gap.lost.start + number - gap.written.start
        if is_close and _closest(new_text, position, gone | {index: text}) == index:
            found.append(number)
    found.sort(key=lambda number: (number not in gap.written, -fuzz.ratio(text, now.keys[number][0])))
    return [number for number in found if now.claims[number].block == now.claims[found[0]].block]


def _is_new(number: int, gap: Gap, earlier: BodyVersion, now: BodyVersion) -> bool:
    """Tell whether a claim is new. One that only moved is not, but a copy written over the locked claim is."""
    text = now.keys[number][0]
    is_extra_copy = number in gap.written and now.text_counts[text] > earlier.text_counts[text]
    return is_extra_copy or text not in earlier.text_counts


def _closest(text: str, position: int, claims: dict[int, str]) -> int:
    """Return the number of the claim that is most like `text`; among equals, the nearest to `position`."""
    return max(claims, key=lambda number: (fuzz.ratio(text, claims[number]), -abs(number - position)))


def is_alike(old: str, new: str) -> bool:
    """Tell whether `new`, which stands where `old` stood, has enough of its words to be a rewording."""
    old_words, new_words = _words(old), _words(new)
    changed = [pair for pair in zip(old_words, new_words, strict=False) if pair[0] != pair[1]]
    has_other_subject = len(old_words) == len(new_words) and old_words[:1] != new_words[:1]
    if has_other_subject and any(old_word.isdigit() and new_word.isdigit() for old_word, new_word in changed):
        return False  # the same sentence about something else, such as the next port in a list
    if all(word.isdigit() for word in set(old_words) & set(new_words)):
        return False  # "Entry 14 was added" does not reword "Backups are kept for 14 days"
    return _shared(old_words, new_words) >= _SHARE_IN_GAP


def _is_near_copy(old: str, new: str) -> bool:
    """Tell whether it starts alike, and differs in one run of words."""
    old_words, new_words = _words(old), _words(new)
    if old_words[:1] != new_words[:1] or _shared(old_words, new_words) < _SHARE_ELSEWHERE:
        return False
    same_runs = [step for step in Indel.opcodes(old_words, new_words) if step.tag == "equal"]
    ends_alike = old_words[-1:] == new_words[-1:]
    return len(same_runs) <= (2 if ends_alike else 1)


def _shared(old_words: list[str], new_words: list[str]) -> float:
    old, new = set(old_words), set(new_words)
    return len(old & new) / (min(len(old), len(new)) or 1)


def _words(text: str) -> list[str]:
    return [word[:_STEM_LETTERS] for word in _WORD.findall(text.casefold()) if word not in _FILLERS]
