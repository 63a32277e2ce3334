"""Belief states, in the order in which they are listed."""

from enum import StrEnum


class State(StrEnum):
    UNKNOWN = "unknown"  # never written: the file's state could not be read
    ASSERTED = "asserted"
    ACTIVE = "active"
    DEPRECATED = "deprecated"
    SUPERSEDED = "superseded"
    CONTRADICTED = "contradicted"
    ARCHIVED = "archived"


STATES = {state.value: state for state in State}
CURRENT = frozenset({State.ASSERTED, State.ACTIVE})
RETIRED = frozenset({State.DEPRECATED, State.SUPERSEDED, State.CONTRADICTED, State.ARCHIVED})

STATE_KEY = "beliefState"
CAPTURE_KEY = "captureMode"
LINK_KEYS = {State.SUPERSEDED: "supersededBy", State.CONTRADICTED: "contradictedBy"}
VERBS = {
    State.CONTRADICTED: "contradict",
    State.SUPERSEDED: "supersede",
    State.DEPRECATED: "deprecate",
    State.ARCHIVED: "archive",
}
