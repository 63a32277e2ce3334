"""A name that one claim says was renamed or removed, and that earlier ones still use."""

import re
from collections.abc import Iterator
from dataclasses import replace

from reviewer.analysis.context import ScanContext
from reviewer.analysis.scope import Passage, Scope
from reviewer.checks.overtaken import see
from reviewer.findings.finding import Finding
from reviewer.text import status
from reviewer.text.roles import plain
from reviewer.text.words import words_of

_NAME = (
    r"(?:`[^`\s]{3,120}`|(?<![\w`./-])(?=[\w./-]*(?:[a-z][A-Z]|\w[_/]\w|\w\.[a-z]))[A-Za-z_.][\w./-]{3,120}\w(?![\w`]))"
)
_NAMES = rf"{_NAME}(?:(?:,|,? and| ?/) {_NAME}){{0,4}}"
_THINGS = (
    "field|flag|function|method|class|component|file|script|hook|module|label|var|variable|option|command|system"
    "|helper|directory|folder|package|mechanism|tool|setting|endpoint|table|column|service|constant|type|job"
)
_NOUN = rf"(?: (?:{_THINGS})e?s?){{0,2}}"
_GONE = r"(?i:removed|deleted|retired|gone)"
_HAS_BEEN = r"(?:was|were|is|are|has been|have been)(?: now| \w+ly)?"
_REPLACED_BY = r"(?i:replaced|superseded) by\b"
_SENDS_OFF = rf"(?:\bnow-{_GONE}|\b(?i:originally|formerly)(?= `)|(?:^|[;(] ?)(?i:removed|deleted|replaced))"
_NOT_FROM_A_PLACE = (
    r"(?! (?:from(?! (?:the )?(?:codebase|code|repo|repository|project)\b)|when|if|before|after|once|at|on (?!\d))\b)"
)
_RENAMES = [
    re.compile(pattern)
    for pattern in (
        rf"(?P<old>{_NAME}){_NOUN} (?:(?:was|is|has been|got) )?(?i:renamed|moved)(?: to)? (?P<new>{_NAME})",
        rf"(?i:renamed|moved) (?:from )?(?P<old>{_NAME}) (?:to|→|->) (?P<new>{_NAME})",
        rf"(?P<new>{_NAME}) \((?i:formerly|renamed from|moved from|previously) (?P<old>{_NAME})",
    )
]
_ARROW = re.compile(rf"(?P<old>{_NAME}) ?(?:→|->) ?(?P<new>{_NAME})")
_RENAMING = re.compile(r"\brenam", re.I)
_REMOVALS = [
    re.compile(pattern)
    for pattern in (
        rf"(?P<old>{_NAMES}){_NOUN} {_HAS_BEEN} {_GONE}\b{_NOT_FROM_A_PLACE}",
        rf"(?P<old>{_NAMES}){_NOUN} no longer exists?\b",
        rf"(?P<old>{_NAME}) (?:[—–(-] ?)?(?:{_GONE}(?=\)|$|\.| in | by )|(?:{_HAS_BEEN} )?{_REPLACED_BY})",
        rf"{_SENDS_OFF} (?:the )?(?P<old>{_NAME})(?![\w ]{{0,30}} from\b)",
    )
]
_FIRST_NAME = re.compile(rf"(?P<old>{_NAME})")
_GONE_HEADING = re.compile(rf"\W*{_GONE}\b")
_DISTINCTIVE = re.compile(r"^--\w|^\w*[a-z][A-Z]\w*$|\w[_/.]\w|^\.?[a-z]+-[a-z-]+$")


def detect(context: ScanContext) -> Iterator[Finding]:
    for scope in context.scopes:
        yield from _OldNames(context, scope).findings()


class _OldNames:
    def __init__(self, context: ScanContext, scope: Scope) -> None:
        self._context = context
        self._scope = scope
        self._named: set[str] = set()

    def findings(self) -> Iterator[Finding]:
        hinting = (each for each in self._scope.passages if each.traits.may_rename)
        return self._context.each(hinting, self._of)

    def _of(self, by: Passage) -> Iterator[Finding]:
        for old, new in _changed_names(by):
            if old not in self._named and (stale := self._still_using(old, new, by)):
                self._named.add(old)
                yield self._finding(old, new, stale, by)

    def _still_using(self, old: str, new: str, by: Passage) -> list[Passage]:
        """None, if later claims go on using it: then the name lives on."""
        holders = min((self._scope.holders.get(word, []) for word in words_of(old)), key=len, default=[])
        using = [
            each
            for each in holders
            if _whole(old).search(each.text)
            and not (new and _whole(new).search(each.note.body))  # it knows of the change, and means the old name
            and not re.search(rf"\b(?i:no|not|never) `?{re.escape(old)}", each.text)
            and not (each.note is by.note and each.claim.section == by.claim.section)
            and not status.looks_back(f"{each.claim.heading} {each.text}")
        ]
        earlier = [each for each in using if not self._context.is_later(each, by)]
        if len(earlier) <= 2 * (len(using) - len(earlier)):
            return []
        inside = (each for each in earlier if not each.note.memory.outside)
        return [each for each in inside if each.claim.role != "record" and not status.narrates(each.text)]

    def _finding(self, old: str, new: str, stale: list[Passage], by: Passage) -> Finding:
        if new:
            mended = [(each, _whole(old).sub(lambda _: new, each.text)) for each in stale]
            reason = f"“{old}” was renamed to “{new}”, and is still used."
        else:
            mended = [(each, status.marked(each.text, f"`{old}` is gone, {see(each, by)}")) for each in stale]
            reason = f"“{old}” is said to be gone, and is still used."
        finding = self._context.overtaken("old-name", reason, 0.8 if new else 0.75, mended, by)
        return replace(finding, details={"name": old, "fact": f"{old} → {new}" if new else old})


def _changed_names(passage: Passage) -> Iterator[tuple[str, str]]:
    """Each old name, with the new one if there is one."""
    text, heading = plain(passage.text), passage.claim.heading
    about_renaming = _RENAMING.search(f"{passage.note.title} {heading} {text}")
    for pattern in [*_RENAMES, _ARROW] if about_renaming else _RENAMES:
        for found in pattern.finditer(text):
            old, new = found["old"].strip("`"), found["new"].strip("`")
            if _DISTINCTIVE.search(old) and old != new:
                yield old, new
    removed = [found["old"] for pattern in _REMOVALS for found in pattern.finditer(text)]
    if _GONE_HEADING.match(heading) and (first := _FIRST_NAME.match(text)):
        removed.append(first["old"])
    for name in (name[0].strip("`") for names in removed for name in _FIRST_NAME.finditer(names)):
        if _DISTINCTIVE.search(name):
            yield name, ""


def _whole(name: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![\w./-]){re.escape(name)}(?![\w/-]|\.\w)")
