"""The first screen when no folder is named and no akm stash is found."""

from pathlib import Path

from textual.app import ComposeResult
from textual.widgets import OptionList, Static

from reviewer.resources import SAMPLE_STASH, STYLES
from reviewer.review import Candidate
from reviewer.ui.terminal_app import TerminalApp
from reviewer.ui.text import MUTED, line


class Chooser(TerminalApp[Path]):
    TITLE = "reviewer"
    CSS_PATH = STYLES / "chooser.tcss"
    ENABLE_COMMAND_PALETTE = False
    BINDINGS = [("q,escape,ctrl+c", "quit"), ("j", "move(1)"), ("k", "move(-1)")]

    def __init__(self, candidates: list[Candidate]) -> None:
        super().__init__()
        self._candidates = candidates

    def compose(self) -> ComposeResult:
        yield Static(line("Which memory do you want to review?"), id="question")
        rows = [line(each.label, (f"  {each.path}", MUTED)) for each in self._candidates]
        yield OptionList(*rows, line("The demo", ("  a throwaway copy of a sample stash", MUTED)))
        yield Static(line(("j k move   enter opens   q quits   Any other folder: reviewer DIR", MUTED)))

    def action_move(self, step: int) -> None:
        options = self.query_one(OptionList)
        options.highlighted = ((options.highlighted or 0) + step) % options.option_count

    def on_option_list_option_selected(self, chosen: OptionList.OptionSelected) -> None:
        self.exit([*(each.path for each in self._candidates), SAMPLE_STASH][chosen.option_index])
