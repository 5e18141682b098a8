import pytest

from engine.definitions.parsing import parse_definition
from engine.definitions.project import load_project, project_at
from engine.runtime.context import RunContext
from engine.runtime.description import Description, Write
from engine.runtime.execution import Call
from engine.runtime.launch import create_execution
from engine.runtime.plugin_ids import STEP_TYPES
from engine.runtime.previews import Preview
from engine.runtime.transform import BatchTransform
from tests.engine.connectors.databases.fixtures import *  # noqa: F403
from tests.engine.connectors.databases.fixtures import id_rows, step, table_input
from tests.engine.support import OUT, START, Run, dummy, pipeline, run, save, save_metadata, transform, workflow

ROWS = id_rows([1, 2])
WRITE = transform("Write", "TextFileOutput", file={"name": "${PROJECT_HOME}/out/rows", "create_parent_folder": True})


def preview(home, *transforms, **options):
    """It holds that no file has changed."""

    def files():
        return {each: each.is_file() and each.read_bytes() for each in home.rglob("*")}

    before, context = files(), RunContext(load_project(project_at(home)))
    context.preview = Preview()
    outcome = Run(create_execution(parse_definition(pipeline(*transforms, **options).encode()), context, Call()))
    for copy in outcome.execution.copies:
        copy.write_listeners.append(outcome.written.setdefault(copy.step.name, []).append)
    outcome.execution.run()
    assert files() == before
    return outcome


def script(source):
    return transform("Script", "ScriptValueMod", jsScripts={"jsScript": {"jsScript_script": source}})


def test_rows_pass_a_writer_which_is_named(tmp_path):
    outcome = preview(tmp_path, ROWS, WRITE, OUT)
    assert outcome.rows("Out") == [(1,), (2,)]
    assert outcome.execution.context.preview.left_out == {"Write": "writes to a file"}


def test_rows_get_the_formats_that_the_writer_would_give_them(tmp_path):
    write = WRITE | {"fields": {"field": {"name": "id", "type": "Integer", "format": "000"}}}
    assert preview(tmp_path, ROWS, write, OUT).text("Out") == run(pipeline(ROWS, write, OUT), home=tmp_path).text("Out")


def test_the_error_hop_of_a_writer_gets_none_of_the_good_rows(sqlite):
    hops = [("Rows", "Write"), ("Write", "Out"), ("Write", "Bad")]
    write = step("Write", "TableOutput", table="t", truncate=True)
    outcome = preview(sqlite.home, ROWS, write, OUT, dummy("Bad"), hops=hops, errors=[("Write", "Bad")])
    assert (outcome.rows("Out"), outcome.written["Bad"]) == ([(1,), (2,)], [])


def test_a_writer_that_adds_a_field_or_has_no_input_is_refused_by_name(sqlite):
    keys = step("Write", "TableOutput", table="t", return_keys=True, return_field="key")
    assert "'Write': it writes to a table, and its rows depend" in preview(sqlite.home, ROWS, keys).result.reason
    alone = step("Drop", "ExecSql", sql="DROP TABLE t")
    assert "cannot run transform 'Drop': it runs SQL" in preview(sqlite.home, alone, OUT).result.reason


def test_options_decide_whether_a_type_writes(tmp_path):
    def as_json(operation):
        options = {"outputValue": "json", "file": {"name": "${PROJECT_HOME}/out"}, "fields": {"field": {"name": "id"}}}
        return preview(tmp_path, ROWS, transform("Json", "JsonOutput", operation_type=operation, **options))

    assert as_json("outputvalue").names("Json") == ["id", "json"]
    assert "cannot run transform 'Json'" in as_json("both").result.reason


def test_a_nested_pipeline_writes_nothing_and_a_refusal_there_is_not_swallowed(tmp_path):
    writes = transform("Call", "PipelineExecutor", filename=save(tmp_path, "writes.hpl", pipeline(ROWS, WRITE)))
    assert preview(tmp_path, ROWS, writes).result.success
    inner = save(tmp_path, "inner.hpl", pipeline(step("Drop", "ExecSql", sql="DROP TABLE t")))
    reason = preview(tmp_path, ROWS, transform("Call", "PipelineExecutor", filename=inner)).result.reason
    assert "cannot run transform 'Drop' of 'inner'" in reason


