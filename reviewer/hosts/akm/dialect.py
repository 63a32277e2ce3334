"""Where akm's parsers read a header differently from us, and the edits that end the difference."""

import re

from reviewer.errors import Refused
from reviewer.markdown.document import Document, parse_document
from reviewer.markdown.encoding import UTF8, with_newline
from reviewer.markdown.splice import respelled, with_fields
from reviewer.memory.states import CAPTURE_KEY, LINK_KEYS, STATE_KEY

_WORD_KEYS = (STATE_KEY, CAPTURE_KEY)
_MARK_KEYS = (*_WORD_KEYS, *LINK_KEYS.values())
_CLEAN_FENCES = ("---\n", "---\r\n")
_COMMENT = re.compile(r"(?:\r?\n)?[ \t]+(#[^\r\n]*)")
_COMMENTS_BELOW = re.compile(r"[^\r\n]*(?:\r?\n[ \t]+#[^\r\n]*)*")
_DEEP_ITEM = re.compile(r"\n(?: {3,}|\t| (?=-))")


def misreadings(document: Document) -> list[str]:
    """Return a sentence for each way in which akm would misread this document's marks."""
    if document.header_span is None:
        return []
    if document.header.form != "YAML":
        is_marked = document.header.values.keys() & _MARK_KEYS
        return [f"akm sees no mark in a {document.header.form} header."] if is_marked else []
    causes = []
    if document.encoding != UTF8:
        kind = "a BOM" if document.encoding.codec == "utf-8" else f"the {document.encoding.codec} encoding"
        causes.append(f"akm cannot read it past {kind}.")
    if not _has_clean_fences(document):
        causes.append("akm sees no header unless it starts the file, between two exact `---` lines.")
    values = document.header.values
    for key in _MARK_KEYS:
        if key in values:
            source = _source(document, key)
            if _COMMENT.search(source):
                causes.append(f"akm 0.8 reads the comment after `{key}` as part of its value.")
            if key in _WORD_KEYS and str(values[key]) != str(values[key]).lower():
                causes.append(f"akm knows `{key}: {values[key]}` only in lower case.")
            if key not in _WORD_KEYS and _DEEP_ITEM.search(source):
                causes.append(f"akm 0.8 loses the list under `{key}` unless it is indented two spaces.")
    causes += [f"akm does not read `{key}` under `metadata:`." for key in _nested_marks(document)]
    if _invalid_keys(document) and any(isinstance(value, list) for value in values.values()):
        causes.append("akm 0.9 loses the lists of a header that is not valid YAML.")
    return causes


def mend(document: Document) -> Document:
    """Return the document with a header that akm reads as we do."""
    if document.header.form != "YAML":
        raise Refused(f"akm would not see a mark in its {document.header.form} header. Edit the header into YAML.")
    if document.newline == "\r":
        document = parse_document(with_newline(document.text, "\n"))
    for key in _nested_marks(document):
        mark = document.scalar(key) if key in _WORD_KEYS else list(document.strings(key))
        document = with_fields(respelled(document, key, mark), {key: mark})
    assert document.header_span
    start, end = document.header_span
    text, newline = document.text, document.newline
    source = text[start:end]
    entries = document.header.entries
    for key in sorted(entries.keys() & _MARK_KEYS, key=lambda key: -entries[key].start):
        written = _source(document, key)
        comments = "".join(comment + newline for comment in _COMMENT.findall(written))
        at = entries[key].start
        source = source[:at] + comments + _COMMENT.sub("", written) + source[at + len(written) :]
    mended = parse_document(f"---{newline}{source}---{newline}{text[document.body_start :]}")
    for key, value in mended.header.values.items():
        if key in _WORD_KEYS and isinstance(value, str) and value != value.lower():
            mended = respelled(mended, key, value.lower())
        elif key in LINK_KEYS.values() and _DEEP_ITEM.search(_source(mended, key)):
            mended = respelled(mended, key, list(mended.strings(key)))
    for key in _invalid_keys(mended):
        mended = respelled(mended, key, mended.scalar(key))
    return mended


def _nested_marks(document: Document) -> list[str]:
    return [key for key in _MARK_KEYS if key not in document.header.values and document.get(key)]


def _has_clean_fences(document: Document) -> bool:
    assert document.header_span
    start, end = document.header_span
    closer = document.text[end : document.body_start]
    return document.text[:start] in _CLEAN_FENCES and closer in (*_CLEAN_FENCES, "---")


def _source(document: Document, key: str) -> str:
    """Return a header entry as it is written, with the comments that akm 0.8 would read as part of it."""
    assert document.header_span
    entry, offset = document.header.entries[key], document.header_span[0]
    rest = _COMMENTS_BELOW.match(document.text, offset + entry.end)
    assert rest
    return document.text[offset + entry.start : rest.end()]


def _invalid_keys(document: Document) -> list[str]:
    """Return the keys whose unquoted values we read as they were meant, but a strict YAML parser rejects."""
    if not document.header.lenient:
        return []
    assert document.header_span
    offset = document.header_span[0]
    return [
        key
        for key, entry in document.header.entries.items()
        if isinstance(value := document.header.values[key], str)
        and document.text[offset + entry.value_start :].startswith(value[:1])
        and re.search(r"^[`@*%\[{\"']|:(?:\s|$)", value)
    ]
