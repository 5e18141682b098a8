"""The pipelines that are timed. Whatever one writes, to a file or a table, must be the same in Hop."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from benchmarks import data
from benchmarks.data import Source, sale_fields
from benchmarks.transforms import calculate, drop, fields, in_database, read, script, sort, tidy, total, write
from tests.engine.support import pipeline, transform


@dataclass(frozen=True)
class Table:
    """Made anew before each run."""

    name: str
    columns: str
    filled_from: Source | None = None
    index: str = ""


@dataclass(frozen=True)
class Workload:
    name: str
    description: str
    definition: str
    # The first is the one whose rows are counted.
    sources: Sequence[Source] = ()
    table: Table | None = None
    children: Mapping[str, str] = field(default_factory=dict)


_SALE_COLUMNS = """sale bigint PRIMARY KEY, customer bigint, day timestamp, article text, units bigint,
    price float8, channel text, remark text"""
_AMOUNT = "amount:Number:MULTIPLY:price:units"
_RULE = """
var amount = units * price;
var size = amount < 150 ? "petty" : amount < 2000 ? "usual" : "bulk";
var label = lower(trim(article)).substring(0, 4) + "/" + (sale % 89);
"""


def _cleaning(source: Source, *, lazy: bool = False, day: str = "dd/MM/yyyy", amount: str = "0.00") -> str:
    written = ("sale:Integer:0", f"day:Date:{day}", "month:Integer:0", "article", f"amount:Number:{amount}")
    return pipeline(
        read(source, lazy=lazy),
        tidy(article="upper", channel="lower"),
        calculate(_AMOUNT, "month:Integer:MONTH_OF_DATE:day"),
        drop("channel", "internal"),
        write(*written, "channel", "remark", encoding=source.encoding, decimal=source.decimal, group=source.group),
    )


def _trivial() -> str:
    one_row = transform("One row", "RowGenerator", limit=1, fields={"field": {"name": "word", "type": "String"}})
    return pipeline(one_row, write("word"))


def _aggregate() -> str:
    lookup = {
        "key": {"name": "customer", "field": "customer"},
        "value": {"name": "region", "rename": "region", "default": "none", "type": "String"},
    }
    chain = [
        read(data.SALES),
        transform("Look up", "StreamLookup", lookup=lookup, **{"from": "Customers"}),
        calculate(_AMOUNT),
        total(["region", "article"], turnover="SUM:amount", sold="SUM:units", sales="COUNT_ALL:sale"),
        sort("region", "article"),
        write("region", "article", "turnover:Number:0.00", "sold:Integer:0", "sales:Integer:0"),
    ]
    hops = [*pairwise(each["name"] for each in chain), ("Customers", "Look up")]
    return pipeline(*chain, read(data.CUSTOMER_LIST, "Customers"), hops=hops)


def _upsert() -> str:
    values = [{"name": each["name"], "rename": each["name"], "update": True} for each in fields(sale_fields())]
    values[0]["update"] = False
    lookup = {"table": "sales", "key": {"name": "sale", "field": "sale", "condition": "="}, "value": values}
    return pipeline(read(data.CORRECTIONS), in_database("Upsert", "InsertUpdate", commit=10_000, lookup=lookup))


def _merge_join() -> str:
    keys = {"keys_1": {"key": "customer"}, "keys_2": {"key": "customer"}}
    return pipeline(
        read(data.SOME_SALES),
        sort("customer", "sale"),
        read(data.CUSTOMER_LIST, "Customers"),
        transform("Join", "MergeJoin", join_type="LEFT OUTER", transform1="Sort", transform2="Customers", **keys),
        write(*sale_fields(), "name", "region"),
        hops=[("Read", "Sort"), ("Sort", "Join"), ("Customers", "Join"), ("Join", "Write")],
    )


def _database_lookup() -> str:
    lookup = {
        "table": "customers",
        "key": {"name": "customer", "field": "customer", "condition": "="},
        "value": {"name": "region", "rename": "region", "default": "none", "type": "String"},
    }
    return pipeline(
        read(data.CORRECTIONS), in_database("Look up", "DBLookup", lookup=lookup), write("sale:Integer:0", "region")
    )


def _dimension() -> str:
    columns = {
        "key": {"name": "customer", "lookup": "customer"},
        "date": {"name": "day", "from": "valid_from", "to": "valid_to"},
        "field": {"name": "region", "lookup": "region", "update": "Insert"},
        "return": {"name": "id", "creation_method": "tablemax", "version": "version"},
    }
    settings = {"commit": 1000, "update": True, "min_year": 1900, "max_year": 2199, "cache_size": 5000}
    return pipeline(
        read(data.MOVES),
        in_database("Dimension", "DimensionLookup", table="dimension", fields=columns, **settings),
        write("customer:Integer:0", "id:Integer:0"),
    )


def _money() -> str:
    return pipeline(
        read(data.LEDGER),
        # Hop rounds a product to the digits of its operands, which a power of ten survives.
        calculate(
            "due:BigNumber:ADD:price:units", "hundred:Integer:CONSTANT:100", "cents:BigNumber:MULTIPLY:due:hundred"
        ),
        total(["customer"], owed="SUM:due", owed_cents="SUM:cents"),
        sort("customer"),
        write("customer:Integer:0", "owed:BigNumber:0.00", "owed_cents:BigNumber:0"),
    )


def _long_chain() -> str:
    def link(number: int) -> dict[str, object]:
        name = f"Step {number}"
        removal = transform(name, "SelectValues", fields={"remove": {"name": "amount"}})
        return (calculate(_AMOUNT, name=name), drop("channel", name, name), removal, transform(name, "Dummy"))[
            number % 4
        ]

    return pipeline(read(data.FEW_SALES), *map(link, range(100)), write(*sale_fields()))


def _error_hop() -> str:
    change = {"name": "price", "rename": "price", "type": "Number", "length": -2, "precision": -2}
    return pipeline(
        read(data.FLAWED_SALES),
        transform("Convert", "SelectValues", fields={"meta": change | {"conversion_mask": "0.00"}}),
        write(*sale_fields()),
        write("sale:Integer:0", "price", name="Rejected"),
        hops=[("Read", "Convert"), ("Convert", "Write"), ("Convert", "Rejected")],
        errors=[("Convert", "Rejected")],
    )


def _parent() -> str:
    executor = transform(
        "Each row",
        "PipelineExecutor",
        filename="${PROJECT_HOME}/child.hpl",
        run_configuration="local",
        group_size=1,
        result_rows_target_transform="Write",
        result_rows_field=fields(["task:Integer", "square:Integer"]),
    )
    return pipeline(read(data.TASKS), executor, write("task:Integer:0", "square:Integer:0"))


_CHILD = pipeline(
    transform("Row", "RowsFromResult", fields={"field": fields(["task:Integer"])}),
    calculate("square:Integer:MULTIPLY:task:task"),
    transform("Result", "RowsToResult"),
)

COMMON = [
    Workload("trivial", "One row to a file", _trivial()),
    Workload("clean", "Trim, calculate, filter, reformat", _cleaning(data.SALES), [data.SALES]),
    Workload("aggregate", "Look up, group, total", _aggregate(), [data.SALES, data.CUSTOMER_LIST]),
    Workload(
        "sort",
        "Three keys, more rows than the sort size",
        pipeline(read(data.SALES), sort("customer", "day", "sale"), write(*sale_fields())),
        [data.SALES],
    ),
    Workload(
        "script",
        "A JavaScript rule for each row",
        pipeline(
            read(data.FEWER_SALES),
            script(_RULE, "amount:Number", "size", "label"),
            write("sale:Integer:0", "amount:Number:0.00", "size", "label"),
        ),
        [data.FEWER_SALES],
    ),
    Workload(
        "load",
        "Table output to PostgreSQL",
        pipeline(
            read(data.FEWER_SALES), in_database("Load", "TableOutput", table="sales", commit=10_000, use_batch=True)
        ),
        [data.FEWER_SALES],
        Table("sales", _SALE_COLUMNS),
    ),
    Workload(
        "upsert",
        "Insert / update, half of each",
        _upsert(),
        [data.CORRECTIONS, data.STORED_SALES],
        Table("sales", _SALE_COLUMNS, data.STORED_SALES),
    ),
    Workload(
        "extract",
        "Table input to a file",
        pipeline(in_database("Query", "TableInput", sql="SELECT * FROM sales ORDER BY sale"), write(*sale_fields())),
        [data.FEWER_SALES],
        Table("sales", _SALE_COLUMNS.replace("text", "varchar"), data.FEWER_SALES),
    ),
]

AWKWARD = [
    Workload(
        "decimal-commas",
        "clean, with `1.234,56` in and out",
        _cleaning(data.CONTINENTAL_SALES, day="dd.MM.yy", amount="#,##0.00"),
        [data.CONTINENTAL_SALES],
    ),
    Workload("windows-1252", "clean, in that encoding", _cleaning(data.WINDOWS_SALES), [data.WINDOWS_SALES]),
    Workload("lazy", "clean, with lazy conversion", _cleaning(data.SOME_SALES, lazy=True), [data.SOME_SALES]),
    Workload(
        "caseless-sort",
        "Two text keys, whatever their case",
        pipeline(
            read(data.SOME_SALES), sort("channel", "article", "sale", case_sensitive=False), write(*sale_fields())
        ),
        [data.SOME_SALES],
    ),
    Workload("merge-join", "Sort, then a left outer join", _merge_join(), [data.SOME_SALES, data.CUSTOMER_LIST]),
    Workload(
        "database-lookup",
        "By key, without a cache",
        _database_lookup(),
        [data.CORRECTIONS, data.CUSTOMER_LIST],
        Table("customers", "customer bigint PRIMARY KEY, name text, region text", data.CUSTOMER_LIST),
    ),
    Workload(
        "dimension",
        "Dimension lookup/update, with new versions",
        _dimension(),
        [data.MOVES],
        Table(
            "dimension",
            "id bigint PRIMARY KEY, version int, valid_from timestamp, valid_to timestamp, customer bigint, "
            "region text",
            index="customer",
        ),
    ),
    Workload("money", "Multiply, add and total BigNumbers", _money(), [data.LEDGER]),
    Workload("wide", "200 columns in and out", pipeline(read(data.WIDE), write(*data.WIDE.fields)), [data.WIDE]),
    Workload("long", "100 transforms in a row", _long_chain(), [data.FEW_SALES]),
    Workload("error-hop", "1% of rows fail to convert", _error_hop(), [data.FLAWED_SALES]),
    Workload("children", "A child pipeline for each row", _parent(), [data.TASKS], children={"child": _CHILD}),
]

WORKLOADS = {workload.name: workload for workload in (*COMMON, *AWKWARD)}
