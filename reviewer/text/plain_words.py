"""A claim's own words: they stay the same when a name in it is mended, or a remark is added to it."""

import re
from functools import lru_cache

REMARK = r" ?\(Outdated: (?:`[^`]*`|[^()`]|\([^()]*\)){1,600}\)"  # as `status.marked` writes it
_NAME_OR_WORD = r"`[^`]*`|(?<!\S)(?=\S*?[./_\\]\w|\S*/)\S+|([^\W\d_]+)"


@lru_cache(maxsize=256)
def plain_words(text: str) -> str:
    """Without its names, numbers and marks."""
    return " ".join(filter(None, re.findall(_NAME_OR_WORD, without_remarks(text))))


def without_remarks(text: str) -> str:
    return re.sub(REMARK, "", text) if "(Outdated" in text else text
