"""What the two transforms that drop duplicate rows have in common."""

from collections.abc import Callable

import polars as pl

from engine.definitions.options import options, tag
from engine.errors import RowError


@options
class ComparedField:
    name: str = ""
    case_insensitive: bool = False


@options
class DuplicateOptions:
    # With none, whole rows are compared.
    fields: list[ComparedField] = tag("fields/field", factory=list)
    reject_duplicate_row: bool = False
    error_description: str = ""

    def errors(self, duplicates: pl.Series, code: str, resolve: Callable[[str], str]) -> dict[int, RowError]:
        error = RowError(resolve(self.error_description), field=",".join(each.name for each in self.fields), code=code)
        return dict.fromkeys(duplicates.arg_true().to_list(), error)
