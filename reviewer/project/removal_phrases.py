"""Tell from a line's words whether its writer knew that a name is gone, or was telling of the past."""

import re
from typing import Literal

from reviewer.markdown.claims import CONTEXT_JOINT, Claim
from reviewer.project.citations import CODE_SPAN, Citation, code_spans
from reviewer.text.plain_words import REMARK
from reviewer.text.roles import DATE, plain, role_of

# How a line stands to a name that it cites.
Stance = Literal[
    "present",  # it says how things are
    "doubtful",  # it may be an example, or of the past: only a reader can tell
    "history",  # it tells of the past, or plans the name's removal
    "gone",  # it says that the name is gone
]

MARK = r" ?\((?:removed in [0-9a-f]{7}|since removed)\)"  # as `mark_for` writes it

_REMOVED = r"""removed|deleted|dropped|renamed|moved|relocated|replaced|retired|superseded|obsolete|gone|eliminated
    |killed|archived|dissolved|(?:merged|folded|split|absorbed|consolidated)\ (?:in)?to|migrated"""
_NOT_THERE = r"""no\ longer\ (?:exists?|there|used|needed|present|in)|used\ to
    |(?:does|do|did)(?:\ not|n.t)\ exist|never\ existed"""
# Word order differs in these, so they count anywhere in the claim.
_IN_OTHER_LANGUAGES = re.compile(
    r"\b(?:entfernt|gelöscht|umbenannt|supprimée?s?|renommée?s?|eliminad[oa]s?|removid[oa]s?|renombrad[oa]s?"
    r"|удал[её]н\w*)\b|删除|刪除|移除|重命名|废弃|削除|廃止|삭제|제거",
    re.I,
)
_ANY_REMOVAL = re.compile(
    rf"\b(?:{_REMOVED}|{_NOT_THERE}|formerly|previously|no\ longer|no\ more|any\ ?more|removal|deletion|got\ rid)\b",
    re.I | re.X,
)
# In the patterns below, each code span and path of the claim stands as §.
_MORE_NAMES = r"(?:[\s,+/&*]*(?:(?:and|or|the|its)\s+)*(?:§|\([^()]{0,60}\)))*"
_AUXILIARY = r"""(?:(?:which|that|it|was|were|is|are|has|have|had|been|got|now|since|later|all|both|already|\w+ly
    |will|should|must|can|to|be)[\s*]+)"""
_NO_OBJECT_FOLLOWS = r"""(?!\ (?!(?:in|into|to|by|from|with|as|at|on|since|and|after|for|when|because|but|under|now
    |last|\w+ly)\b)(?-i:[a-z]))"""
_JOINT = r"[\s*)]*(?:[(\[|,:=—–-]+[\s*]*)?"
_SAID_AFTER = re.compile(
    rf"""{_MORE_NAMES}(?:
        (?:\s+[a-z-]+){{0,2}}?{_JOINT}{_AUXILIARY}+(?:{_REMOVED}|dead)\b  # "the § hook was removed"
        |(?:\s+[a-z-]+)??{_JOINT}(?:{_REMOVED}|dead)\b{_NO_OBJECT_FOLLOWS}  # "§ (removed)"
        |(?:\s+[a-z-]+){{0,2}}?[\s*),]*{_AUXILIARY}*(?:{_NOT_THERE}|no\ more|any\ ?more)\b
    )""",
    re.I | re.X,
)
_SUCCESSOR = re.compile(rf"\b(?:{_REMOVED})\b.*(?:\b(?:by|to|into|with|use|now\ in)|→|->)[\s*]*$", re.I | re.X)
_FILLER = r"(?:[\s:*(,+/&|]|§|\b(?:the|an?|all|of|both|and|or|its|our|old|dead|legacy|unused|files?|scripts?)\b|-\w+)*"
_SAID_BEFORE = re.compile(
    rf"""(?:\b(?:{_REMOVED}|formerly|previously|no\ more|removal|deletion|got\ rid|no\ longer\ \w+|there\ is\ no)\b|~~)
    {_FILLER}$""",
    re.I | re.X,
)
_LOOKS_BACK_BEFORE = re.compile(
    rf"""(?:\b(?:remov(?:e|es|ing)|delet(?:e|es|ing)|drop|renam(?:e|es|ing)|move|replac(?:e|es|ing)|kills?|retires?
        |supersedes|rm|mv|old|older|former|original|was|dead|is\ no|instead\ of|ex-|used\ to\ \w+(?:\ \w+)?)
    |\b(?!imported|exported|called|used|loaded|derived|generated|invoked|served|sourced|referenced)\w+ed
        \ (?:[\w§-]+\ ){{0,3}}?(?:from|out\ of)
    |\b(?:port|successor|rewrite)\ (?:of|to))(?!\w){_FILLER}$""",
    re.I | re.X,
)
_AT_A_REVISION = re.compile(
    r"[\s,(]*(?:at|as of|in|on|@) ?(?:(?:the )?(?:tag|commit|revision|release) |v\d|(?=[a-f]*\d)[0-9a-f]{7,40}\b)"
)
_REVISION_BEFORE = re.compile(
    r"""\bgit\ (?:show|cat-file|diff|grep|checkout|restore|log)\b[^`\n]*(?:\S:|(?:\bv\d|[0-9a-f]{7}|[~^])\S*\ --\ )$
    |(?:\bv\d[\w.-]*|HEAD[~^]\d*|\b(?=[a-f]*\d)[0-9a-f]{7,40}\^?):$""",
    re.X,
)
_ABOUT_THE_LAST = re.compile(
    rf"""[\s(*_]*(?:(?:it|they|this|that|these|both|since|now|later|was|were)\b[^`.]{{0,40}}?)?
    \b(?:{_REMOVED}|{_NOT_THERE})\b(?!\ \w+\ (?:is|are)\b)""",
    re.I | re.X,
)
_LONGEST_LABEL = 6  # words of a heading such as "Removed in version 2"
_REACH = 200

