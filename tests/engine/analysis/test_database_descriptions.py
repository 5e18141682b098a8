import subprocess
import sys
from contextlib import suppress

import pytest

from engine.connectors.databases.errors import StatementFailed
from engine.definitions.parsing import parse_definition
from engine.definitions.project import load_project, project_at
from engine.errors import HopError, MissingField, WrongType
from engine.runtime.context import RunContext
from engine.runtime.description import Given
from engine.runtime.registry import class_of, options_of
from engine.values.datasets import Dataset
from engine.values.field import Field, Layout, OpenLayout
from engine.values.types import HopType
from tests.engine import support
from tests.engine.connectors.databases.fixtures import *  # noqa: F403
from tests.engine.connectors.databases.fixtures import id_rows, step, table_input
from tests.engine.connectors.databases.sources import shown, written
from tests.engine.transforms.database.steps import KEY, fill, lookup, output

FILE = Dataset("file", "in")
ROWS = Layout(
    each.read_from(FILE) for each in (Field("id", HopType.INTEGER), Field("name"), Field("day", HopType.DATE))
)
KEYED = {"table": "T", "key": KEY, "value": {"name": "label", "rename": "name"}}
DIMENSION = {
    "key": {"name": "id", "lookup": "code"},
    "field": {"name": "name", "lookup": "label", "update": "Insert"},
    "date": {"name": "day", "from": "since", "to": "until"},
    "return": {"name": "tk", "version": "v"},
}


def describe(database, tags, layout=ROWS, *, kind="transform", reads_sql=True, asks=False):
    context = RunContext(load_project(project_at(database.home)), only_checks=True)
    definition = parse_definition((support.pipeline if kind == "transform" else support.workflow)(tags).encode())
    [described] = definition.transforms if kind == "transform" else definition.actions
    given = Given(described.name, context, context.variables, {} if layout is None else {"Rows": layout})
    given.reads_sql, given.asks_databases = reads_sql, asks
    return class_of(kind, described.type).describe(options_of(kind, described), given)


@pytest.mark.parametrize(
    ("tags", "added", "uses", "reads", "writes"),
    [
        (output(), "", "", "", "t(id<in.id name<in.name day<in.day)"),
        (output({'"Label"': "name"}, return_keys=True, return_field="key"), "key<", "", "", "t(Label<in.name)"),
        (output({"a": "id"}, partitioning_enabled=True, partitioning_field="day"), "", "day", "", "t_*(a<in.id)"),
        (output({"a": "id"}, tablename_in_field=True, tablename_field="name"), "", "name id", "", ""),
        (lookup(), "found<t.label", "id", "t", ""),
        (step("S", "InsertUpdate", lookup=KEYED), "", "id", "", "t(label<in.name)"),
        (step("S", "Update", lookup=KEYED, ignore_flag_field="met"), "met<in.id", "id", "", "t(label<in.name)"),
        (step("S", "Delete", lookup=KEYED), "", "id", "", "t()"),
        (step("S", "DimensionLookup", table="d", fields=DIMENSION), "tk<d.tk name_1<d.label", "id day", "d", ""),
        (
            step("S", "DBJoin", sql="SELECT a + ? AS b FROM u", parameter={"field": {"name": "id"}}),
            "b<in.id+u.a",
            "id",
            "u",
            "",
        ),
        (
            step(
                "S",
                "ExecSql",
                sql="UPDATE t SET a = '?'",
                execute_each_row=True,
                arguments={"argument": {"name": "name"}},
            ),
            "",
            "name",
            "",
            "t(a<in.name)",
        ),
    ],
)
def test_what_a_transform_adds_uses_reads_and_writes(sqlite, tags, added, uses, reads, writes):
    said = describe(sqlite, tags)
    assert shown(said.output.fields[len(ROWS) :]) == added
    assert [" ".join(each.name for each in some) for some in (said.uses, said.reads)] == [uses, reads]
    assert written(said) == writes


def test_a_dimension_is_written_from_its_keys_attributes_and_date(sqlite):
    said = describe(sqlite, step("S", "DimensionLookup", table="d", update=True, fields=DIMENSION))
    assert written(said) == "d(code<in.id label<in.name since<in.day until<in.day tk<)"


def test_lineage_goes_on_behind_a_star(sqlite):
    read = describe(sqlite, table_input("SELECT * FROM orders"), None).output
    assert written(describe(sqlite, output({"a": "total"}), read)) == "t(a<orders.total)"


def test_specified_fields_are_known_and_keep_their_columns(sqlite):
    fields = {"field": {"name": "b", "type": "Integer"}}
    said = describe(sqlite, table_input("SELECT a AS b FROM t", specify_fields=True, fields=fields), None)
    assert (type(said.output), repr(said.output), shown(said.output)) == (Layout, "b Integer", "b<t.a")


