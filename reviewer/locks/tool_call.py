"""Work out what a Write or Edit of Claude Code does to a file. All texts have `\\n` line ends."""

from typing import Any

from reviewer.markdown.encoding import as_text, with_newline

ToolInput = dict[str, Any]

_STRAIGHT_QUOTES = str.maketrans("‘’“”", "''\"\"")  # Edit finds a text whichever kind it has


def text_of(file: str) -> str:
    try:
        with open(file, "rb") as opened:
            return as_text(opened.read())
    except FileNotFoundError:
        return ""


def text_after(call: ToolInput, text: str) -> str | None:
    """Return the text as the call would leave it, or None if the tool will fail by itself."""
    if "content" in call:
        return _clean(call["content"])
    for edit in call.get("edits", [call]):
        old, new = _clean(edit["old_string"]), _clean(edit["new_string"])
        if old not in text and (start := text.translate(_STRAIGHT_QUOTES).find(old.translate(_STRAIGHT_QUOTES))) >= 0:
            old = text[start : start + len(old)]
        if text.count(old) != 1 and not (old and old in text and edit.get("replace_all")):
            return None
        text = text.replace(old, new)
    return text


def text_written(call: ToolInput, file: str) -> str:
    """Return what a finished call wrote: all of a Write, or the whole lines that an Edit's new text stands in."""
    if "content" in call:
        return _clean(call["content"])
    text, parts = text_of(file), []
    for edit in call.get("edits", [call]):
        new = _clean(edit["new_string"]).strip("\n")
        if new and (start := text.find(new)) >= 0:
            new = text[text.rfind("\n", 0, start) + 1 : f"{text}\n".index("\n", start + len(new))]
        parts.append(new)
    return "\n\n".join(parts)


def text_below_header(text: str) -> str:
    """Return a file's body without a parser. Prose between two rules is no header."""
    header, closer, rest = text.lstrip().partition("\n---")
    lines = header.split("\n")
    has_keys = any(line.partition(":")[1] and not line.startswith(("#", "*", ">", "|", "-")) for line in lines)
    if lines[0].rstrip() == "---" and (has_keys or (closer and len(lines) == 1)):
        text = rest.partition("\n")[2]
    return text.rstrip().lstrip("\n")


def _clean(text: str) -> str:
    """Return a text with plain line ends, no BOM and no stray surrogates."""
    # JSON can spell half a character.
    return with_newline(text, "\n").removeprefix("\ufeff").encode(errors="replace").decode()
