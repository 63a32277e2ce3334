"""Find the values in a claim that git may be able to check, with the names that stand beside them."""

import re
from collections.abc import Iterator, Sequence

from reviewer.markdown.claims import Claim
from reviewer.project.citations import CODE_SPAN, Citation
from reviewer.project.manifests import AS_COMMAND

# The owner of a value that follows its name directly, as in "port 5300" and "React 18".
AFTER_ITS_NAME = "after its name"

NUMBER = r"\d(?:[\d._,]*\d)?"
_VALUE = re.compile(rf"(?<![\w.,#§/+-])v?(?P<value>{NUMBER})(?:ms|s|px)?(?![\w/+%]|[.,–-]\d|\.x|-\w)")
_STRING = re.compile(r"""`?\s*(?:=|:|is|\()\s*`?(["'])(?P<value>[\w./:@-]{2,80})\1""")
_LINE = re.compile(r":\d{1,6}(?:[-–]\d{1,6})?(?![\d\w+-]|[,/:] ?\d)")
_WORD = re.compile(r"@?[A-Za-z_][\w/-]*(?:\.js\b)?")
_HOST = re.compile(r"(?:localhost|127\.0\.0\.1|0\.0\.0\.0):$")
_BREAK = re.compile(r"(?<![\w.])\d|[;|]|\. ")
_WORDS_BEFORE, _WORDS_AFTER, _REACH = 4, 3, 80
_BOUND = re.compile(
    r"(?:\b(?:since|from|before|until|than|least|most|about|was|were|line|lines)|[<>~≥≤→]=?)\s*`?v?$", re.I
)
_COUNT = re.compile(r"(?<![\w.,#:/~+-])(\d{1,4})\**\s+(?=[`*]*[^\W\d]|`?\*?\.\w)")
_COUNTED = re.compile(r"(?:[\W_]*[^\W\d_]+){1,3}")
_WORDS_TO_A_STATUS = 6
_FOLDER_REACH = 40
_MOST_WORDS_TO_A_FOLDER = 4  # more words pick out some of its files
_RUNNER = r"(?:npx|bunx|uvx|(?:pnpm|yarn|npm|bundle) (?:exec|dlx)|(?:uv|poetry|pipenv) run|python3? -m)"
_TOOL = re.compile(rf"(?P<runner>{_RUNNER} )?(?P<name>@?[a-z][\w./-]{{2,}})(?P<rest> .*)?", re.S)
_PULL_REQUEST = re.compile(r"\b(?:PR|MR|[Pp]ull[ -][Rr]equest)\**\s*(#\d+)")
_STILL_OPEN = re.compile(
    r"\b(?:open|pending|unmerged|awaiting|in review|under review|(?:not|n.t) (?:yet |been )*merged"
    r"|ready (?:for|to) (?:review|merge)|offen|ouverte?"
    r"|abiert[oa]|abert[oa]|apert[oa]|открыт\w*)\b|未合并|未マージ",
    re.I,
)
_MERGED = re.compile(r"\b(?:merged|closed|landed|was|were)\b", re.I)
_MAY_HOLD_A_VALUE = re.compile(r"[\d`]")
_LONGEST_CLAIM = 2000


def values_in(claim: Claim, names: Sequence[Citation]) -> list[Citation]:
    """Return the values of a claim, given the names that it cites."""
    if claim.kind == "heading" or len(claim.text) > _LONGEST_CLAIM or not _MAY_HOLD_A_VALUE.search(claim.text):
        return []
    text = claim.text
    names = [name._replace(start=name.start - claim.start) for name in names]
    if claim.kind == "code":
        found = list(_tools_in_block(text))
    else:
        found = [*_lines(text, names), *_counts(text, names), *_pull_requests(text), *_tools(text)]
        taken = [citation for citation in (*found, *names) if citation.kind != "dependency"]
        found += [
            value
            for value in _values(text, names)
            if not any(t.start <= value.start < t.end for t in taken if t.kind != "count")
        ]
    return [citation._replace(start=claim.start + citation.start) for citation in found]


