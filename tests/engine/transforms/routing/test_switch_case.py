from tests.engine.transforms.feeding import Rows, failure_of, feed


def switched(rows, cases, **options):
    listed = {"case": [{"value": value, "target_transform": target} for value, target in cases]}
    outcome = feed("SwitchCase", rows, targets="ABD", fieldname="x", cases=listed, **options)
    return [[value for (value,) in outcome.rows(name)] for name in "ABD"]


WORDS = Rows("x", [("red",), ("Red",), (None,), ("dark red",), ("",), ("blue",)])


def test_rows_follow_their_case_and_the_rest_go_to_the_default():
    routed = switched(WORDS, [("red", "A"), ("blue", "A"), ("red", "B")], default_target_transform="D")
    assert routed == [["red", "blue"], ["red"], ["Red", None, "dark red", ""]]


def test_an_empty_case_takes_the_nulls_and_without_a_default_other_rows_are_dropped():
    assert switched(WORDS, [("", "B")]) == [[], [None, ""], []]


def test_with_contains_the_first_case_that_fits_wins():
    routed = switched(WORDS, [("dark", "A"), ("ed", "B")], use_contains=True)
    assert routed == [["dark red"], ["red", "Red"], []]


def test_values_are_converted_to_the_type_of_the_cases():
    options = {"case_value_type": "Number", "case_value_format": "#.#", "case_value_decimal": ","}
    assert switched(Rows("x:Integer", [(2,), (3,)]), [("2,0", "A")], **options) == [[2], [], []]


def test_a_target_without_a_hop_is_an_error_once_a_row_comes():
    cases = {"case": [{"value": "red", "target_transform": "Gone"}]}
    assert feed("SwitchCase", Rows("x", []), fieldname="x", cases=cases).result.errors == 0
    assert "'Gone'" in failure_of("SwitchCase", WORDS, fieldname="x", cases=cases)
