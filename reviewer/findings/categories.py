"""Every kind of finding: how it is listed and ranked, what `check` calls it, and which remedy mends it."""

from functools import partial
from typing import Literal, NamedTuple

Relation = Literal["duplicate", "overlap", "conflict", "none"]


class Category(NamedTuple):
    name: str  # stored with each finding, so it never changes
    remedy: str  # a class in `remedies/`, which is imported when it is first needed
    heading: str = "Upkeep"  # its group in the queue
    relation: Relation = "none"  # between the sides of its anchors
    harm: int = 0  # the queue lists the highest first
    check: str = ""  # its name in `check`
    warning: bool = False  # it fails `check` only under `--strict`
    favoured: int | None = None  # the side that holds, where the texts themselves say so
    corrects: bool = False  # accepting it says that the old text was wrong, so that text must not come back
    first: bool = False  # the queue lists it before all else, even as a guess
    marks: bool = False  # its edit may only mark a claim as out of date


_conflict = partial(Category, relation="conflict", harm=4, corrects=True)
_overtaken = partial(_conflict, favoured=1, marks=True)
_citation = partial(Category, harm=3, check="stale_citation", warning=True)

# Claims or notes that stand against each other.
CONFLICT = _conflict("conflict", "conflict.Conflict", "Conflicts")
CONTRADICTION = _conflict("contradiction", "conflict.Contradiction", "Conflicts")
OVERTAKEN = _overtaken("overtaken", "conflict.Conflict", "Overtaken by a later claim")
INDEX_DISAGREES = _overtaken("index-disagrees", "conflict.IndexLine", "The index disagrees", check="index_disagrees")
DUPLICATE = Category("duplicate", "duplicates.Retire", "Said twice", "duplicate", 2)
REPEATED_CLAIM = Category("repeated-claim", "duplicates.Repeat", "Said twice", "duplicate", 2)
OVERLAP = Category("overlap", "duplicates.Merge", "Notes that overlap", "overlap", 1)

# What the project shows to be out of date.
MOVED_PATH = _citation("moved-path", "citations.MovePath", "Moved in the project")
RENAMED = _citation("renamed", "citations.Repoint", "Moved in the project")
GONE = _citation("gone", "citations.Gone", "Gone from the project", marks=True)
CHANGED = _citation("changed", "citations.Swap", "Changed in the project")
MOSTLY_GONE = Category("mostly-gone", "states.Outdated", "Notes on what is gone")
# No check raises this any more, but an earlier release may have stored one.
SETTLED = Category("settled", "conflict.Settled", "Done since", corrects=True, marks=True)

# What a reader found, and what follows from a correction.
_wrong = partial(Category, harm=5, check="wrong_claim", corrects=True)
WRONG_LOCKED = _wrong("wrong-locked", "corrections.LockedCorrections", "Locked, and found wrong", first=True)
WRONG = _wrong("wrong", "corrections.Corrections", "Found wrong by a reader")
SPENT = Category("spent", "corrections.Spent", "Spent notes", harm=3, check="spent_note", warning=True)
SAME_FACT = Category("same-fact", "corrections.SameFact", "Corrected elsewhere", harm=6, corrects=True)

# What the person took back, and an agent has written again.
RETURNED = Category("returned", "returned.Returned", "Corrected before", harm=5, check="returned_claim")
OLD_VALUE = Category("old-value", "returned.Returned", "Corrected before", harm=5, check="old_value")

# What one note shows by itself.
SECRET = Category("secret", "hazards.Secret", "Secrets", harm=6, check="secret")
HIDDEN_INSTRUCTION = Category(
    "hidden-instruction", "hazards.HiddenInstruction", "Hidden instructions", harm=6, check="hidden_instruction"
)
MERGE_MARKERS = Category("merge-markers", "hazards.MergeMarkers", "Unfinished merges", harm=5, check="merge_markers")
SYNC_COPY = Category("sync-copy", "sync_copies.MergeCopy", "Conflict copies of a sync tool", harm=5, check="sync_copy")
DEAD_LINK = Category("dead-link", "links.Relink", "Dead links", check="dead_link", warning=True)
RELATIVE_DATE = Category("relative-date", "dates.Redate", "Dates that drift", check="relative_date", warning=True)

# A whole note that should have another state.
CALLED_OUTDATED = Category("called-outdated", "states.Outdated", "Called outdated")
EXPIRED = Category("expired", "states.ArchiveExpired")
UNWANTED = Category("unwanted", "states.Archive")
REVIVABLE = Category("revivable", "states.Revive")

# What never reaches an agent.
_undelivered = partial(Category, heading="Never reaches the agent", harm=4, warning=True)
DEAD_IMPORT = _undelivered("dead-import", "undelivered.MendImport", check="dead_import")
IGNORED_RULE = _undelivered("ignored-rule", "undelivered.RenameRule", check="ignored_rule")
CUT_OFF = _undelivered("cut-off", "undelivered.MoveCutText", check="over_budget")
STRAY_STORE = _undelivered("stray-store", "stray_stores.AdoptNotes", check="stray_store")
MIRRORS = _undelivered("mirrors", "mirrors.Align", check="mirrors_differ")

# What makes the memory smaller.
_slimming = partial(Category, heading="Can be made smaller", warning=True)
INDEX_TOO_LONG = Category("index-too-long", "slimming.FitIndex", "Indexes over their limit", harm=5)
LONG_INDEX_LINES = _slimming("long-index-lines", "slimming.ShortenLines", check="long_index_lines")
PROMOTED_CHAT = _slimming("promoted-chat", "slimming.CutChat", check="promoted_chat")

# What a person asked for, or a host proposes.
PROMOTION = Category("promotion", "notes.Promote")
REWRITE = Category("rewrite", "notes.Rewrite")
FORGOTTEN_CLAIMS = Category("forgotten-claims", "notes.Forget")
CONDENSED = Category("condensed", "condense.Condense")
HOSTED = Category("hosted", "hosted.Hosted")

BY_NAME = {value.name: value for value in list(globals().values()) if isinstance(value, Category)}
