import pytest

from engine.connectors.databases.mysql.dialect import MySQL
from engine.connectors.databases.postgresql.dialect import PostgreSQL
from engine.errors import HopError


def test_a_script_is_split_only_at_its_own_semicolons():
    script = """
        INSERT INTO "a;b" VALUES ('x;''y', 'C:\\'); -- not; this
        /* nor; this */ DO $body$ BEGIN PERFORM 1; END $body$;;
        SELECT /*+ hint; */ E'it\\'s;'
    """
    assert PostgreSQL.text.statements(script) == [
        """INSERT INTO "a;b" VALUES ('x;''y', 'C:\\')""",
        "DO $body$ BEGIN PERFORM 1; END $body$",
        "SELECT /*+ hint; */ E'it\\'s;'",
    ]


def test_mysql_has_its_own_escapes_and_comments():
    assert MySQL.text.statements("SELECT 'a\\';b', `c;d` # it's; a comment\n; SELECT 2") == [
        "SELECT 'a\\';b', `c;d`",
        "SELECT 2",
    ]


def test_only_a_question_mark_in_code_is_a_parameter():
    sql = "SELECT '?', \"?\", data ?? 'k' /* ? */ FROM t WHERE a = ?::int -- ?"
    assert PostgreSQL.text.around_marks(sql) == [
        "SELECT '?', \"?\", data ? 'k' /* ? */ FROM t WHERE a = ",
        "::int -- ?",
    ]


def test_named_parameters_become_marks():
    assert PostgreSQL.text.with_marks_for_names("SELECT {a}, '{b}', ${C}, { d e }") == (
        "SELECT ?, '{b}', ${C}, ?",
        ["a", "d e"],
    )
    with pytest.raises(HopError, match="both"):
        PostgreSQL.text.with_marks_for_names("SELECT {a}, ?")
