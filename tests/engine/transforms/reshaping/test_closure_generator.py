from tests.engine.transforms.feeding import Rows, failure_of, feed, rows_of

FIELDS = {"parent_id_field": "parent", "child_id_field": "child", "distance_field": "distance"}


def links(*rows):
    return Rows("child:Integer parent:Integer", list(rows))


def test_every_child_meets_itself_and_its_ancestors_in_hops_order():
    outcome = feed("ClosureGenerator", links((2, 0), (3, 2), (17, 3)), is_root_zero=True, **FIELDS)
    assert outcome.names("It") == ["parent", "child", "distance"]
    assert outcome.rows("It") == [(17, 17, 0), (2, 17, 2), (3, 17, 1), (2, 2, 0), (2, 3, 1), (3, 3, 0)]


def test_zero_is_an_ordinary_parent_unless_it_marks_the_root():
    assert rows_of("ClosureGenerator", links((1, 0), (0, None)), **FIELDS) == [(0, 0, 0), (0, 1, 1), (1, 1, 0)]


def test_a_loop_is_an_error():
    assert "is its own ancestor" in failure_of("ClosureGenerator", links((1, 2), (2, 1)), **FIELDS)


def test_a_link_may_come_twice_but_a_second_parent_is_an_error():
    assert rows_of("ClosureGenerator", links((2, 1), (2, 1)), **FIELDS) == [(1, 2, 1), (2, 2, 0)]
    assert "'2' has more than one parent" in failure_of("ClosureGenerator", links((2, 1), (4, 1), (2, 3)), **FIELDS)
