import pytest

from engine.errors import UnsupportedError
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
