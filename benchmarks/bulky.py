"""The pipelines that strain memory. Each should peak no higher than Hop, and hardly higher at ten times the rows."""

from benchmarks import data
from benchmarks.transforms import Tags, calculate, in_database, read, script, tidy, write
from benchmarks.workloads import Table, Workload
from tests.engine.support import pipeline, transform

_DOCUMENTS = Table("documents", "id bigint PRIMARY KEY, body varchar", data.DOCUMENTS)
_BUILD = 'var body = new Array(1001).join("part " + (10000 + task % 90000))'


def _converting(source: data.Source, names: list[str]) -> str:
    unsized = {"length": -2, "precision": -2, "conversion_mask": "0"}
    changes = [{"name": name, "rename": name, "type": "Integer", **unsized} for name in names]
    return pipeline(
        read(source),
        transform("Convert", "SelectValues", fields={"meta": changes}),
        write(*(f"{name}:Integer:0" for name in names)),
        write(*names, name="Rejected"),
        hops=[("Read", "Convert"), ("Convert", "Write"), ("Convert", "Rejected")],
        errors=[("Convert", "Rejected")],
    )


def _lookup() -> Tags:
    key = {"name": "id", "field": "id", "condition": "="}
    value = {"name": "body", "rename": "found", "type": "String"}
    return in_database("Look up", "DBLookup", lookup={"table": "documents", "key": key, "value": value})


def _deep() -> str:
    steps = [calculate(f"f{n + 1}:Integer:ADD:{f'f{n}' if n else 'task'}:task", name=f"Step {n}") for n in range(300)]
    return pipeline(read(data.MANY_TASKS), *steps, write("task:Integer:0", "f300:Integer:0"))


BULKY = [
    Workload(
        "large-rows",
        "Rows of 100 KB from file to file",
        pipeline(read(data.DOCUMENTS), tidy(body="upper"), write(*data.DOCUMENTS.fields)),
        [data.DOCUMENTS],
    ),
    Workload(
        "large-query",
        "Table input of such rows",
        pipeline(
            in_database("Query", "TableInput", sql="SELECT * FROM documents ORDER BY id"), write(*data.DOCUMENTS.fields)
        ),
        [data.DOCUMENTS],
        _DOCUMENTS,
    ),
    Workload(
        "large-lookup",
        "Database lookup of such rows",
        pipeline(read(data.DOCUMENT_IDS), _lookup(), write("id:Integer:0", "found")),
        [data.DOCUMENT_IDS, data.DOCUMENTS],
        _DOCUMENTS,
    ),
    Workload(
        "large-script",
        "JavaScript builds 10 KB in each row",
        pipeline(read(data.SOME_TASKS), script(_BUILD, "body"), write("task:Integer:0", "body")),
        [data.SOME_TASKS],
    ),
    Workload(
        "bad-cells",
        "200 columns to convert, each with bad cells",
        _converting(data.BAD_CELLS, list(data.BAD_CELLS.fields)),
        [data.BAD_CELLS],
    ),
    Workload(
        "half-rejected", "Half of the rows take the error hop", _converting(data.HALF_BAD, ["a", "b"]), [data.HALF_BAD]
    ),
    Workload("deep", "300 transforms that each add a field", _deep(), [data.MANY_TASKS]),
]
