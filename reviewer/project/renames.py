"""Read from one commit's changes whether a name was renamed, and not just removed."""

import re

from reviewer.project.words import defines, lines_with, whole

Versions = list[tuple[str, str]]  # each file that lost the name, before and after
_NAME_PART = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")


def new_name_of_symbol(name: str, versions: Versions) -> str | None:
    """One alike line may be chance, as where a function is deleted and another added. So its uses must follow."""
    new_name = _only_stand_in(name, versions)
    if new_name is None or not any(defines(new, new_name) for _, new in versions):
        return None
    kept = 0
    for old, new in versions:
        after = {line.strip() for line in lines_with(new_name, new)}
        kept += sum(line.strip().replace(name, new_name) in after for line in lines_with(name, old))
    if kept >= 2 or _parts(name) == _parts(new_name) or _keeps_what_follows(name, new_name, versions):
        return new_name
    return None


def new_name_of_script(name: str, versions: Versions) -> str | None:
    """A new entry with the same command: on its line, or on the next."""
    new_name = _only_stand_in(name, versions)
    if new_name is None:
        return None
    entry = re.compile(rf"{whole(name)}\"?\s*(?::\s*\"|=)\s*\S")
    has_command = any(entry.search(old) for old, _ in versions)
    return new_name if has_command or _keeps_what_follows(name, new_name, versions) else None


def _only_stand_in(name: str, versions: Versions) -> str | None:
    """The one new word that stands in its place, on lines that are otherwise the same."""
    found = {each for old, new in versions for each in _stand_ins(name, old, new)}
    if len(found) != 1:
        return None
    new_name = found.pop()
    as_entry = re.compile(rf"^\W*{re.escape(new_name)}\"?\s*[:=]", re.M)
    is_plain_word = new_name.isalpha() and new_name.islower()  # which may stand anywhere, in another sense
    was_there = any(as_entry.search(old) if is_plain_word else any(lines_with(new_name, old)) for old, _ in versions)
    return None if was_there or any(defines(old, new_name) for old, _ in versions) else new_name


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
    """Its body or its value is as before."""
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
    return {part.lower() for part in _NAME_PART.findall(name)}
