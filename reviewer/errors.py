"""Expected failures. Each message names the file, the cause and what to do."""


class ReviewerError(Exception):
    """The base of every error that a front end shows as a message."""


class Refused(ReviewerError):
    """An action would break a rule. Nothing was written."""


class Stale(Refused):
    """A file is no longer what the person saw. Nothing was written."""


class NeedsConfirmation(Refused):
    """The action is allowed once the person confirms it, with `force=True`."""


class Unreadable(ReviewerError):
    """A file's text or header cannot be read without guessing."""


class ModelError(ReviewerError):
    """One call to a model gave no usable answer."""


class UselessAnswer(ModelError):
    """The server worked, and the model said nothing that can be used."""


class ModelUnavailable(ModelError):
    """The server or the model is missing, so further calls would fail too."""


class ModelMissing(ModelUnavailable):
    """The server runs, and could pull the model that it lacks."""

    def __init__(self, message: str, model: str) -> None:
        super().__init__(message)
        self.model = model


class OutOfTime(ReviewerError):
    """A scan's budget is spent. What is left waits for the next."""


class BadSetting(ReviewerError):
    """A flag or the config file holds a value that cannot be used."""


def cause_of(error: BaseException) -> str:
    """Return the system's words for a failure, without its error number."""
    return str(getattr(error, "strerror", None) or error or type(error).__name__)
