from tests.engine.support import grid, pipeline, run, transform


def test_cells_are_typed_and_empty_or_missing_ones_are_null():
    outcome = run(
        pipeline(grid("Grid", ["n:Integer", "day:Date:dd/MM/yyyy", "word"], [(1, "05/01/2024", "a"), ("", "")]))
    )
    assert outcome.text("Grid") == [("1", "05/01/2024", "a"), (None, None, None)]


def test_a_cell_that_does_not_fit_names_its_field_and_value():
    outcome = run(pipeline(grid("Grid", ["amount:Integer"], [("twelve",)])), succeeds=False)
    assert "amount" in outcome.result.reason
    assert "twelve" in outcome.result.reason


def test_a_field_without_a_type_is_a_string():
    batch = run(pipeline(grid("Grid", [{"name": "a"}], [["1"]]))).batch("Grid")
    assert (batch.layout["a"].type.value, batch.rows()) == ("String", [("1",)])


def test_a_length_or_precision_that_is_left_out_is_zero():
    fields = [{"name": "a", "type": "Number"}, {"name": "b", "type": "Number", "length": -1, "precision": 2}]
    layout = run(pipeline(transform("Grid", "DataGrid", fields={"field": fields}))).batch("Grid").layout
    assert [(field.length, field.precision) for field in layout] == [(0, 0), (-1, 2)]


def test_the_rows_before_a_bad_one_move_on():
    outcome = run(pipeline(grid("Rows", ["n:Integer"], [[1], [2], ["x"]])), succeeds=False)
    assert outcome.rows("Rows") == [(1,), (2,)]
