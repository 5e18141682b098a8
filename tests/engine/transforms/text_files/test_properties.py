from tests.engine.connectors.files.trees import fields, make_tree
from tests.engine.support import grid, pipeline, run, transform

KEY_AND_VALUE = fields({"name": "key", "column": "key"}, {"name": "value", "column": "value"})


def reader(tmp_path, content, **options):
    path = make_tree(tmp_path, {"in": content}) / "in"
    return pipeline(transform("Read", "PropertyInput", file={"name": path}, fields=KEY_AND_VALUE, **options))


def test_properties_come_unescaped_and_in_javas_order(tmp_path):
    definition = reader(tmp_path, "# note\nb = caf\\u00e9\np:one \\\n  line\na=${X}\n", resolvevaluevariable=True)
    assert run(definition, parameters={"X": "1"}).rows("Read") == [("p", "one line"), ("a", "1"), ("b", "café")]


def test_an_ini_file_is_read_whole_or_by_section(tmp_path):
    content, ini = (
        "[z]\n; note\na = 1\n[y]\nb: é\n",
        {"file_type": "ini", "ini_section": True, "ini_section_field": "s"},
    )
    assert run(reader(tmp_path, content, **ini)).rows("Read") == [("a", "1", "z"), ("b", "é", "y")]
    assert run(reader(tmp_path, content, section="y", **ini)).rows("Read") == [("b", "é", "y")]
    assert "has no section [x]" in run(reader(tmp_path, content, section="x", **ini), succeeds=False).log


def test_an_ini_value_may_refer_to_another_but_not_to_itself(tmp_path):
    rows = run(reader(tmp_path, "[z]\na=1\n[y]\nb=${z/a}${no}", file_type="ini")).rows("Read")
    assert rows == [("a", "1"), ("b", "1${no}")]
    assert "refers to itself" in run(reader(tmp_path, "[z]\na=${a}", file_type="ini"), succeeds=False).log


def test_the_first_value_of_each_key_is_added_to_the_file(tmp_path):
    make_tree(tmp_path, {"out.properties": "old=1\nb=0\n"})
    file = {"name": tmp_path / "out", "extention": "properties", "append": True}
    rows = grid("Rows", ["k", "v"], [("b", "é"), ("a b", "2"), ("b", "again")])
    outcome = run(
        pipeline(rows, transform("Write", "PropertyOutput", keyfield="k", valuefield="v", comment="Hi", file=file))
    )
    comment, _, *lines = (tmp_path / "out.properties").read_text().splitlines()
    assert (comment, lines) == ("#Hi", ["a\\ b=2", "b=\\u00E9", "old=1"])
    assert len(outcome.rows("Write")) == 2
