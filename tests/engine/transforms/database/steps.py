"""Transforms on the table `t`, and runs with batches of a chosen size."""

from tests.engine import support
from tests.engine.connectors.databases.fixtures import step

KEY = {"name": "id", "field": "id", "condition": "="}
LOAD_ALL = {"cache": True, "cache_load_all": True}


def lookup(cache=None, *, key=KEY, value=None, **options):
    value = value or {"name": "label", "rename": "found", "default": "?", "type": "String", "trim_type": "both"}
    return step("Find", "DBLookup", lookup={"table": "t", "key": key, "value": value, **options}, **(cache or {}))


def output(columns=None, name="Write", **options):
    """`columns` maps each column to its field."""
    listed = [{"column_name": column, "stream_name": field} for column, field in (columns or {}).items()]
    return step(
        name, "TableOutput", **{"table": "t", "specify_fields": bool(listed), "fields": {"field": listed}, **options}
    )


def fill(database, columns, rows, table="t"):
    """The values of `rows` are SQL."""
    values = ", ".join(f"({', '.join(map(str, row))})" for row in rows)
    database.sql(f"CREATE TABLE {table} ({columns})", f"INSERT INTO {table} VALUES {values}")
    return database


def run_in_batches(database, batch_rows, *transforms, succeeds=True, **drawing):
    outcome = support.prepare(support.pipeline(*transforms, **drawing), home=database.home)
    outcome.execution.exchange.batch_rows = batch_rows
    return finished(outcome, succeeds)


def finished(outcome, succeeds=True):
    """A deadlock in the database ends as a failed test."""
    outcome.execution.start()
    result = outcome.execution.wait(60)
    if not result:
        outcome.execution.stop()
    assert result, "It hangs"
    assert succeeds is None or result.success is succeeds, outcome.log
    return outcome
