from tests.engine.transforms.feeding import Rows, feed

SALES = Rows(
    "shop a_count:Integer a_price:Number b_count:Integer b_price:Number",
    [("x", 1, 1.5, 2, 2.5), ("y", 3, None, 4, 4.5)],
)


def normalised(*fields):
    listed = [dict(zip(("name", "value", "norm"), (field, *field.split("_")), strict=True)) for field in fields]
    return feed("Normaliser", SALES, typefield="product", fields={"field": listed})


def test_each_label_becomes_a_row():
    outcome = normalised("a_count", "a_price", "b_count", "b_price")
    assert outcome.names("It") == ["shop", "product", "count", "price"]
    assert outcome.rows("It") == [("x", "a", 1, 1.5), ("x", "b", 2, 2.5), ("y", "a", 3, None), ("y", "b", 4, 4.5)]


def test_values_go_to_the_field_that_they_name_in_whatever_order_they_are_listed():
    assert normalised("a_count", "a_price", "b_price").rows("It")[:2] == [
        ("x", 2, "a", 1, 1.5),
        ("x", 2, "b", None, 2.5),
    ]


def test_a_text_field_shows_values_of_other_types_as_java_prints_them():
    fields = [{"name": name, "value": name, "norm": "shown"} for name in ("s", "n", "b")]
    rows = Rows("s n:Number b:Boolean", [("x", 1e7, True)])
    outcome = feed("Normaliser", rows, typefield="of", fields={"field": fields})
    assert outcome.rows("It") == [("s", "x"), ("n", "1.0E7"), ("b", "true")]


def test_a_value_that_the_new_field_s_type_would_change_is_an_error():
    fields = {"field": [{"name": name, "value": name, "norm": "amount"} for name in ("whole", "part")]}
    rows = Rows("whole:Integer part:Number", [(1, 2.0), (3, None), (4, 2.5)])
    outcome = feed("Normaliser", rows, typefield="of", fields=fields, succeeds=False)
    assert outcome.rows("It") == [("whole", 1), ("part", 2), ("whole", 3), ("part", None)]
    assert "A value of field 'part' would change as Integer" in outcome.result.reason