def test_no_workflow_runs(tmp_path):
    make = transform("Make", "CREATE_FILE", filename="${PROJECT_HOME}/made")
    call = transform("Call", "WorkflowExecutor", filename=save(tmp_path, "make.hwf", workflow(START, make)))
    assert "cannot run transform 'Call': it runs a workflow" in preview(tmp_path, ROWS, call, OUT).result.reason


def test_no_logging_pipeline_runs(tmp_path):
    save_metadata(tmp_path, "pipeline-log", "log", pipelineFilename=save(tmp_path, "log.hpl", pipeline(ROWS, WRITE)))
    assert not preview(tmp_path, ROWS, OUT).execution.context.preview.left_out


@pytest.mark.parametrize("call", ["appendToFile('{}/made', 'text')", "execProcess('touch {}/made')"])
def test_a_script_cannot_write_even_if_it_catches_the_error(tmp_path, call):
    reason = preview(tmp_path, ROWS, script(f"try {{ {call.format(tmp_path)} }} catch (error) {{}}")).result.reason
    assert "cannot run transform 'Script'" in reason and call.partition("(")[0] in reason


@pytest.mark.parametrize("kind", ["postgresql", "sqlite"])
def test_a_query_reads_and_other_sql_is_refused(kind, request):
    database = request.getfixturevalue(kind)
    database.sql("CREATE TABLE t (id INTEGER)", "INSERT INTO t VALUES (1)")
    assert preview(database.home, table_input("SELECT id FROM t")).rows("Read") == [(1,)]
    for sql in ("DELETE FROM t RETURNING id", "SELECT 1; DROP TABLE t"):
        assert not preview(database.home, table_input(sql)).result.success
    database.configure(attributes={"SQL_CONNECT": "DELETE FROM t"})
    assert "SQL that may change something" in preview(database.home, table_input("SELECT 1")).result.reason
    assert database.sql("SELECT id FROM t") == [(1,)]


def test_duckdb_is_read_and_copies_to_no_file(tmp_path):
    import duckdb

    with duckdb.connect(tmp_path / "data.duckdb") as connection:
        connection.execute("CREATE TABLE t AS SELECT 1 AS id")
    save_metadata(tmp_path, "rdbms", "db", rdbms={"DuckDB": {"databaseName": str(tmp_path / "data.duckdb")}})
    assert preview(tmp_path, table_input("SELECT id FROM t")).rows("Read") == [(1,)]
    assert "may change" in preview(tmp_path, table_input(f"COPY t TO '{tmp_path}/t.csv'")).result.reason


def test_the_database_refuses_what_a_function_would_change(postgresql):
    postgresql.sql(
        "CREATE TABLE t (id INTEGER)",
        "CREATE FUNCTION add() RETURNS INTEGER AS 'INSERT INTO t VALUES (1) RETURNING id' LANGUAGE SQL",
    )
    assert "read-only transaction" in preview(postgresql.home, table_input("SELECT add()")).result.reason


class Silent(BatchTransform):
    def process(self, batch):
        return batch.slice(0, 1)


class Reading(Silent):
    @classmethod
    def describe(cls, options, given):
        return Description(given.input)


class Writing(Silent):
    @classmethod
    def describe(cls, options, given):
        return Description(given.input, writes=[Write(given.file("out"))])


def test_a_plug_in_goes_by_its_description(tmp_path, monkeypatch):
    types, added = STEP_TYPES["transform"], {each.__name__: each for each in (Silent, Reading, Writing)}
    monkeypatch.setattr(types, "find", lambda name, find=types.find: added.get(name) or find(name))
    monkeypatch.setattr(types, "is_added", added.__contains__)
    assert preview(tmp_path, ROWS, transform("It", "Reading")).rows("It") == [(1,)]
    assert preview(tmp_path, ROWS, transform("It", "Writing")).rows("It") == [(1,), (2,)]
    assert "does not say what it writes" in preview(tmp_path, ROWS, transform("It", "Silent")).result.reason
