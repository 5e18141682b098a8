"""Lazily read fields arrive converted from the moment that their stream meets one which is not read so."""

import pytest

from tests.engine.support import grid, pipeline, run, transform
from tests.engine.transforms.grids import listing

SCRIPT = {"jsScripts": {"jsScript": {"jsScript_script": "var x = 1"}}}


@pytest.mark.parametrize(
    ("type", "options", "name", "expected"),
    [
        ("SelectValues", listing({"name": "n"}), "n", [1, 2]),
        ("ScriptValueMod", {**SCRIPT, **listing({"name": "x", "type": "Integer"})}, "n", [1, 2]),
        ("FieldSplitter", {"splitfield": "t", "delimiter": "-", **listing({"name": "part"})}, "n", [1, 2]),
        ("RepeatFields", {"repeats": {"field": {"source_field": "n", "target_field": "r"}}}, "r", [1, 1]),
    ],
)
def test_the_rows_of_both_keep_their_values(tmp_path, type, options, name, expected):
    (tmp_path / "a.csv").write_text("n,t\n1,a-b\n")
    fields = listing({"name": "n", "type": "Integer"}, {"name": "t", "type": "String"})
    steps = (
        transform(
            "Csv", "CSVInput", filename=tmp_path / "a.csv", separator=",", header=True, lazy_conversion=True, **fields
        ),
        grid("Grid", ["n:Integer", "t"], [["2", "c-d"]]),
        transform("Later", "BlockUntilTransformsFinish", transforms={"transform": {"name": "Csv"}}),
        transform("It", type, **options),
    )
    outcome = run(pipeline(*steps, hops=[("Csv", "It"), ("Grid", "Later"), ("Later", "It")]))
    assert [value for batch in outcome.written["It"] for value in batch.values(name)] == expected