def _lines(text: str, names: Sequence[Citation]) -> Iterator[Citation]:
    for path in (name for name in names if name.kind == "path"):
        if line := _LINE.match(text, path.end):
            yield Citation("line", path.name + line[0], path.start, beside=path.beside, files=(path.name,))


def _values(text: str, names: Sequence[Citation]) -> Iterator[Citation]:
    files = tuple(name.name for name in names if name.kind == "path" and not name.owner)
    for found in _VALUE.finditer(text):
        before = text[max(0, found.start() - _REACH) : found.start()]
        if _BOUND.search(before) or text[found.end() :].lstrip("` ").startswith(("→", "->")):
            continue
        earlier = _WORD.findall(_BREAK.split(before)[-1])[-_WORDS_BEFORE:] + ["port"] * bool(_HOST.search(before))
        later = _WORD.findall(_BREAK.split(text[found.end() : found.end() + _REACH])[0])[:_WORDS_AFTER]
        is_next = bool(earlier) and (before.rstrip(" `*:=@^(\"'").endswith(earlier[-1]) or _HOST.search(before))
        if earlier or later:
            words = (*earlier[::-1], *later)  # the nearest first
            yield Citation(
                "value", found["value"], found.start("value"), AFTER_ITS_NAME if is_next else "", words, files
            )
    for symbol in (name for name in names if name.kind == "symbol"):
        if string := _STRING.match(text, symbol.end):
            yield Citation("value", string["value"], string.start("value"), "", (symbol.name,), files)


def _counts(text: str, names: Sequence[Citation]) -> Iterator[Citation]:
    """Yield each number that stands close to a cited folder, with the words that follow it."""
    folders = [name for name in names if name.kind == "path" and "." not in name.name.rpartition("/")[2]]
    for found in _COUNT.finditer(text) if folders else ():
        distances = {folder: max(folder.start - found.end(), found.start() - folder.end) for folder in folders}
        folder = min(distances, key=distances.__getitem__)
        if len(text[found.end() : folder.start].strip("`* ").split()) > _MOST_WORDS_TO_A_FOLDER:
            continue
        counted = _COUNTED.match(text, found.end())
        if counted and distances[folder] <= _FOLDER_REACH and not _BOUND.search(text, 0, found.start()):
            words = tuple(re.findall(r"[^\W\d_]+", counted[0].lower()))
            yield Citation("count", found[1], found.start(1), beside=words, files=(folder.name,))


def _pull_requests(text: str) -> Iterator[Citation]:
    """Yield each pull request that its own clause calls open."""
    for found in _PULL_REQUEST.finditer(text):
        before = " ".join(text[: found.start()].split()[-1:])
        after = re.sub(r"\([^()]{12,}\)", "", re.split(r"#\d+|;", text[found.end() :])[0][:_REACH])
        clause = " ".join([before, *after.split()[:_WORDS_TO_A_STATUS]])
        if _STILL_OPEN.search(clause) and not _MERGED.search(_STILL_OPEN.sub("", f"{before} {after}")):
            yield Citation("pull request", found[1], found.start(1))


def _tools(text: str) -> Iterator[Citation]:
    """Yield the word that each code span starts with, which may be a dependency."""
    for span in CODE_SPAN.finditer(text):
        if tool := _TOOL.fullmatch(span[2]):
            owner = AS_COMMAND if tool["runner"] or (tool["rest"] or "").startswith(" -") else ""
            yield Citation("dependency", tool["name"], span.start(2) + tool.start("name"), owner)


def _tools_in_block(text: str) -> Iterator[Citation]:
    for tool in re.finditer(rf"\b{_RUNNER} (@?[a-z][\w./-]{{2,}})", text):
        yield Citation("dependency", tool[1], tool.start(1), AS_COMMAND)