_COMMIT_ENTRY = re.compile(r"[\s|`*(\[-]*(?:commit\W+)?(?=[a-f]*\d)(?=\d*[a-f])[0-9a-f]{7,40}\b", re.I)
_DATED_ENTRY = re.compile(rf"[\s|*(\[]*{DATE}")
_LOG_LABEL = re.compile(
    rf"""[\W_]*(?:{DATE}|session\ \#?\d|(?:historical|formerly|previously)\b
    |(?:(?:recent|key|session|work|commit|version|change|update|revision)\ ?)?
    (?:changelog|history|log|commits?|timeline|changes(?:\ made)?|evidence|incident|what\ (?:happened|was\ done|changed)
    |files?\ (?:changed|modified|created|touched)|completed(?:\ work|\ tasks)?|done|before|origin)[\s*]*(?:[:(]|$))""",
    re.I | re.X,
)
_FINISHED = r"(?:complete|completed|done|finished|implemented|shipped|executed|merged|closed)"
_FINISHED_PLAN = re.compile(
    rf"\b(?:plan|phase|step|milestone|sprint|tasks?|wave)\b.*(?:[(\[—–:-][\s*✅]*{_FINISHED}\b|✅|(?-i:\b{_FINISHED.upper()}\b))",
    re.I,
)
_STATUS_FINISHED = re.compile(rf"^[\s*>#-]*status\W{{1,8}}{_FINISHED}\b", re.I | re.M)
_PLAN = re.compile(r"(?<![a-z])(?:plan|roadmap|phase|migration|refactor\w*|implementation|summary)(?![a-z])", re.I)
_LOG_NAME = re.compile(r"20\d\d[-_]?[01]\d[-_]?[0-3]\d|(?<![a-z])(?:session[-_]?\d|changelog|journal|postmortem)", re.I)
_PAST_TENSE = re.compile(r"\b(?:was|were|had|did|didn.t|wasn.t|lived|existed|assumed|originally|at the time)\b", re.I)
# "`a.py` included the step", or "the call site used `a.py`". The name stands as NUL.
_DID_SOMETHING = re.compile(
    r"\0[\s)*]+[a-z]{2,}[^e\W]ed (?:§|an?\b|the\b|this\b)|(?<!\bis)(?<!\bare)(?<!\bthe) (?:used|called|ran) \0"
)
_PRESENT_TENSE = re.compile(r"\b(?:is|are|has|have|must|should|now|always|never|use|see)\b", re.I)
_EXAMPLE = re.compile(r"\b(?:e\.g\.|examples?|such as|like|for instance)(?!\w)", re.I)
_TOP_OF_A_NOTE = 600  # characters


def mark_for(commit_id: str) -> str:
    """Return the mark that goes after a name that is gone."""
    return f" (removed in {commit_id[:7]})" if commit_id else " (since removed)"


def is_a_log(ref: str, body: str) -> bool:
    """Tell whether a whole note is history: a log that is named by its date or session, or a finished plan."""
    name, top = ref.rpartition("/")[2], body.lstrip()[:_TOP_OF_A_NOTE]
    is_plan = _PLAN.search(name) or _PLAN.search(top.partition("\n")[0])
    return bool(_LOG_NAME.search(name) or (is_plan and _STATUS_FINISHED.search(top)))


def is_dated(ref: str, body: str) -> bool:
    """Tell whether a note has a year in its name or a date at its top, as an audit or a report does."""
    return bool(re.search(r"(?<!\d)20\d\d(?!\d)", ref) or re.search(DATE, body.lstrip()[:_TOP_OF_A_NOTE]))


