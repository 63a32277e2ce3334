"""A header's values, and where each key stands."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

Value = str | list["Value"] | dict[str, "Value"]
Form = Literal["YAML", "TOML", "JSON"]


class Entry(NamedTuple):
    """Where one key and its value stand, as offsets into the header's text."""

    start: int
    key_end: int
    value_start: int
    end: int
    anchored: bool


@dataclass
class Header:
    values: dict[str, Value] = field(default_factory=dict)
    entries: dict[str, Entry] = field(default_factory=dict)
    repeated: dict[str, bool] = field(default_factory=dict)  # key: whether its values differ
    form: Form = "YAML"
    braced: bool = False
    lenient: bool = False  # some text was read as meant, not as YAML would
