"""From a file's bytes to a Memory. Whatever the bytes, there is one, with its problems named."""

import json
import re
from collections.abc import Callable

from reviewer.errors import Unreadable
from reviewer.markdown.document import Document, read_document
from reviewer.markdown.header import Value
from reviewer.memory.dates import date_in, end_of, parse_date
from reviewer.memory.digests import digest_of, fingerprint
from reviewer.memory.model import DatedBy, Memory
from reviewer.memory.refs import ref_of_link
from reviewer.memory.states import CAPTURE_KEY, LINK_KEYS, STATE_KEY, STATES, State

DATE_KEYS = ("observed_at", "observed", "updated", "updatedAt", "updated_at", "modified", "createdAt", "created_at",
             "created", "date")  # fmt: skip
NOTICE_KEY = "retired"
PROMOTED_KEY = "promotedFrom"
SCOPES = ("user", "agent", "run", "channel")

_DECISIVE_KEYS = {STATE_KEY, CAPTURE_KEY, *LINK_KEYS.values(), *(f"scope_{name}" for name in SCOPES)}
# Hosts add and refresh these on their own; they do not change what a memory says.
_BOOKKEEPING = {"updated", "modified", "permalink", "inferenceProcessed", "lastConfirmedAt", "salience",
                "salienceInputs", "generation", "quality", "currentBeliefRefs"}  # fmt: skip
_READ_APART = {STATE_KEY, CAPTURE_KEY, "tags", *LINK_KEYS.values()}
# Claude Code moves keys that it does not know under `metadata:`. Ours say the same there.
_OURS = {*_READ_APART, *_DECISIVE_KEYS, NOTICE_KEY, PROMOTED_KEY, "observed_at", "expires"}
_RETIREMENT = re.compile(r"^Retired \((?:wrong|out of date|out of use)(?:; read .{1,400}? instead)?\)\.\s*")
_SAME_AS = {"yes": "true", "on": "true", "no": "false", "off": "false", "null": "", "~": ""}
_STARTS_AS_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_FIRST_LINE = re.compile(r"[^\s#>*-][^\n]{0,159}")


def summarise(ref: str, data: bytes, misreadings: Callable[[Document], list[str]] | None = None) -> Memory:
    digest = digest_of(data)
    try:
        document = read_document(data)
        memory = _summary(ref, digest, document)
        misread = misreadings(document) if misreadings else []
        return memory._replace(misread=tuple(misread)) if misread else memory
    except Unreadable as error:
        return unreadable(ref, str(error), digest)
    except Exception as error:  # a fault of ours on one file must not close the stash
        return unreadable(ref, f"Reading it failed ({type(error).__name__}: {error}). Please report this.", digest)


def summarise_instructions(ref: str, data: bytes) -> Memory:
    """Summarise an instruction file. Its agent loads it whatever its header says, so no mark there counts."""
    read = summarise(ref, data)
    is_unreadable = read.state == State.UNKNOWN and read.body_digest == read.digest[:20]
    return Memory(
        *read[:5],
        state=State.UNKNOWN if is_unreadable else State.ACTIVE,
        description=read.description,
        problems=read.problems if is_unreadable else (),
        kind="instructions",
    )


def retired_description(description: str, why: str, successor_files: str) -> str:
    advice = f"; read {successor_files} instead" if 0 < len(successor_files) <= 400 else ""
    return f"Retired ({why}{advice}). {description}".rstrip()


def without_retirement(description: str) -> str:
    return _RETIREMENT.sub("", description)


def unreadable(ref: str, cause: str, digest: str = "") -> Memory:
    short = digest[:20]
    return Memory(ref, digest, short, short, short, State.UNKNOWN, problems=(cause,))


