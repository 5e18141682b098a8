"""The input files. Each value is a function of its row's number, so they are the same on every run."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path

import polars as pl

CUSTOMERS = 80_000
WIDE_COLUMNS = 200

_ROW = pl.col("row")
_ARTICLES = [
    f"{indent}{name} {size}"
    for size in range(36, 86)
    for indent, name in (("", "Boot"), (" ", "sandal"), ("", "Überschuh"), ("", "espadrille été"), ("  ", "CLOG"))
]
_CHANNELS = ["web", "Web ", "STORE", "store", "phone", "internal"]
_REMARKS = [None, None, None, "express", "side gate, by the shed", "fragile; keep dry", "für Frau Größer"]


@dataclass(frozen=True)
class Source:
    name: str
    rows: int
    columns: Callable[[int], dict[str, pl.Expr]]
    # Each is "name:Type:mask".
    fields: Sequence[str]
    separator: str = ","
    encoding: str = "UTF-8"
    decimal: str = "."
    group: str = ""
    scales: bool = True
    rows_at_once: int = 500_000

    def rows_at(self, scale: float) -> int:
        return max(round(self.rows * (scale if self.scales else min(scale, 1))), 1)

    def write(self, folder: Path, scale: float) -> None:
        path = folder / f"{self.name}.csv"
        if path.exists():
            return
        rows = self.rows_at(scale)
        with path.open("wb") as file:
            for start in range(0, rows, self.rows_at_once):
                numbers = pl.select(row=pl.int_range(start, min(start + self.rows_at_once, rows)))
                text = numbers.select(**self.columns(rows)).write_csv(
                    include_header=not start, separator=self.separator
                )
                file.write(text.encode(self.encoding))


def _draw(seed: int, below: int) -> pl.Expr:
    """Evenly spread. Polars' own random numbers and hashes may change between its versions."""
    mixed = _ROW.cast(pl.UInt64) + pl.lit(seed << 40, pl.UInt64)
    for factor in (0x9E3779B97F4A7C15, 0xBF58476D1CE4E5B9, 0x94D049BB133111EB):
        mixed = mixed * pl.lit(factor, pl.UInt64)
        mixed = mixed.xor(mixed // (1 << 31))
    return (mixed % below).cast(pl.Int64)


def _one_of(seed: int, choices: Sequence[str | None]) -> pl.Expr:
    return pl.lit(pl.Series(choices)).gather(_draw(seed, len(choices)))


def _digits(number: pl.Expr, width: int) -> pl.Expr:
    return number.cast(pl.String).str.zfill(width)


def _day(seed: int) -> pl.Expr:
    return pl.lit(date(2019, 1, 1)) + pl.duration(days=_draw(seed, 2200))


def _sales(_rows: int) -> dict[str, pl.Expr]:
    return {
        "sale": _ROW,
        # One in a hundred is no known customer.
        "customer": _draw(1, CUSTOMERS * 101 // 100),
        "day": _day(2),
        "article": _one_of(3, _ARTICLES),
        "units": _draw(4, 24) + 1,
        "price": pl.format("{}.{}", _draw(5, 400) + 1, _digits(_draw(6, 100), 2)),
        "channel": _one_of(7, _CHANNELS),
        "remark": _one_of(8, _REMARKS),
    }


def _corrections(rows: int) -> dict[str, pl.Expr]:
    """Half of them are among the stored sales, which are twice as many."""
    return _sales(rows) | {"sale": _ROW + rows * 3 // 2}


def _flawed(rows: int) -> dict[str, pl.Expr]:
    sales = _sales(rows)
    return sales | {"price": pl.when(_draw(9, 100) == 0).then(pl.lit("n/a")).otherwise(sales["price"])}


def _continental(rows: int) -> dict[str, pl.Expr]:
    price = pl.format("{}.{},{}", _draw(5, 900) + 1, _digits(_draw(9, 1000), 3), _digits(_draw(6, 100), 2))
    return _sales(rows) | {"day": _day(2).dt.strftime("%d.%m.%Y"), "price": price}


def _customers(_rows: int) -> dict[str, pl.Expr]:
    return {"customer": _ROW, "name": pl.format("Client {}", _ROW), "region": pl.format("region {}", _draw(1, 40))}


def _moves(rows: int) -> dict[str, pl.Expr]:
    """Each customer comes twice, and one in ten has moved by the second time."""
    customer = _ROW % max(rows // 2, 1)
    moved = (customer != _ROW) & (_draw(1, 10) == 0)
    return {
        "customer": customer,
        "region": pl.format("region {}", (customer + moved) % 40),
        "day": pl.when(customer == _ROW).then(date(2023, 1, 1)).otherwise(date(2024, 1, 1)),
    }


def _wide(_rows: int) -> dict[str, pl.Expr]:
    kinds = (
        lambda n: _draw(n, 100_000),
        lambda n: _one_of(n, _CHANNELS),
        lambda n: _draw(n, 400_000) / 4,
        _day,
    )
    return {f"c{n}": kinds[n % len(kinds)](n) for n in range(WIDE_COLUMNS)}


def _documents(_rows: int) -> dict[str, pl.Expr]:
    """Each body has 100 KB."""
    return {"id": _ROW, "body": pl.format("part {}.", _digits(_draw(1, 10_000), 4)).repeat_by(10_000).list.join("")}


def _bad_cells(_rows: int) -> dict[str, pl.Expr]:
    """In every 5,000 rows, each column has one bad cell."""
    return {
        f"c{n}": pl.when(n * 25 == _ROW % 5000).then(pl.lit("n/a")).otherwise(_draw(n, 100_000).cast(pl.String))
        for n in range(WIDE_COLUMNS)
    }


def _half_bad(_rows: int) -> dict[str, pl.Expr]:
    """No two bad cells are alike."""
    return {"a": pl.format("{}{}", _one_of(1, ["", "x"]), _ROW), "b": _ROW}


def sale_fields(*, day: str = "Date:yyyy-MM-dd", price: str = "Number:0.00") -> list[str]:
    numbers = ["sale:Integer:0", "customer:Integer:0"]
    return [*numbers, f"day:{day}", "article", "units:Integer:0", f"price:{price}", "channel", "remark"]


_WIDE_TYPES = ("Integer:0", "String", "Number:0.00", "Date:yyyy-MM-dd")

SALES = Source("sales", 2_500_000, _sales, sale_fields())
FEWER_SALES = Source("fewer-sales", 1_000_000, _sales, sale_fields())
SOME_SALES = Source("some-sales", 500_000, _sales, sale_fields())
FEW_SALES = Source("few-sales", 20_000, _sales, sale_fields())
STORED_SALES = Source("stored-sales", 200_000, _sales, sale_fields())
CORRECTIONS = Source("corrections", 100_000, _corrections, sale_fields())
FLAWED_SALES = Source("flawed-sales", 500_000, _flawed, sale_fields(price="String"))
LEDGER = Source("ledger", 500_000, _sales, sale_fields(price="BigNumber:0.00"))
WINDOWS_SALES = Source("windows-sales", 500_000, _sales, sale_fields(), encoding="windows-1252")
CONTINENTAL_SALES = Source(
    "continental-sales",
    500_000,
    _continental,
    sale_fields(day="Date:dd.MM.yyyy", price="Number:#,##0.00"),
    separator=";",
    decimal=",",
    group=".",
)
CUSTOMER_LIST = Source("customers", CUSTOMERS, _customers, ["customer:Integer:0", "name", "region"], scales=False)
MOVES = Source("moves", 20_000, _moves, ["customer:Integer:0", "region", "day:Date:yyyy-MM-dd"])
WIDE = Source("wide", 50_000, _wide, [f"c{n}:{_WIDE_TYPES[n % 4]}" for n in range(WIDE_COLUMNS)])
TASKS = Source("tasks", 1_000, lambda _: {"task": _ROW}, ["task:Integer:0"])
SOME_TASKS = replace(TASKS, name="some-tasks", rows=6_000)
MANY_TASKS = replace(TASKS, name="many-tasks", rows=100_000)
DOCUMENTS = Source("documents", 1_000, _documents, ["id:Integer:0", "body"], rows_at_once=1_000)
DOCUMENT_IDS = Source("document-ids", DOCUMENTS.rows, lambda _: {"id": _ROW}, ["id:Integer:0"])
BAD_CELLS = Source("bad-cells", 5_000, _bad_cells, [f"c{n}" for n in range(WIDE_COLUMNS)])
HALF_BAD = Source("half-bad", 100_000, _half_bad, ["a", "b"])
