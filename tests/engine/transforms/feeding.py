"""Runs one transform on rows of Python values that arrive in batches of a chosen size."""

from dataclasses import dataclass
from unittest.mock import patch

from hypothesis import settings
from hypothesis import strategies as st

from engine.values.batch import Batch
from engine.values.field import Field, Layout
from engine.values.types import HopType
from tests.engine.support import pipeline, prepare, transform

some_examples = settings(max_examples=15, deadline=None, derandomize=True, database=None)
batch_sizes = st.sampled_from([1, 2, 3, 7, 100])
small_keys = st.none() | st.integers(0, 4)


@dataclass
class Rows:
    """`fields` is a text such as "id:Integer name", or a list of Fields."""

    fields: object
    rows: list
    name: str = "In"

    def batch(self):
        if not isinstance(self.fields, str):
            return Batch.from_rows(Layout(self.fields), self.rows)
        parts = [(*each.split(":"), "String") for each in self.fields.split()]
        return Batch.from_rows(Layout(Field(name, HopType(kind)) for name, kind, *_ in parts), self.rows)


def feed(kind, *inputs, size=100_000, targets=(), error_hop=False, succeeds=True, variables=None, **options):
    """The transform is named "It". It has a hop to a Dummy for each of `targets`; its error hop goes to "Errors"."""
    targets = [*targets, *["Errors"] * error_hop]
    sources = [transform(each.name, "Dummy") for each in inputs]
    hops = [*((each.name, "It") for each in inputs), *(("It", target) for target in targets)]
    handling = {"descriptions_valuename": "why", "fields_valuename": "where", "codes_valuename": "code"}
    errors = [{"source_transform": "It", "target_transform": "Errors", **handling}] * error_hop
    dummies = [transform(target, "Dummy") for target in targets]
    definition = pipeline(*sources, transform("It", kind, **options), *dummies, hops=hops, errors=errors)
    outcome = prepare(definition, parameters=variables)
    for each in inputs:
        _write_instead(outcome.copy(each.name), each.batch(), size)
    # Or the runtime would join the small batches again.
    with patch("engine.runtime.exchange.BATCH_BYTES", 0):
        assert outcome.execution.run().success is succeeds, outcome.log
    return outcome


def rows_of(kind, *inputs, **options):
    return feed(kind, *inputs, **options).rows("It")


def failure_of(kind, *inputs, **options):
    return feed(kind, *inputs, succeeds=False, **options).result.reason


def named(*names):
    return {"field": [{"name": name} for name in names]}


def nulls_first(value):
    return (value is not None, value)


def _write_instead(copy, batch, size):
    # Marks it as fed from outside, as a producer would.
    copy.incoming[""] = []
    write = copy.write

    def write_slices(_, outlet):
        for start in range(0, max(len(batch), 1), size):
            write(batch.slice(start, size), outlet)

    copy.write = write_slices