def _summary(ref: str, digest: str, document: Document) -> Memory:
    problems: list[str] = []
    for key, differs in document.header.repeated.items():
        if differs and key in _DECISIVE_KEYS:
            raise Unreadable(f"Its header gives `{key}` twice, with different values. Remove one.")
        problems.append(f"Its header gives `{key}` twice; the last one is read.")
    state = _state(document, problems)
    hot = _hot(document, problems)
    body = document.body.strip()
    if not document.text.strip():
        problems.append("It is empty. If it held something, `reviewer log` has the earlier version.")
    if document.text.lstrip()[:1] in "-+;{" and document.has_unread_header:
        problems.append("It starts with a header that cannot be read, so its keys are not used. Mend it by hand.")
    if document.encoding.doubtful:
        problems.append(f"Its encoding is unclear, and it is read as {document.encoding.codec}. Save it as UTF-8.")
    stated = " ".join(without_retirement(document.scalar("description")).split())
    tags = tuple(tag.strip() for item in document.strings("tags") for tag in item.split(",") if tag.strip())
    contradicted_by = _links(document, State.CONTRADICTED)
    superseded_by = _links(document, State.SUPERSEDED)
    since = _date(document, DATE_KEYS, parse_date, problems)
    dated_by: DatedBy = "" if since is None else "header"
    if since is None and (since := date_in(ref.rpartition("/")[2])) is not None:
        dated_by = "name"
    rest = {
        field: written
        for field, written in _unnested(document).items()
        if field not in _READ_APART and (field, written) != ("type", "memory")
    }
    marks = [state if state != State.UNKNOWN else document.get(STATE_KEY), hot, sorted(tags)]
    header = json.dumps([*marks, contradicted_by, superseded_by, _canonical(rest)], sort_keys=True)
    return Memory(
        ref=ref,
        digest=digest,
        content_hash=fingerprint(header, body),
        text_hash=fingerprint(stated, body),
        body_digest=fingerprint(body),
        state=state,
        hot=hot,
        description=stated or document.scalar("title") or _first_line(body),
        name=document.scalar("name"),
        scope=" ".join(f"{name}={value}" for name, value in scopes_of(document).items()),
        parent=_parent(ref, document),
        since=since,
        expires=_date(document, ("expires",), end_of, problems),
        tags=tags,
        contradicted_by=contradicted_by,
        superseded_by=superseded_by,
        problems=tuple(problems),
        dated_by=dated_by,
    )


def _unnested(document: Document) -> dict[str, Value]:
    """Return a header's values, with our own keys moved from under `metadata:` to the top."""
    values = document.header.values
    if isinstance(nested := values.get("metadata"), dict):
        theirs = {key: value for key, value in nested.items() if key not in _OURS}
        values = {key: nested[key] for key in nested.keys() & _OURS} | values | {"metadata": theirs}
    if "observed" in values:  # akm 0.10's name for it
        values = {"observed_at" if key == "observed" else key: value for key, value in values.items()}
    return values


def _state(document: Document, problems: list[str]) -> State:
    written = document.get(STATE_KEY)
    word = _SAME_AS.get(word := str(written).strip().lower(), word)
    state = STATES.get(word or State.ACTIVE, State.UNKNOWN)
    if state == State.UNKNOWN:
        known = ", ".join(name for name in STATES if name != State.UNKNOWN)
        problems.append(f"Its {STATE_KEY} `{written}` is unknown. Set one of: {known}.")
    return state


def _hot(document: Document, problems: list[str]) -> bool:
    mode = str(document.get(CAPTURE_KEY)).strip().lower()
    if _SAME_AS.get(mode, mode) not in ("", "hot", "background"):
        problems.append(f"Its {CAPTURE_KEY} `{mode}` is unknown, so it is not locked. Set hot or background.")
    return mode == "hot"


def _links(document: Document, state: State) -> tuple[str, ...]:
    return tuple(dict.fromkeys(map(ref_of_link, document.strings(LINK_KEYS[state]))))


def _date(
    document: Document, keys: tuple[str, ...], parse: Callable[[str], float], problems: list[str]
) -> float | None:
    for key in keys:
        if text := document.scalar(key):
            try:
                return parse(text)
            except ValueError as error:
                problems.append(f"Its {key} `{text}` {error}, so it is not used. Write YYYY-MM-DD.")
    return None


def scopes_of(document: Document) -> dict[str, str]:
    nested = document.header.values.get("scope")
    nested = nested if isinstance(nested, dict) else {}
    found = ((name, document.get(f"scope_{name}") or nested.get(name)) for name in SCOPES)
    return {name: str(value) for name, value in found if value}


def _parent(ref: str, document: Document) -> str:
    if ref.endswith(".derived"):
        return ref.removesuffix(".derived")
    return ref_of_link(document.scalar("derivedFrom" if document.scalar("inferred") == "true" else PROMOTED_KEY))


def _first_line(body: str) -> str:
    found = _FIRST_LINE.search(body)
    return found[0].strip() if found else ""


def _canonical(value: Value) -> object:
    """Return a form that is the same for two spellings of one value, which a YAML dumper might swap."""
    if isinstance(value, dict):
        pairs = ((key, _canonical(item)) for key, item in value.items() if key not in _BOOKKEEPING)
        return {key: item for key, item in pairs if item}
    if isinstance(value, list):
        return _canonical(value[0]) if len(value) == 1 else [_canonical(item) for item in value]
    text = " ".join(value.split())
    if _STARTS_AS_DATE.match(text) and len(text) < 36:
        try:
            return parse_date(text)
        except ValueError:
            return text
    lowered = text.lower()
    return _SAME_AS.get(lowered, lowered if lowered in ("true", "false") else text)
