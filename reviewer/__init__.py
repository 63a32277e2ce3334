"""Review an AI agent's memory: the machine proposes, the person decides, and nothing is ever lost."""

TYPE_CHECKING = False  # `reviewer hook` has no time to import `typing` for this
if TYPE_CHECKING:
    from reviewer.errors import ReviewerError
    from reviewer.review import Review
    from reviewer.settings import Settings

__all__ = ["Review", "ReviewerError", "Settings"]
__version__ = "0.1.0"

_HOMES = {"Review": "review", "ReviewerError": "errors", "Settings": "settings"}


def __getattr__(name: str) -> object:
    """Import a public name on first use, so that `reviewer --help` does not load the core."""
    from importlib import import_module

    if name not in _HOMES:
        raise AttributeError(f"module 'reviewer' has no attribute {name!r}")
    return getattr(import_module(f"reviewer.{_HOMES[name]}"), name)
