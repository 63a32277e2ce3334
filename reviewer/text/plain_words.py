"""A claim's own words: they stay the same when a name in it is mended, or a remark is added to it."""

import re
from functools import lru_cache

REMARK = r" ?\(Outdated: (?:`[^`]*`|[^()`]|\([^()]*\)){1,600}\)"  # as `status.marked` writes it
_REMOVAL_MARK = r" ?\((?:removed in [0-9a-f]{7}|since removed)\)"
_NAME_OR_WORD = r"`[^`]*`|(?<!\S)(?=\S*?[./_\\]\w|\S*/)\S+|([^\W\d_]+)"


@lru_cache(maxsize=256)
def plain_words(text: str) -> str:
    """Return a claim without its names, numbers and marks."""
    return " ".join(filter(None, re.findall(_NAME_OR_WORD, without_remarks(text))))


def without_remarks(text: str) -> str:
    """Return a claim without the marks that accepted proposals have added to it."""
    return re.sub(f"{REMARK}|{_REMOVAL_MARK}", "", text) if "(" in text else text
