"""Follow one agent's rules through a project, to the instruction files that it reads."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from reviewer.hosts.agents import Agent, Rules, Surroundings
from reviewer.hosts.budget import Budget, Delivery, estimate_tokens, with_cut
from reviewer.loads.imports import imports_in
from reviewer.loads.load import ORDER, Load, read_file
from reviewer.markdown.encoding import as_text

_RULE_ENDING = re.compile(r"(?:\.instructions?)?\.(?:md|mdc|markdown)$", re.I)
_NO_RULES = ("readme", "index", "rule")  # a page about the folder, or the newer `name/RULE.md` of Cursor


def instruction_loads(agent: Agent, around: Surroundings, subfolders: Iterable[str], with_home: bool) -> list[Load]:
    """Return the instruction files of one agent, in the order in which it reads them.

    Without `with_home`, nothing outside the project is looked at.
    """
    walk = _Walk(agent, around, with_home)
    walk.at_start()
    for folder in sorted(subfolders):
        walk.in_subfolder(folder)
    return list(walk.found.values())


def name_as_rule(name: str, rules: Rules) -> str:
    """Return the name that a file in a rules folder needs. It is empty if it has that, or is no rule."""
    stem = _RULE_ENDING.sub("", name)
    is_misnamed = stem != name and not name.endswith(rules.ending) and stem.lower() not in _NO_RULES
    return stem + rules.ending if is_misnamed else ""


class _Walk:
    """Collects the instruction files of one agent, in the order in which it reads them."""

    def __init__(self, agent: Agent, around: Surroundings, with_home: bool) -> None:
        self.found: dict[str, Load] = {}  # by real path, since a file is sent once however it is reached
        self._agent, self._around, self._project, self._with_home = agent, around, around.project, with_home
        self._excluded = agent.excluded(around) if agent.excluded else []
        self._max_bytes = agent.max_bytes(around) if agent.max_bytes else None
        self._bytes_in: dict[Path, int] = {}  # by folder: what its file takes of that limit
        self._overriding: Path | None = None  # the file that turns the fallback off everywhere

    def at_start(self) -> None:
        agent, project = self._agent, self._project
        if self._with_home and (home := agent.home_folder(self._around)):
            for file in _existing(home, agent.files[:1]) or _existing(home, agent.fallback[: not agent.reads_above]):
                self._add(file, Delivery("start", "These are your instructions for every project."), is_personal=True)
            if agent.rules:
                self._add_rules(home / "rules", agent.rules, is_personal=True)
        above = list(reversed(project.parents)) if agent.reads_above and self._with_home else []
        if agent.fallback_is_for_all:
            own = (file for folder in (project, *above) for file in _existing(folder, agent.files))
            self._overriding = next((file for file in own if os.path.realpath(file) not in self.found), None)
        for folder in above:
            self._add_folder(folder, Delivery("start", "It lies in a folder above the project."))
        at_the_top = Delivery("start", "It lies at the project's top.")
        for file in _existing(project, agent.top_files):
            self._add(file, at_the_top)
        self._add_folder(project, at_the_top)

    def in_subfolder(self, folder: str) -> None:
        self._add_folder(self._project / folder, Delivery("on demand", f"It is for work in {folder}/."))

    def _add_folder(self, folder: Path, delivery: Delivery) -> None:
        """Record a folder's instruction files and rules. Its fallback files count only if no other overrides them."""
        own = _existing(folder, self._agent.files)
        overriding = self._overriding or (own[0] if own else None)
        if self._agent.fallback_is_for_all and delivery.when == "start":
            overriding = self._overriding
        for file in own:
            self._add(file, delivery)
        for file in _existing(folder, self._agent.fallback):
            if overriding is None:
                self._add(file, delivery)
            elif folder.is_relative_to(self._project):
                self._add(file, Delivery("never", f"{self._agent.name} reads {self._named(overriding)} instead."))
        if rules := self._agent.rules:
            self._add_rules(folder / rules.folder, rules, delivery)

    def _add_rules(self, folder: Path, rules: Rules, within: Delivery | None = None, is_personal: bool = False) -> None:
        for file in _files_below(folder):
            if file.name.endswith(rules.ending):
                delivery = rules.delivery(as_text(read_file(file)))
                if within and within.when != "start":
                    self._add(file, within)
                else:  # Claude Code follows a rule's imports at the start, even if the rule itself has to wait
                    self._add(file, delivery, is_personal, imports_at_start=True)
            elif name := name_as_rule(file.name, rules):
                why = f"In {rules.folder}, {self._agent.name} loads only files that end in {rules.ending}."
                self._add(file, Delivery("never", why), rename_to=name)

    def _add(
        self,
        file: Path,
        delivery: Delivery,
        is_personal: bool = False,
        imports_at_start: bool = False,
        hops: int = 0,
        rename_to: str = "",
    ) -> None:
        """Record a file, unless it is loaded as early by another way, and follow its imports."""
        real, agent = os.path.realpath(file), self._agent
        if glob := self._excluding(file):
            delivery = Delivery("never", f"`claudeMdExcludes` has {glob}.")
        known = self.found.get(real)
        if (known and ORDER.index(known.when) <= ORDER.index(delivery.when)) or (data := read_file(file)) is None:
            return
        text = as_text(data)
        is_limited = delivery.when != "never" and not is_personal
        budget = self._budget(file, data) if is_limited else None
        tokens = budget.tokens if budget and budget.tokens is not None else estimate_tokens(agent.given(text))
        self.found[real] = Load(agent.name, file, *delivery, len(data), tokens, budget, rename_to=rename_to)
        if agent.import_hops and delivery.when != "never":
            when = "start" if imports_at_start else delivery.when
            self._follow_imports(file, text, Delivery(when, f"{self._named(file)} imports it."), is_personal, hops + 1)

    def _follow_imports(self, file: Path, text: str, delivery: Delivery, is_personal: bool, hops: int) -> None:
        agent = self._agent
        for imported in imports_in(text):
            target, why_not = imported.file(file, self._around.home), ""
            is_outside = not Path(os.path.realpath(target)).is_relative_to(self._project)
            if is_outside and not self._with_home:
                continue
            if hops > agent.import_hops:
                why_not = f"{agent.name} follows imports only {agent.import_hops} deep."
            elif not imported.is_text:
                why_not = f"{agent.name} does not import a file with this ending."
            elif is_outside and agent.asks_before_importing and not is_personal:
                why_not = "It lies outside the project, so it is loaded only if you have approved that."
            given = Delivery("never", f"{delivery.why} {why_not}") if why_not else delivery
            self._add(target, given, is_personal, hops=hops)

    def _budget(self, file: Path, data: bytes) -> Budget | None:
        """Measure a file against a limit that it shares with the files of the folders above it."""
        if (limit := self._max_bytes) is None:
            return None
        above = sum(self._bytes_in.get(folder, 0) for folder in file.parent.parents)
        self._bytes_in[file.parent], used = len(data), above + len(data)
        summary = f"{used:,} of {limit:,} bytes{', with the files above it' * bool(above)}"
        budget = Budget(self._named(file), summary, used > limit, share=used / max(limit, 1))
        text, given = (part.decode(errors="ignore") for part in (data, data[: max(limit - above, 0)]))
        return with_cut(budget, text, len(given), len(text)) if budget.is_over else budget

    def _excluding(self, file: Path) -> str:
        """Return the glob by which the agent's settings leave this file out, if any."""
        for glob in self._excluded:
            from pathspec import GitIgnoreSpec

            with suppress(ValueError):
                if glob.startswith(("/", "**")) and GitIgnoreSpec.from_lines([glob]).match_file(file):
                    return glob
        return ""

    def _named(self, file: Path) -> str:
        return file.relative_to(self._project).as_posix() if file.is_relative_to(self._project) else str(file)


def _existing(folder: Path, names: Iterable[str]) -> list[Path]:
    return [folder / name for name in names if os.path.isfile(folder / name)]


def _files_below(top: Path) -> Iterator[Path]:
    """Yield every file below a folder, through symlinks. No folder is entered twice."""
    entered = set()
    for folder, below, names in os.walk(top, followlinks=True):
        if (real := os.path.realpath(folder)) in entered:
            below.clear()
            continue
        entered.add(real)
        below.sort()
        yield from (Path(folder, name) for name in sorted(names))
