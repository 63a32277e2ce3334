"""Figures on the stash, and on how well each judge has served."""

import json
from collections import Counter, defaultdict
from dataclasses import dataclass
from textwrap import shorten

from reviewer.ledger.marks import TALLY
from reviewer.memory.dates import DAY
from reviewer.memory.model import Memory
from reviewer.memory.states import State
from reviewer.scan.report import last_scan
from reviewer.stash.stash import Stash

_AGES = (("under a week", 7), ("under a month", 30), ("under 6 months", 182), ("under a year", 365))
_BAR = 24
_MOST_CUT_OFF, _WIDEST = 5, 100  # lines of an index, and characters of each


@dataclass(frozen=True)
class Health:
    """Counts of a stash's memories, locks and decisions, and how full its indexes are."""

    memories: int
    by_state: dict[str, int]
    by_age: dict[str, int]  # of the current memories
    hot: int
    hot_share: float
    sealed: int
    judged_no_action: int  # in the last scan
    failed: int
    decisions: dict[str, dict[str, int]]  # by judge
    index: list[str]
    cut_off: list[str]

    def lines(self) -> list[str]:
        """Return the report as lines of text, which the app and the CLI both show."""
        lines = ["By state", *_bars(self.by_state), "", "Current memories by age", *_bars(self.by_age), ""]
        lines.append(f"Locked: {self.hot:,} of {self.memories:,} ({self.hot_share:.0%}); {self.sealed:,} by you")
        lines.append(f"Last scan: {self.judged_no_action:,} locked pairs skipped, {self.failed:,} failed calls")
        for judge, counts in self.decisions.items():
            accepted, total = counts.get("accepted", 0), sum(counts.values())
            lines.append(f"Proposals by {judge}: you accepted {accepted:,} of {total:,} ({accepted / total:.0%})")
        if self.index:
            lines += ["", "Index budget", *(f"  {line}" for line in self.index)]
        lines += [f"  cut off: {shorten(line, _WIDEST, placeholder='…')}" for line in self.cut_off[:_MOST_CUT_OFF]]
        if len(self.cut_off) > _MOST_CUT_OFF:
            lines.append(f"  and {len(self.cut_off) - _MOST_CUT_OFF:,} more; `reviewer health --json` lists them all.")
        return lines


def health(stash: Stash) -> Health:
    kinds = ("instructions",) if stash.is_instructions_alone else ("note", "main")
    memories, now = [memory for memory in list(stash.memories.values()) if memory.kind in kinds], stash.settings.clock()
    states, ages = (
        Counter(memory.state for memory in memories),
        Counter(_age(memory, now) for memory in memories if memory.current),
    )
    decisions: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for judge, decision in map(json.loads, stash.ledger.marks(TALLY).values()):
        decisions[judge][decision] += 1
    scan, hot, budgets = last_scan(stash.ledger), sum(memory.hot for memory in memories), stash.host.budgets()
    return Health(
        len(memories),
        {state.value: states[state] for state in State if state != State.UNKNOWN or states[state]},
        {name: ages[name] for name in (*dict(_AGES), "older", "undated")},
        hot,
        round(hot / len(memories), 3) if memories else 0,
        sum(memory.seal == "intact" for memory in memories),
        scan.judged_no_action if scan else 0,
        scan.failed if scan else 0,
        {judge: dict(counts) for judge, counts in sorted(decisions.items())},
        list(map(str, budgets)),
        [line for budget in budgets for line in budget.cut_off],
    )


def _age(memory: Memory, now: float) -> str:
    if memory.since is None or memory.dated_by == "baseline":
        return "undated"
    return next((name for name, days in _AGES if now - memory.since < days * DAY), "older")


def _bars(counts: dict[str, int]) -> list[str]:
    most = max(1, *counts.values())
    return [f"  {name:<15}{count:>7,} {'█' * -(-count * _BAR // most)}".rstrip() for name, count in counts.items()]
