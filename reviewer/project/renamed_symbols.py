"""Read from one commit's changes whether a name was renamed, and not just removed."""

import re
from collections.abc import Iterator

from reviewer.project.words import defines, is_comment, lines_with, name_parts, whole

Versions = list[tuple[str, str]]  # each file that lost the name, before and after
_MOST_LINES_OF_A_BODY = 40
_SHARE_KEPT = 0.75  # of the lines that used it, and of its body


def new_name_of_symbol(name: str, versions: Versions) -> str | None:
    """Return the new name of a symbol that is the same thing as before, or None.

    One matching line may be chance, as where a function is deleted and another added. So its definition and
    most of its uses must be unchanged but for the name: an `ALLOWED` list that gave way to a `BLOCKED` one,
    with other members, was not renamed.
    """
    new_name = stand_in_for(name, versions)
    if new_name is None or not any(defines(new, new_name) for _, new in versions):
        return None
    kept = used = 0
    for old, new in versions:
        after = {_shape(line, new_name) for line in lines_with(new_name, new)}
        uses = [_shape(line, name) for line in lines_with(name, old) if not is_comment(line)]
        used += len(uses)
        kept += sum(use in after for use in uses)
    if kept < _SHARE_KEPT * used or not _keeps_its_definition(name, new_name, versions):
        return None
    if kept >= 2 or _parts(name) == _parts(new_name) or _keeps_what_follows(name, new_name, versions):
        return new_name
    return None


def _keeps_its_definition(name: str, new_name: str, versions: Versions) -> bool:
    """Tell whether the line that defines it reads as before, with most of what is indented below."""
    if name.isupper() and not any(re.search(rf"{whole(name)}[^=(]*=", old) for old, _ in versions):
        return True  # an environment variable, which has only uses
    after = [body for _, new in versions for body in _definitions(new_name, new)]
    return any(
        before[0] == body[0] and len(set(before) & set(body)) >= _SHARE_KEPT * len(set(before))
        for old, _ in versions
        for before in _definitions(name, old)
        for body in after
    )


def _definitions(name: str, text: str) -> Iterator[list[str]]:
    """Yield the shapes of the lines of each definition."""
    lines = [line for line in text.splitlines() if line.strip() and not is_comment(line)]
    for place, line in enumerate(lines):
        if name in line and defines(line, name):
            below = lines[place + 1 : place + _MOST_LINES_OF_A_BODY]
            length = next((count for count, inner in enumerate(below) if _indent(inner) <= _indent(line)), len(below))
            yield [_shape(inner, name) for inner in (line, *below[:length])]


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _shape(line: str, name: str) -> str:
    """Return a line with a gap for the name, also inside longer names such as `setName`."""
    return re.sub(re.escape(name), "\0", _bare(line), flags=re.I)


def new_name_of_script(name: str, versions: Versions) -> str | None:
    """Return the name of a new script with the same command, or None."""
    new_name = stand_in_for(name, versions)
    if new_name is None:
        return None
    entry = re.compile(rf"{whole(name)}\"?\s*(?::\s*\"|=)\s*\S")
    has_command = any(entry.search(old) for old, _ in versions)
    return new_name if has_command or _keeps_what_follows(name, new_name, versions) else None


def stand_in_for(name: str, versions: Versions) -> str | None:
    """Return the one new word that stands in its place, on lines that are otherwise the same."""
    found = {stand_in for old, new in versions for stand_in in _stand_ins(name, old, new)}
    if len(found) != 1:
        return None
    new_name = found.pop()
    as_entry = re.compile(rf"^\W*{re.escape(new_name)}\"?\s*[:=]", re.M)
    is_plain_word = new_name.isalpha() and new_name.islower()  # which may stand anywhere, in another sense
    was_there = any(as_entry.search(old) if is_plain_word else any(lines_with(new_name, old)) for old, _ in versions)
    return None if was_there or any(defines(old, new_name) for old, _ in versions) else new_name


def may_live_on(name: str, versions: Versions) -> bool:
    """Tell whether a new word took its place, or came in with all the parts of its name."""
    words = (set(re.findall(r"\w+", new)) - set(re.findall(r"\w+", old)) for old, new in versions)
    return stand_in_for(name, versions) is not None or any(
        _parts(name) <= _parts(word) for new in words for word in new
    )


def _stand_ins(name: str, old: str, new: str) -> set[str]:
    before = set(map(_bare, old.splitlines()))
    added = "\n".join(line for line in map(_bare, new.splitlines()) if line not in before)
    found = set()
    for line in lines_with(name, old):
        parts = re.split(whole(name), _bare(line))
        if any(parts) and all(part in added for part in parts):
            first, *rest = map(re.escape, parts)
            found.update(re.findall(f"^{first}(?P<new>[\\w-](?:[\\w:-]*\\w)?){'(?P=new)'.join(rest)}$", added, re.M))
    return found


def _keeps_what_follows(name: str, new_name: str, versions: Versions) -> bool:
    """Tell whether its value, or the first line of its body, is as before."""
    for old, new in versions:
        for line in lines_with(name, old):
            value = re.search(rf"{whole(name)}[^=(]*=(.*\w.*)", line)
            if value and line.replace(name, new_name) in new and not _parts(name).isdisjoint(_parts(new_name)):
                return True
            body = old.partition(line)[2].lstrip("\r\n").partition("\n")[0].strip()
            renamed = new.partition(line.replace(name, new_name))[2].lstrip("\r\n").partition("\n")[0].strip()
            if not value and body == renamed and len(re.findall(r"\w+", body)) > 1 and old.count(body) == 1:
                return True
    return False


def _bare(line: str) -> str:
    return line.strip().rstrip(",")


def _parts(name: str) -> set[str]:
    return set(name_parts(name))
