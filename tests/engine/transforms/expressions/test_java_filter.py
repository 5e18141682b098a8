from tests.engine.support import grid, pipeline, run, transform

NUMBERS = grid("In", ["n:Integer", "flag:Boolean"], [[1], [2], [3]])


def test_rows_go_to_the_true_and_false_targets():
    step = transform("Test", "JavaFilter", condition="n % 2 == ${REST}", send_true_to="Yes", send_false_to="No")
    steps = NUMBERS, step, transform("Yes", "Dummy"), transform("No", "Dummy")
    outcome = run(pipeline(*steps, hops=[("In", "Test"), ("Test", "Yes"), ("Test", "No")], parameters={"REST": 1}))
    assert (outcome.batch("Yes").values("n"), outcome.batch("No").values("n")) == ([1, 3], [2])


def test_without_targets_only_passing_rows_go_on():
    assert run(pipeline(NUMBERS, transform("Test", "JavaFilter", condition="n > 2"))).rows("Test") == [(3, None)]


def test_a_null_condition_is_an_error():
    assert "is null" in run(pipeline(NUMBERS, transform("Test", "JavaFilter", condition="flag")), succeeds=False).log
