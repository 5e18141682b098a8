"""What the Excel writer needs of a workbook, whatever its format. Rows and columns count from 0."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import IO, Any, ClassVar

import polars as pl

from engine.errors import HopError
from engine.formats.spreadsheets.references import Reference


@dataclass(frozen=True)
class NoResult:
    """Stands for the result of a formula that cannot be computed."""

    cause: str


@dataclass(frozen=True)
class Column:
    """Cells below each other. Each takes its text if it has one, else its value; with neither it keeps its content."""

    texts: pl.Series
    # Numbers, booleans, or dates as wall time.
    values: pl.Series
    are_formulas: bool = False
    number_format: str = ""
    style_cell: Reference | None = None
    links: pl.Series | None = None
    comments: pl.Series | None = None
    authors: pl.Series | None = None

    def __len__(self) -> int:
        return len(self.texts)

    def serials(self, *, from_1904: bool = False) -> pl.Series:
        """The values, with dates as Excel's count of days."""
        if self.values.dtype != pl.Datetime:
            return self.values
        days = self.values.dt.epoch("ms").cast(pl.Float64) / 86_400_000 + 25_569
        # Excel counts a 29 February 1900.
        return days - 1462 if from_1904 else days - (days < 61).cast(pl.Float64)


class Sheet(ABC):
    @property
    @abstractmethod
    def row_count(self) -> int: ...

    @abstractmethod
    def insert_rows(self, first: int, count: int) -> None: ...

    def write(self, top: int, left: int, portions: Iterable[Sequence[Column]], *, keep_styles: bool) -> None:
        """Each call writes below the one before, and so does each portion.

        As in Hop, a column takes the style of its first cell throughout. With `keep_styles`, old cells keep theirs.
        """
        styles: list[Any] = []
        for columns in portions:
            styles = styles or [self._style(column, top, left + n, keep_styles) for n, column in enumerate(columns)]
            self._write(top, left, columns, styles, keep_styles)
            top += len(columns[0])

    @abstractmethod
    def _style(self, column: Column, top: int, position: int, keep_styles: bool) -> Any: ...

    @abstractmethod
    def _write(self, top: int, left: int, columns: Sequence[Column], styles: list[Any], keep_styles: bool) -> None: ...

    @abstractmethod
    def set_width(self, column: int, characters: float) -> None: ...

    @abstractmethod
    def protect(self, password: str) -> None: ...


class Workbook(ABC):
    """Made from a file's content, or without any as a workbook that has no sheet yet."""

    most_rows: ClassVar[int] = 1_048_576
    most_columns: ClassVar[int] = 16_384
    # No cell holds an earlier date. This is the day of a time without a date.
    first_day: ClassVar[datetime] = datetime(1899, 12, 31)
    # A pattern of the characters that no cell holds, if there are any.
    lacks: ClassVar[str] = ""

    @abstractmethod
    def __init__(self, content: bytes | None) -> None: ...

    @property
    @abstractmethod
    def names(self) -> list[str]: ...

    @abstractmethod
    def sheet(self, name: str) -> Sheet: ...

    @abstractmethod
    def create_sheet(self, name: str, template: str | None) -> None:
        """An empty sheet or a copy of the template. It takes the place of one of that name, or else comes last."""

    @abstractmethod
    def hide(self, name: str) -> None: ...

    @abstractmethod
    def activate(self, name: str) -> None: ...

    @abstractmethod
    def set_extension(self, extension: str) -> None:
        """Where the content has to say whether it is a template, or may have macros. Raises HopError."""

    @abstractmethod
    def save(self, stream: IO[bytes]) -> None:
        """Removes the results of formulas that new rows may have outdated."""

    def save_recalculated(self, stream: IO[bytes]) -> None:
        """With the result of every formula, where the format has a way to it. Raises HopError."""
        self.save(stream)

    @classmethod
    def check_size(cls, rows: int, columns: int) -> None:
        if rows > cls.most_rows or columns > cls.most_columns:
            raise HopError(
                f"A sheet of this format holds {cls.most_rows:,} rows and {cls.most_columns:,} columns, and this one "
                f"would reach row {rows:,} and column {columns:,}. Split the file"
            )

    def find(self, name: str) -> str | None:
        """A sheet's name as the workbook spells it."""
        return next((each for each in self.names if each.lower() == name.lower()), None)


def password_hash(password: str) -> int:
    """The 16 bits that Excel keeps of the password of a protected sheet."""
    digest = 0
    for code in reversed([len(password), *password.encode("cp1252", "replace")]):
        digest = ((digest >> 14 & 1) | (digest << 1 & 0x7FFF)) ^ code
    return digest ^ 0xCE4B
