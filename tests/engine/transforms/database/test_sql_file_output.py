from tests.engine.connectors.databases.fixtures import step
from tests.engine.support import grid


def script(file=None, **options):
    file = {"name": "${PROJECT_HOME}/out/load", "extension": "sql", "create_parent_folder": True, **(file or {})}
    return step("Script", "SQLFileOutput", table="t", StartNewLine=True, file=file, **options)


def test_the_script_loads_the_rows_that_it_was_made_of(any_db):
    text = "it's \\n; \\"
    rows = grid("Rows", ["id:Integer", "unit label", "day:Date:dd/MM/yyyy"], [[1, text, "02/01/2024"], [None] * 3])
    any_db.run(rows, script(create=True, truncate=True, dateformat="yyyy-MM-dd"))
    any_db.act(step("Load", "SQL", sqlfromfile=True, sqlfilename="${PROJECT_HOME}/out/load.sql"))
    loaded = any_db.read("SELECT * FROM t").text("Read")
    assert [loaded[0][:2], loaded[0][2][:10], loaded[1]] == [("1", text), "2024/01/02", (None,) * 3]


def test_files_are_split_as_hop_splits_them(sqlite):
    outcome = sqlite.run(grid("Rows", ["id:Integer"], [[1], [2], [3]]), script({"splitevery": 2}, AddToResult=True))
    assert {file.name: file.read_text() for file in (sqlite.home / "out").iterdir()} == {
        "load_0.sql": "INSERT INTO t(id) VALUES (1);\n",
        "load_1.sql": "INSERT INTO t(id) VALUES (2);\nINSERT INTO t(id) VALUES (3);\n",
    }
    assert len(outcome.result.files) == 2


def test_a_letter_that_the_encoding_lacks_fails_its_row(sqlite):
    outcome = sqlite.run_with_error_hop(grid("Rows", ["city"], [["Köln"], ["Łódź"]]), script(encoding="ISO-8859-1"))
    assert (sqlite.home / "out/load.sql").read_bytes() == b"INSERT INTO t(city) VALUES ('K\xf6ln');\n"
    assert "Ł" in outcome.rows("Bad")[0][-2]
