"""The files, tables and URLs that steps read and write, and their columns."""

from typing import Literal, NamedTuple

# In place of a column's name: any or all of those that its dataset has.
ANY_COLUMN = "*"


class Dataset(NamedTuple):
    kind: Literal["file", "table", "url"]
    # A file's path, from the project's home if it lies there, and with any wildcard. A table's, with any schema.
    name: str
    # Of a table.
    connection: str = ""

    def __str__(self) -> str:
        return f"{self.connection}:{self.name}" if self.connection else self.name


class Column(NamedTuple):
    dataset: Dataset
    name: str
