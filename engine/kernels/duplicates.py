"""What the two transforms that drop duplicate rows have in common."""

from collections.abc import Callable

import polars as pl

from engine.definitions.options import FIELD, options, tag
from engine.errors import RowError
from engine.values.field import Field, Layout


@options
class ComparedField:
    name: str = tag(default="", offers=FIELD)
    case_insensitive: bool = tag(default=False, label="Ignore case")


@options
class DuplicateOptions:
    # With none, whole rows are compared.
    fields: list[ComparedField] = tag("fields/field", factory=list, label="Fields to compare on")
    reject_duplicate_row: bool = tag(default=False, label="Redirect duplicate row")
    error_description: str = ""

    def compared(self, layout: Layout) -> list[Field]:
        return [layout[each.name] for each in self.fields] or list(layout)

    def errors(self, duplicates: pl.Series, code: str, resolve: Callable[[str], str]) -> dict[int, RowError]:
        error = RowError(resolve(self.error_description), field=",".join(each.name for each in self.fields), code=code)
        return dict.fromkeys(duplicates.arg_true().to_list(), error)
