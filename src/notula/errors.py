"""The errors that Notula expects, each with a message fit for its user."""

from os import PathLike


class NotulaError(Exception):
    """The root of all errors that are not bugs."""


class InputError(NotulaError):
    """A file cannot be used."""

    def __init__(self, source: str | PathLike[str], cause: str) -> None:
        super().__init__(source, cause)
        self.source, self.cause = source, cause

    def __str__(self) -> str:
        return f"{self.source}: {self.cause}"


class DamagedPageError(InputError):
    """One page cannot be decoded. The other pages of the input may still be read."""


class NoMusicError(InputError):
    """A file is sound, and shows no music."""


class CorrectionError(NotulaError):
    """A correction cannot be made as it was asked for."""


class NothingToStepError(CorrectionError):
    """There is no correction to undo, or none to redo."""


class UsageError(NotulaError, ValueError):
    """A request makes no sense, whatever the files hold."""


def describe(error: Exception) -> str:
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror.lower()}" if error.filename else error.strerror.lower()
    return str(error)
