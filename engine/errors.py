"""The errors that are a user's to fix. Their text is shown as it is, without a traceback."""

from collections.abc import Mapping


class HopError(Exception):
    """Base class: a failure whose message names its cause."""


class DefinitionError(HopError):
    """A pipeline, workflow, project or metadata file cannot be read, or makes no sense."""


class UnsupportedError(DefinitionError):
    """The definition asks for something that only Apache Hop itself can do."""


class MissingField(HopError):
    """A transform names a field that its input lacks. As in Hop, that is no error while no row arrives."""


class WrongType(HopError):
    """A transform is given a field of a type that it cannot work with."""


class BadArchive(HopError):
    """A compressed file is damaged, or was not compressed in the way that the options say."""


class RowError(HopError):
    """One row cannot be processed. With an error hop, the row goes down it and the pipeline carries on."""

    def __init__(self, message: str, *, field: str = "", code: str = "", count: int = 1) -> None:
        super().__init__(message)
        self.field = field
        self.code = code
        self.count = count


class BadRows(HopError):
    """Some rows of a batch cannot be processed: `errors` maps their positions to what is wrong."""

    def __init__(self, errors: Mapping[int, RowError]) -> None:
        super().__init__(str(errors[min(errors)]))
        self.errors = errors
        for error in errors.values():
            # A traceback would keep the batch of the attempt that failed in memory.
            error.__traceback__ = error.__context__ = None


class TooLarge(Exception):
    """The results of these rows are more than a batch holds, so try fewer at once. A single row's never are."""

    def __init__(self, rows_that_fit: int | None = None) -> None:
        super().__init__("The rows are too large for one batch")
        self.rows_that_fit = rows_that_fit


def describe(error: BaseException) -> str:
    """One line for a person, also for an error that we did not foresee."""
    if isinstance(error, HopError):
        return str(error)
    if isinstance(error, OSError) and error.strerror and error.filename:
        return f"{error.filename}: {error.strerror}"
    return f"{type(error).__name__}: {error}"
