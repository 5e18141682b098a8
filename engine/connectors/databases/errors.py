from engine.errors import HopError, RowError


class StatementFailed(RowError):
    """The database refused a statement, and the connection can go on. An error hop takes the row."""

    # Where many rows were sent at once and the database tells: the position of the one that it refused.
    row: int | None = None


class UnreadableValue(RowError):
    """A result holds a value that its field's type cannot."""


class ConnectionFailed(HopError):
    """There is no connection, or it lost its transaction: no error hop can make up for that."""
