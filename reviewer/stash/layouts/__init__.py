"""What each host expects on disk, one module per host, behind `Layout`."""

from reviewer.settings import Settings
from reviewer.stash.folder import Folder
from reviewer.stash.layouts.akm import AkmLayout
from reviewer.stash.layouts.claude_code import ClaudeCodeLayout
from reviewer.stash.layouts.plain import Layout

_LAYOUTS: tuple[type[Layout], ...] = (AkmLayout, ClaudeCodeLayout, Layout)


def layout_for(folder: Folder, settings: Settings) -> Layout:
    if settings.layout == "auto":
        chosen = next(layout for layout in _LAYOUTS if layout.recognises(folder))
    else:
        chosen = next(layout for layout in _LAYOUTS if layout.name == settings.layout)
    return chosen(folder, settings)