def stance_of(body: str, claim: Claim, citation: Citation) -> Stance:
    """Return how the words around a citation stand to it."""
    start, end = claim.start, claim.end
    if claim.kind == "code":
        start = max(start, body.rfind("\n", 0, citation.start) + 1)
        end = citation.start + len(body[citation.start : end].partition("\n")[0])
    before, after = _around(body[start:end], citation.start - start, citation.end - start)
    if _says_gone(body, claim, citation, before, after):
        return "gone"
    is_at_revision = _REVISION_BEFORE.search(body[start : citation.start][-_REACH:]) or _AT_A_REVISION.match(after)
    if is_at_revision or _LOOKS_BACK_BEFORE.search(before) or _is_record(body, claim):
        return "history"
    if _SUCCESSOR.search(before):  # in "A was replaced by B", B is said to be there
        return "present"
    words = f"{before}\0{after}"
    clause = re.split(r"[;—]", before)[-1] + re.split(r"[;—]", after)[0]
    if claim.kind != "code" and _PAST_TENSE.search(clause) and not _PRESENT_TENSE.search(clause):
        return "history"
    if claim.kind == "code":  # it may be an example, or a program's output
        return "doubtful"
    if _DID_SOMETHING.search(words):
        return "doubtful"
    if _EXAMPLE.search(before[-60:]) or _EXAMPLE.search(claim.nearest_context) or re.search(DATE, words):
        return "doubtful"
    return "doubtful" if _PAST_TENSE.search(clause) or _LOG_LABEL.match(plain(claim.text[:80])) else "present"


def speaks_of_a_change(claim: Claim) -> bool:
    """Tell whether a claim, or the label above it, has any word or arrow for a removal or a move."""
    words = CODE_SPAN.sub("§", re.sub(MARK, "", claim.text))
    return bool(_ANY_REMOVAL.search(words) or re.search(r"\b(?:old|older|legacy|stale|rename)\b", words, re.I))


def _around(text: str, start: int, end: int) -> tuple[str, str]:
    """Return the words before and after a name and its code span, with § for other names."""
    spans = code_spans(text)
    # Only the nearby words count, but no span may be cut in two.
    first = next((span.start() for span in spans if span.end() > start - 2 * _REACH), len(text))
    first = max(0, min(first, start - 2 * _REACH))
    last = max([end + 2 * _REACH, *(span.end() for span in spans if span.start() < end + 2 * _REACH)])
    for span in spans:
        if span.start() <= start < span.end():
            command = text[span.start(2) : start]
            before = (
                f"{_masked(text[first : span.start()])}{command if command.startswith(('rm ', 'mv ', 'git ')) else ''}"
            )
            return before[-_REACH:], _masked(text[span.end() : last])[:_REACH]
    return _masked(text[first:start])[-_REACH:], _masked(re.sub(r"^:[\d–-]+", "", text[end:last]))[:_REACH]


def _masked(text: str) -> str:
    text = CODE_SPAN.sub("§", re.sub(f"{REMARK}|{MARK}", "", text))
    return re.sub(r"(?<![\w./-])[\w./-]+\.[a-z]{1,4}\b(?<!e\.g)", "§", re.sub(r"\s+", " ", text))


def _says_gone(body: str, claim: Claim, citation: Citation, before: str, after: str) -> bool:
    remarks = re.findall(REMARK, claim.text)
    if any(f"`{citation.name}`" in remark or " gone" not in remark for remark in remarks):
        return True
    if re.match(rf"[^`\s]*`*\**{MARK}", body[citation.end : citation.end + _REACH]):
        return True
    if _SAID_AFTER.match(after) or _SAID_BEFORE.search(before) or _IN_OTHER_LANGUAGES.search(before + after):
        return True
    label = CODE_SPAN.sub("", re.sub(f"{REMARK}|{MARK}", "", claim.nearest_context))
    if len(label.split()) <= _LONGEST_LABEL and _ANY_REMOVAL.search(label):
        return True
    return bool(_ABOUT_THE_LAST.match(body[claim.end : claim.end + 80].partition("\n")[0]))


def _is_record(body: str, claim: Claim) -> bool:
    """Tell whether a claim is an entry of a log or of a list of commits, or a step of a finished plan."""
    opening = body[claim.block : claim.block + 80] if claim.kind == "sentence" else claim.text
    if role_of(claim) == "record" or _COMMIT_ENTRY.match(opening) or _DATED_ENTRY.match(opening):
        return True
    labels = [plain(opening), *claim.context.split(CONTEXT_JOINT)]
    if any(_LOG_LABEL.match(label) or _COMMIT_ENTRY.match(label) for label in labels):
        return True
    return any(_FINISHED_PLAN.search(label) for label in labels[1:])
