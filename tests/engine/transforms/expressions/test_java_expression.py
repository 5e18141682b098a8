import pytest

from engine.errors import UnsupportedError
from engine.expressions.java import expression
from tests.engine.support import grid, pipeline, prepare, run, transform

NAMES = grid("In", ["name"], [["Ana"], [None]])


def expressions(*listed):
    fields = [
        {"field_name": name, "formula_string": text, "value_type": kind, "replace_field": "".join(rest)}
        for name, text, kind, *rest in listed
    ]
    return transform("Java", "Janino", formula=fields)


def test_an_expression_sees_the_results_before_it():
    step = expressions(
        ("x", 'name == null ? "?" : name', "String", "name"),
        ("size", "name.length()", "Integer"),
        ("half", "size / 2.0", "Number"),
    )
    assert run(pipeline(NAMES, step)).rows("Java") == [("Ana", 3, 1.5), ("?", 1, 0.5)]


def test_a_null_that_java_trips_over_takes_the_error_hop():
    steps = NAMES, expressions(("size", "name.length()", "Integer")), transform("Bad", "Dummy")
    outcome = run(pipeline(*steps, errors=[("Java", "Bad")]))
    assert outcome.rows("Java") == [("Ana", 3)]
    assert [row[-1] for row in outcome.rows("Bad")] == ["UJE001"]


def test_a_result_of_another_type_is_an_error():
    assert (
        "its result 1 should be a Double" in run(pipeline(NAMES, expressions(("x", "1", "Number"))), succeeds=False).log
    )


def test_other_java_is_refused_before_the_run():
    with pytest.raises(UnsupportedError, match=r"java\.time\.Instant\.now"):
        prepare(pipeline(NAMES, expressions(("x", "java.time.Instant.now()", "String"))))


def test_large_results_are_made_a_few_rows_at_a_time(monkeypatch):
    monkeypatch.setattr(expression, "BATCH_BYTES", 1500)
    rows = grid("In", ["name"], [("a",), ("b",), ("",), ("c",), ("d",), ("e",)])
    step = expressions(("big", "name.substring(0, 1).repeat(1000)", "String"))
    outcome = run(pipeline(rows, step, transform("Bad", "Dummy"), errors=[("Java", "Bad")]))
    assert outcome.rows("Java") == [(name, name * 1000) for name in "abcde"]
    assert len(outcome.rows("Bad")) == 1
    assert max(map(len, outcome.written["Java"])) <= 2


def test_a_letter_that_the_encoding_lacks_is_an_error_for_its_row():
    step = expressions(("bytes", '"Łódź".getBytes("ISO-8859-1")', "Binary"))
    assert "ISO-8859-1 has no 'Ł'" in run(pipeline(NAMES, step), succeeds=False).log
