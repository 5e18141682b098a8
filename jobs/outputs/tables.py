"""A program that prints the first rows of the workbook or the Parquet file on its input. It has no Django."""

import io
import json
import resource
import sys
from collections.abc import Iterable
from itertools import islice
from typing import Any

from jobs import limits

_MEMORY_BYTES = 2**30
# One more than is shown, which tells that there are more.
_ROWS, _COLUMNS, _CHARACTERS = limits.PREVIEW_ROWS + 1, limits.PREVIEW_COLUMNS + 1, limits.SNIFFED_CHARACTERS + 1


def main(suffix: str) -> None:
    resource.setrlimit(resource.RLIMIT_DATA, (_MEMORY_BYTES, _MEMORY_BYTES))
    content = io.BytesIO(sys.stdin.buffer.read())
    rows, note = _of_parquet(content) if suffix == ".parquet" else _of_workbook(content)
    shown = [[_text(value)[:_CHARACTERS] for value in row[:_COLUMNS]] for row in islice(rows, _ROWS)]
    print(json.dumps({"rows": shown, "note": note if shown else "Its first sheet is empty"}))


def _of_parquet(content: io.BytesIO) -> tuple[Iterable[Any], str]:
    import pyarrow.parquet

    file = pyarrow.parquet.ParquetFile(content)
    rows: list[Any] = [file.schema_arrow.names]
    for batch in file.iter_batches(_ROWS, use_threads=False):
        # As Arrow writes them, since Python has no nanoseconds.
        columns = [each.cast("string") if pyarrow.types.is_temporal(each.type) else each for each in batch.columns]
        rows += zip(*(column.to_pylist() for column in columns), strict=True)
        if len(rows) >= _ROWS:
            break
    return rows, ""


def _of_workbook(content: io.BytesIO) -> tuple[Iterable[Any], str]:
    from python_calamine import CalamineWorkbook

    workbook = CalamineWorkbook.from_filelike(content)
    names = workbook.sheet_names
    rows = workbook.get_sheet_by_index(0).to_python(nrows=_ROWS)
    return rows, f"This is '{names[0]}', the first of {len(names)} sheets" if len(names) > 1 else ""


def _text(value: object) -> str:
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    return "" if value is None else str(value)
