import pytest

from engine.connectors.databases.kinds import find_dialect
from engine.connectors.databases.sql_reading import LONGEST_SQL, read_sql, table_named
from engine.definitions.project import load_project, project_at
from engine.values.datasets import Dataset
from engine.values.field import Field, OpenLayout
from tests.engine import support
from tests.engine.connectors.databases.sources import shown, written

FILE = Dataset("file", "in")
PARAMETERS = [Field("p").read_from(FILE), Field("q").read_from(FILE)]


@pytest.fixture
def dialect(tmp_path):
    def make(kind="POSTGRESQL", **attributes):
        stored = {"databaseName": "shop", "username": "scott", "attributes": attributes}
        support.save_metadata(tmp_path, "rdbms", "db", rdbms={kind: stored})
        project = load_project(project_at(tmp_path))
        return find_dialect("db", project, project.variables)

    return make


def returned(facts):
    layout = facts.rows.layout
    rest = ["*" + "+".join(each.name for each in layout.datasets)] if isinstance(layout, OpenLayout) else []
    return " ".join(filter(None, [shown(layout), *rest]))


@pytest.mark.parametrize(
    ("sql", "fields", "reads"),
    [
        ('SELECT Id, a + b AS "Sum", c::text FROM t', "id<t.Id Sum<t.a+t.b c<t.c", "t"),
        ("SELECT x.id, U.id FROM t x JOIN other.u ON x.k = u.k", "id<t.id id_1<other.u.id", "t other.u"),
        ("SELECT a FROM (t JOIN u USING (k))", "a<t.a+u.a", "t u"),
        ("SELECT *, a * 2 AS b FROM t", "b<t.a *t", "t"),
        ("SELECT u.* FROM t, u", "*u", "t u"),
        ("SELECT a, count(*) FROM t GROUP BY a", "a<t.a *", "t"),
        ("WITH t AS (SELECT *, a AS b FROM t) SELECT b, c FROM T", "b<t.a c<t.c", "t"),
        ("WITH c (x, y) AS (SELECT a, max(b) FROM t) SELECT * FROM c", "x<t.a y<t.b", "t"),
        ("WITH RECURSIVE r AS (SELECT a FROM t UNION SELECT b FROM r, u) SELECT a FROM r", "a<t.a+u.b", "t u"),
        ("SELECT a FROM t UNION ALL SELECT b FROM u EXCEPT SELECT c FROM v", "a<t.a+u.b", "t u v"),
        ("SELECT (SELECT u.b + t.a FROM u) AS x FROM t WHERE k IN (SELECT k FROM v)", "x<t.a+u.b", "t v u"),
        ("SELECT l.x, n FROM t, LATERAL (SELECT t.a AS x) l, unnest(t.b) z (n)", "x<t.a n<t.b", "t"),
        ("SELECT * FROM (SELECT k FROM t) a JOIN (SELECT k FROM u) b USING (k)", "k<t.k+u.k *", "t u"),
        ("SELECT * FROM report(1)", "*", ""),
        ("SELECT a FROM ${Schema}.stg_${N} -- ${other}\n;", "a<${Schema}.stg_${N}.a", "${Schema}.stg_${N}"),
        ("SELECT a, ${COLUMNS} FROM t", "a<t.a *", "t"),
        ("SELECT '?' AS a, ? AS b FROM t WHERE k=? LIMIT ?", "a< b<in.p", "t"),
        ("SELECT a FROM t; SELECT b FROM u", "*", "t u"),
    ],
)
def test_a_query_s_fields_are_followed_to_their_columns(dialect, sql, fields, reads):
    facts = read_sql(sql, "db", dialect(), PARAMETERS)
    assert (returned(facts), " ".join(each.name for each in facts.reads), facts.writes) == (fields, reads, [])


@pytest.mark.parametrize(
    ("kind", "sql", "fields"),
    [
        ("ORACLE", 'SELECT a, b AS "b" FROM t, dual', "A<T.a b<T.b"),
        ("REDSHIFT", "SELECT a AS Total FROM t", "total<t.a"),
        ("MYSQL", "SELECT a AS Total FROM `T`", "Total<T.a"),
        ("MSSQL", "SELECT TOP 1 Total = [a] FROM T", "Total<t.a"),
        # These give the letter case with which the table was made.
        ("SQLITE", "SELECT a FROM t", "a<t.a *"),
        ("DUCKDB", "SELECT a FROM t", "a<t.a *"),
    ],
)
def test_a_name_is_known_only_where_the_database_is_sure_to_give_it(dialect, kind, sql, fields):
    assert returned(read_sql(sql, "db", dialect(kind))) == fields


