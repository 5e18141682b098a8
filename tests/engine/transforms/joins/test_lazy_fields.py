"""A lazily read field that a transform only passes on keeps the text that the file had."""

import pytest

from engine.values.field import Field
from engine.values.types import HopType, column_of
from tests.engine.transforms.feeding import Rows, feed, named

PRICE = Field("price", HopType.NUMBER, mask="#.#")


class LazyRows(Rows):
    def batch(self):
        price = (PRICE.but(read_as=PRICE), column_of(["1.50", "2.00"], HopType.STRING))
        return super().batch().append(price)


def lazy(name):
    return LazyRows("k:Integer", [(1,), (2,)], name)


PAIR = {"keys": {"key": "k"}, "flag_field": "flag", "reference": "A", "compare": "B"}
LOOKUP = {"key": {"name": "k", "field": "k"}, "value": {"name": "price", "rename": "out", "type": "Number"}}


@pytest.mark.parametrize(
    ("kind", "inputs", "field", "options"),
    [
        ("GroupBy", "A", "price", {"group": named("price")}),
        ("GroupBy", "A", "out", {"fields": {"field": {"aggregate": "out", "subject": "price", "type": "MIN"}}}),
        ("AnalyticQuery", "A", "out", {"fields": {"field": {"aggregate": "out", "subject": "price"}}}),
        ("Denormaliser", "A", "price", {"key_field": "k", "group": named("price")}),
        ("Normaliser", "A", "price", {"typefield": "t", "fields": {"field": {"name": "k", "value": "a", "norm": "v"}}}),
        ("RepeatFields", "A", "out", {"repeats": {"field": {"source_field": "price", "target_field": "out"}}}),
        ("StreamLookup", "AB", "out", {"from": "B", "lookup": LOOKUP}),
        ("MergeRows", "AB", "price", PAIR),
        ("SortedMerge", "AB", "price", {"fields": named("price")}),
        ("StreamSchema", "AB", "price", {"transforms": {"transform": [{"name": "A"}, {"name": "B"}]}}),
    ],
)
def test_the_text_survives(kind, inputs, field, options):
    batch = feed(kind, *map(lazy, inputs), **options).batch("It").select([field])
    assert (batch.frame.item(0, 0), batch.values(0)[0]) == ("1.50", 1.5)
