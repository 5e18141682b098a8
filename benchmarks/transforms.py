"""The transforms that the workloads are built from, as the tags that Hop saves."""

from collections.abc import Sequence
from typing import Any

from benchmarks.data import Source
from tests.engine.support import transform

Tags = dict[str, Any]

CONNECTION = "benchmarks"
_UNSIZED = {"length": -1, "precision": -1}


def fields(declared: Sequence[str], decimal: str = ".", group: str = "") -> list[Tags]:
    """Each is "name", "name:Type" or "name:Type:mask"."""
    named = (dict(zip(("name", "type", "format"), each.split(":", 2), strict=False)) for each in declared)
    return [{"type": "String", "decimal": decimal, "group": group, **_UNSIZED, **each} for each in named]


def read(source: Source, name: str = "Read", *, lazy: bool = False) -> Tags:
    return transform(
        name,
        "CSVInput",
        filename=f"${{DATA}}/{source.name}.csv",
        separator=source.separator,
        enclosure='"',
        header=True,
        buffer_size=50_000,
        lazy_conversion=lazy,
        encoding=source.encoding,
        fields={"field": fields(source.fields, source.decimal, source.group)},
    )


def write(*declared: str, name: str = "Write", encoding: str = "UTF-8", decimal: str = ".", group: str = "") -> Tags:
    return transform(
        name,
        "TextFileOutput",
        separator=";",
        enclosure='"',
        header=True,
        format="UNIX",
        compression="None",
        encoding=encoding,
        file={"name": f"${{OUT}}/{name}", "extention": "csv", "splitevery": 0},
        fields={"field": fields(declared, decimal, group)},
    )


def calculate(*calculations: str, name: str = "Calculate") -> Tags:
    """Each is "result:Type:FUNCTION:a" or "result:Type:FUNCTION:a:b"."""
    tags = ("field_name", "value_type", "calc_type", "field_a", "field_b")
    unsized = {"value_length": -1, "value_precision": -1}
    listed = [dict(zip(tags, each.split(":"), strict=False)) | unsized for each in calculations]
    return transform(name, "Calculator", calculation=listed)


def tidy(name: str = "Tidy", **cases: str) -> Tags:
    """Trims these fields, and puts each in its case."""
    listed = [{"in_stream_name": field, "trim_type": "both", "lower_upper": case} for field, case in cases.items()]
    return transform(name, "StringOperations", fields={"field": listed})


def drop(field: str, text: str, name: str = "Filter") -> Tags:
    value = {"name": "constant", "type": "String", "text": text, "isnull": False, **_UNSIZED}
    condition = {"negated": False, "leftvalue": field, "function": "<>", "value": value}
    return transform(name, "FilterRows", compare={"condition": condition})


def sort(*keys: str, name: str = "Sort", case_sensitive: bool = True) -> Tags:
    listed = [{"name": key, "ascending": True, "case_sensitive": case_sensitive} for key in keys]
    return transform(name, "SortRows", directory="${java.io.tmpdir}", sort_size=1_000_000, fields={"field": listed})


def total(keys: Sequence[str], **aggregates: str) -> Tags:
    """Each aggregate is "FUNCTION:subject"."""
    listed = [
        {"aggregate": name, **dict(zip(("type", "subject"), each.split(":"), strict=True))}
        for name, each in aggregates.items()
    ]
    group = {"field": [{"name": key} for key in keys]}
    return transform("Total", "MemoryGroupBy", group=group, fields={"field": listed})


def script(code: str, *results: str) -> Tags:
    scripts = {"jsScript": {"jsScript_type": 0, "jsScript_name": "Script 1", "jsScript_script": code}}
    listed = [{"name": each["name"], "rename": each["name"], "type": each["type"]} for each in fields(results)]
    unsized = [each | _UNSIZED for each in listed]
    return transform("Script", "ScriptValueMod", optimizationLevel=9, jsScripts=scripts, fields={"field": unsized})


def in_database(name: str, kind: str, **tags: Any) -> Tags:
    return transform(name, kind, connection=CONNECTION, **tags)