def test_actions_name_their_tables(sqlite):
    (sqlite.home / "load.sql").write_bytes("\ufeffINSERT INTO t (a)\r\nSELECT b FROM u;\r\n".encode())

    def said(type, **options):
        return describe(sqlite, step("A", type, **options), None, kind="action")

    assert written(said("SQL", sqlfromfile=True, sqlfilename="${PROJECT_HOME}/load.sql")) == "t(a<u.b)"
    assert written(said("SQL", sqlfromfile=True, sqlfilename="${PROJECT_HOME}/later.sql")) == ""
    assert written(said("TRUNCATE_TABLES", fields={"field": {"name": "T", "schemaname": "main"}})) == "t()"
    assert said("WAIT_FOR_SQL", is_custom_sql=True, custom_sql="SELECT 1 FROM u").reads == [Dataset("table", "u", "db")]


def test_a_connection_that_cannot_be_used_still_has_tables(sqlite):
    sqlite.configure(type="SNOWFLAKE")
    said = describe(sqlite, table_input("SELECT a AS b FROM s.T", connection="DB"), None)
    assert said.reads == [Dataset("table", "s.t", "db")]


def test_what_would_fail_a_run_is_named(sqlite):
    with pytest.raises(MissingField, match="'nmae' is not in the stream. Did you mean 'name'"):
        describe(sqlite, output({"label": "nmae"}), reads_sql=False)
    with pytest.raises(WrongType, match="'name' should be a Date or Timestamp"):
        describe(sqlite, output(partitioning_enabled=True, partitioning_field="name"), reads_sql=False)


def test_sql_is_left_alone_unless_it_is_wanted(sqlite):
    said = describe(sqlite, table_input("SELECT a AS b FROM t"), None, reads_sql=False)
    assert (type(said.output), said.reads) == (OpenLayout, ())
    code = "import sys, engine.transforms.database.table_input; sys.exit('sqlglot' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_a_database_that_is_asked_tells_the_fields_of_a_run(any_db):
    fill(any_db, "id INT, Label VARCHAR(9), price DECIMAL(8, 2)", [(1, "'a'", 1.5)])
    join = step("Join", "DBJoin", sql="SELECT * FROM t WHERE id = ? LIMIT 5", parameter={"field": {"name": "id"}})
    for tags, sources in [
        (table_input("WITH c AS (SELECT * FROM t) SELECT price, LABEL, id, id FROM c;"), "price label id id"),
        (join, "id id label price"),
        (lookup(value={"name": "price"}), "id price"),
    ]:
        before = [] if tags["type"] == "TableInput" else [id_rows([1])]
        flowed = any_db.run(*before, tags).written[tags["name"]][0].layout
        said = describe(any_db, tags, Layout([flowed[0].read_from(FILE)]) if before else None, asks=True).output
        assert [each.but(comments="") for each in said] == [each.but(comments="") for each in flowed]
        assert [source.name.lower() for each in said for source in each.sources] == sources.split()


def test_asking_changes_nothing(any_db):
    fill(any_db, "id INT", [(1,)]).configure({"SQL_CONNECT": "DELETE FROM t"})
    for sql in ("DELETE FROM t RETURNING id", "SELECT id FROM t; DROP TABLE t"):
        assert isinstance(describe(any_db, table_input(sql), None, asks=True).output, OpenLayout)
    assert repr(describe(any_db, table_input("SELECT id FROM t"), None, asks=True).output) == "id Integer"
    assert any_db.sql("SELECT id FROM t") == [(1,)]


def test_mysql_runs_a_query_for_no_row_and_lets_no_function_write(any_mysql):
    fill(any_mysql, "id INT", [(1,), (2,)], "u").sql(
        "CREATE TABLE t (id INT)",
        "CREATE FUNCTION noted() RETURNS INT DETERMINISTIC BEGIN INSERT INTO t VALUES (1); RETURN 1; END",
    )
    fails_on_a_row = "WITH c AS (SELECT id FROM u) SELECT (SELECT id FROM u WHERE c.id > 0) a FROM c LIMIT 1"
    assert describe(any_mysql, table_input(fails_on_a_row), None, asks=True).output.names == ["a"]
    # Whether a server works a constant out beforehand is its own choice.
    with suppress(StatementFailed):
        describe(any_mysql, table_input("SELECT * FROM u, (SELECT noted() n) d WHERE id = noted()"), None, asks=True)
    assert any_mysql.sql("SELECT * FROM t") == []


def test_the_schema_that_is_chosen_on_connect_counts(postgresql):
    postgresql.sql("CREATE SCHEMA other", "CREATE TABLE other.t (a int)", "CREATE TABLE t (b int)")
    postgresql.configure({"SQL_CONNECT": "SET search_path = other"})
    assert describe(postgresql, table_input("SELECT * FROM t"), None, asks=True).output.names == ["a"]


def test_asking_makes_no_sqlite_file_and_leaves_one_as_it_is(sqlite):
    file, query = sqlite.home / "data.sqlite", table_input("SELECT id, max(id) FROM t")
    with pytest.raises(HopError, match="data.sqlite does not exist"):
        describe(sqlite, query, None, asks=True)
    assert not file.exists()
    fill(sqlite, "id INT", [(1,)]).configure({"EXTRA_OPTION_SQLITE.journal_mode": "WAL"})
    before = file.read_bytes()
    said = describe(sqlite, query, None, asks=True).output
    assert (repr(said), shown(said)) == ("id Integer, max(id) None", "id<t.id max(id)<t.id")
    assert file.read_bytes() == before
