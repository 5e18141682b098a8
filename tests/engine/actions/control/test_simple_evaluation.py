import pytest

from tests.engine.support import START, action, grid, pipeline, prepare, run, save, say, transform, workflow


def evaluate(value, **options):
    options = {"valuetype": "variable", "variablename": "V", **options}
    return prepare(workflow(START, action("Test", "SIMPLE_EVAL", **options)), parameters={"V": value}).execution.run()


@pytest.mark.parametrize(
    ("test", "holds", "fails"),
    [
        ("equal", "abc", "ABC"),
        ("different", "ABC", "abc"),
        ("contains", "b", "x"),
        ("notcontains", "x", "b"),
        ("startswith", "a", "b"),
        ("notstatwith", "b", "a"),
        ("endswith", "c", "b"),
        ("notendwith", "b", "c"),
        ("regexp", r"\p{Lower}+", "ab"),
        ("inlist", "x, abc", "ab,c"),
        ("notinlist", "ab,c", "x, abc"),
    ],
)
def test_text(test, holds, fails):
    results = [evaluate("abc", successcondition=test, comparevalue=other) for other in (holds, fails)]
    assert [(result.success, result.errors) for result in results] == [(True, 0), (False, 0)]


@pytest.mark.parametrize(
    ("test", "holds", "fails"),
    [
        ("equal", "10.0", "9"),
        ("different", "9", "1e1"),
        ("smaller", "11", "10"),
        ("smallequal", "10", "9"),
        ("greater", "9", "10"),
        ("greaterequal", "10", "11"),
        ("inlist", "1, 10", "1,2"),
        ("notinlist", "1,2", "1, 10"),
    ],
)
def test_numbers(test, holds, fails):
    results = [evaluate("10", fieldtype="number", successnumbercondition=test, comparevalue=n) for n in (holds, fails)]
    assert [result.success for result in results] == [True, False]


def test_dates_are_compared_through_the_mask_and_with_each_item_of_a_list():
    dates = {"fieldtype": "datetime", "mask": "dd/MM/yyyy"}
    between = {"successnumbercondition": "between", "minvalue": "31/01/2024", "maxvalue": "02/02/2024"}
    assert evaluate("01/02/2024", **dates, **between).success
    assert not evaluate("01/03/2024", **dates, **between).success
    assert evaluate("1/2/2024", **dates, successnumbercondition="inlist", comparevalue="01/01/2024,01/02/2024").success


def test_booleans():
    assert evaluate("yes", fieldtype="boolean").success
    assert evaluate("other", fieldtype="boolean", successbooleancondition="false").success


def test_whether_a_variable_is_set():
    assert evaluate("", variablename="${V}", successwhenvarset=True).success
    assert not evaluate("", variablename="OTHER", successwhenvarset=True).success


@pytest.mark.parametrize(
    ("options", "reason"),
    [({"fieldtype": "number"}, "'ten' is not a number"), ({"valuetype": "field"}, "no row to evaluate")],
)
def test_what_cannot_be_evaluated_is_an_error(options, reason):
    result = evaluate("ten", **options)
    assert result.errors == 1
    assert reason in result.reason


def test_a_field_is_taken_from_the_first_result_row(tmp_path):
    rows = save(tmp_path, "rows.hpl", pipeline(grid("In", ["a"], [["x"], ["y"]]), transform("Out", "RowsToResult")))
    test = action("Test", "SIMPLE_EVAL", valuetype="field", fieldname="A", comparevalue="x")
    assert run(workflow(START, action("Rows", "PIPELINE", filename=rows), test), home=tmp_path).visited[-1] == "Test"


def test_the_log_so_far_is_text_and_the_result_files_are_a_number():
    in_log = action("Log", "SIMPLE_EVAL", valuetype="logtext", successcondition="contains", comparevalue="needle")
    files = action("Files", "SIMPLE_EVAL", valuetype="resultfiles", successnumbercondition="smaller", comparevalue=1)
    assert run(workflow(START, say("a needle"), in_log, files)).visited[-1] == "Files"
    run(workflow(START, say("hay"), in_log), succeeds=False)


def test_numbers_are_compared_with_every_digit():
    assert evaluate("9007199254740993", fieldtype="number", comparevalue="9007199254740993.0").success
    assert not evaluate("9007199254740993", fieldtype="number", comparevalue="9007199254740992").success
    assert "'NaN' is not a number" in evaluate("NaN", fieldtype="number", comparevalue="1").reason


def test_a_date_that_does_not_exist_is_an_error():
    dates = {"fieldtype": "datetime", "mask": "MM/dd/yyyy", "successnumbercondition": "greater"}
    result = evaluate("25/12/2024", **dates, comparevalue="01/01/2025")
    assert not result.success
    assert "25/12/2024" in result.reason
