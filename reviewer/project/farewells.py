"""Whether a line itself says that a name it cites is gone, or is to go."""

import re

from reviewer.markdown.claims import Claim
from reviewer.project.citations import Citation
from reviewer.text.plain_words import REMARK, without_remarks

_GONE = re.compile(
    r"""\b(?:removed|deleted|dropped|renamed|moved|relocated|replaced|retired|superseded|obsolete|gone|eliminated
        |formerly|previously|no\ longer|no\ more|any\ ?more|used\ to\ (?:be|live)
        |(?:does\ not|doesn.t|never)\ exist(?:ed)?
        |(?:removal|deletion)\ of|(?:merged|folded|split|absorbed|consolidated)\ into|migrated\ (?:to|from)|got\ rid
        |entfernt|gelöscht|umbenannt|supprimée?s?|renommée?s?|eliminad[oa]s?|removid[oa]s?|renombrad[oa]s?|удал[её]н\w*)\b
    |删除|刪除|移除|重命名|废弃|削除|廃止|삭제|제거""",
    re.I | re.X,
)
_TO_GO = re.compile(
    r"(?:\b(?:remov(?:e|es|ing)|delet(?:e|es|ing)|drop|renam(?:e|es|ing)|move|replac(?:e|es|ing)|rm|mv|old|former|was"
    r"|dead|is no|instead of)\b(?:\W+(?:the|a|all|of|-\w+))*[\s:*(]*|~~)[`*]*$",
    re.I,
)
_SUCCESSOR = re.compile(r"(?:\b(?:by|to|into|with|use|now in)|→|->)\s+[`*]*$", re.I)
_ABOUT_THE_LAST = re.compile(
    r"[\s(*_]*(?:(?:it|they|this|that|these|both|since|now|later|was|were)\b[^`.]{0,40}?)?", re.I
)
_CODE = re.compile(r"`[^`]*`")
_NEAR = 40
_LONGEST_LABEL = 6  # words of a heading such as "Removed in version 2"


def says_it_is_gone(body: str, claim: Claim, citation: Citation) -> bool:
    start, end = claim.start, claim.end
    marks = re.findall(REMARK, claim.text)
    if any(f"`{citation.name}`" in mark or " gone" not in mark for mark in marks):
        return True
    if claim.kind == "code":
        start = body.rfind("\n", 0, citation.start) + 1
        end = citation.start + len(body[citation.start : claim.end].partition("\n")[0])
    before = body[max(start, citation.start - _NEAR) : citation.start]
    if _TO_GO.search(before):
        return True
    if _GONE.search(_CODE.sub("", without_remarks(body[start:end]))):
        # In "A was replaced by B", B is said to be there.
        return not (_SUCCESSOR.search(before) and _GONE.search(body, start, citation.start))
    above = claim.nearest_context
    if len(above.split()) <= _LONGEST_LABEL and _GONE.search(_CODE.sub("", above.partition("(Outdated")[0])):
        return True
    rest = body[end : end + 2 * _NEAR].partition("\n")[0]
    return bool((said := _GONE.search(rest)) and _ABOUT_THE_LAST.fullmatch(rest, 0, said.start()))