@pytest.mark.parametrize(
    ("kind", "sql", "writes", "reads"),
    [
        ("POSTGRESQL", "INSERT INTO t (a, b) SELECT x, sum(y) FROM u", "t(a<u.x b<u.y)", "u"),
        ("POSTGRESQL", "INSERT INTO t SELECT x FROM u", "t()", "u"),
        ("POSTGRESQL", "INSERT INTO t (a) SELECT * FROM u", "t(a<)", "u"),
        (
            "POSTGRESQL",
            "INSERT INTO t (a, b) VALUES (?, ?) ON CONFLICT (a) DO UPDATE SET c = excluded.b",
            "t(a<in.p b<in.q c<in.q)",
            "",
        ),
        ("POSTGRESQL", "CREATE TABLE t AS SELECT x AS a FROM u; CREATE INDEX i ON t (a)", "t(a<u.x)", "u"),
        ("POSTGRESQL", "CREATE VIEW v (a) AS SELECT x FROM u", "v(a<u.x)", "u"),
        ("POSTGRESQL", "UPDATE t x SET a = x.b, (c, d) = (u.y, 1) FROM u", "t(a<t.b c<u.y d<)", "u"),
        ("POSTGRESQL", "DELETE FROM t USING u WHERE k IN (SELECT k FROM v)", "t()", "u v"),
        ("POSTGRESQL", "WITH d AS (DELETE FROM t RETURNING *) INSERT INTO u SELECT * FROM d", "t(); u()", ""),
        (
            "POSTGRESQL",
            """MERGE INTO t USING (SELECT x AS y, z FROM u) s ON t.k = s.y
            WHEN MATCHED THEN UPDATE SET a = s.y WHEN NOT MATCHED THEN INSERT (a, b) VALUES (z, z)""",
            "t(a<u.x+u.z b<u.z)",
            "u",
        ),
        ("POSTGRESQL", "TRUNCATE a, b; DROP TABLE c; CREATE TABLE d (x int); DROP INDEX e", "a(); b(); c(); d()", ""),
        ("POSTGRESQL", "COPY t (a) FROM 'f'; COPY u TO 'f'", "t()", "u"),
        ("MYSQL", "UPDATE t JOIN u ON t.k = u.k SET u.a = t.b", "u(a<t.b)", "t"),
        ("MYSQL", "DELETE x FROM t JOIN u x ON t.k = x.k", "u()", "t"),
        ("MSSQL", "UPDATE x SET a = u.b FROM dbo.t x JOIN #u u ON 1 = 1", "t(a<#u.b)", "#u"),
        ("MSSQL", "SELECT a INTO t FROM u", "t(a<u.a)", "u"),
        ("MSSQL", "CREATE OR ALTER PROCEDURE p AS BEGIN SELECT 1; DELETE FROM t; END", "", ""),
        ("SQLITE", "CREATE TRIGGER g AFTER INSERT ON u BEGIN SELECT 1; DELETE FROM t; END; DELETE FROM v", "v()", ""),
    ],
)
def test_what_a_script_writes(dialect, kind, sql, writes, reads):
    facts = read_sql(sql, "db", dialect(kind), PARAMETERS, single=True)
    assert (written(facts), " ".join(each.name for each in facts.reads)) == (writes, reads)


def test_each_statement_s_table_is_made_from_its_own_tables(dialect):
    facts = read_sql("INSERT INTO a SELECT * FROM b; INSERT INTO c SELECT * FROM d; TRUNCATE e", "db", dialect())
    assert [[table.name for table in each.origins] for each in facts.writes] == [["b"], ["d"], []]


def test_a_pasted_parameter_fills_a_literal_and_hides_a_table(dialect):
    sql = "INSERT INTO t (a) VALUES ('x?'); DELETE FROM t_?"
    assert written(read_sql(sql, "db", dialect(), PARAMETERS, are_pasted=True)) == "t(a<in.p)"


@pytest.mark.parametrize(
    "sql",
    ["", "SELECT FROM WHERE (", "VACUUM t", "SELECT 'open", "SELECT " + "(" * 900, "DELETE FROM t" + " " * LONGEST_SQL],
    ids=lambda sql: sql[:20],
)
def test_sql_that_cannot_be_read_is_unknown_without_a_word(dialect, caplog, sql):
    facts = read_sql(sql, "db", dialect())
    assert (returned(facts), facts.reads, facts.writes, caplog.text) == ("*", [], [], "")


def test_the_statements_around_an_unreadable_one_count(dialect):
    assert written(read_sql("DELETE FROM a; HOW (NOW; DELETE FROM b", "db", dialect())) == "a(); b()"


@pytest.mark.parametrize(
    ("kind", "attributes", "schema", "table", "in_sql", "name"),
    [
        ("POSTGRESQL", {}, "public", "Orders", "orders", "orders"),
        ("POSTGRESQL", {}, "", '"Orders"', 'public."Orders"', "Orders"),
        ("POSTGRESQL", {"QUOTE_ALL_FIELDS": "Y"}, "public", "Orders", 'shop.public."Orders"', "Orders"),
        ("POSTGRESQL", {"PREFERRED_SCHEMA_NAME": "dwh"}, "", "order lines", 'DWH."order lines"', "dwh.order lines"),
        ("POSTGRESQL", {"EXTRA_OPTION_POSTGRESQL.currentSchema": "dwh"}, "dwh", "t", "t", "t"),
        ("POSTGRESQL", {"EXTRA_OPTION_POSTGRESQL.currentSchema": "dwh"}, "public", "t", "public.t", "public.t"),
        ("POSTGRESQL", {}, "${S}", "T_${n}", "${S}.t_${n}", "${S}.t_${n}"),
        ("ORACLE", {}, "scott", "emp", '"EMP"', "EMP"),
        ("MYSQL", {}, "", "Orders", "shop.`Orders`", "Orders"),
        ("MSSQL", {}, "dbo", "Orders", "Shop..[ORDERS]", "orders"),
        ("SQLITE", {}, "", "Orders", "main.ORDERS", "orders"),
    ],
)
def test_a_table_has_one_name_in_options_and_in_sql(dialect, kind, attributes, schema, table, in_sql, name):
    made, wanted = dialect(kind, **attributes), Dataset("table", name, "db")
    assert table_named(schema, table, "db", made) == wanted
    assert read_sql(f"SELECT * FROM {in_sql}", "db", made).reads == [wanted]
