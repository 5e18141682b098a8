"""Transforms that make rows more or larger never build much more than a batch at once."""

import pytest

from engine.runtime.transform import Transform
from engine.values import sizes
from tests.engine.support import dummy, grid, pipeline, run, transform
from tests.engine.transforms.grids import listing

LIMIT = 50_000
LONG = "x" * 30_000
ROWS = 12
WIDE = [f"f{n}" for n in range(100)]
FEW = grid("In", ["s", "key"], [["a", row] for row in range(ROWS)])
ONE_WIDE = grid("In", ["s", *WIDE], [["," * 99]])


@pytest.fixture
def built(monkeypatch):
    """The size of each batch that "It" has built, with the limit set to LIMIT."""
    found, emit = [], Transform.emit

    def measuring(self, batch, to=None):
        if self.name == "It":
            found.append(batch.size)
        emit(self, batch, to)

    monkeypatch.setattr(sizes, "BATCH_BYTES", LIMIT)
    monkeypatch.setattr(Transform, "emit", measuring)
    return found


CASES = {
    "CloneRow": (ONE_WIDE, {"nrclones": 99}, 100),
    "Normaliser": (
        grid("In", WIDE, [WIDE] * 6),
        {"typefield": "of", **listing(*({"name": name, "value": name, "norm": "v"} for name in WIDE[:30]))},
        180,
    ),
    "ReplaceString": (FEW, listing({"in_stream_name": "s", "replace_string": "a", "replace_by_string": LONG}), ROWS),
    "RowGenerator": (FEW, {"limit": ROWS, **listing({"name": "s", "type": "String", "nullif": LONG})}, ROWS),
    "SplitFieldToRows3": (ONE_WIDE, {"splitfield": "s", "delimiter": ",", "newfield": "part"}, 100),
    "StringOperations": (
        FEW,
        listing({"in_stream_name": "s", "padding_type": "left", "pad_char": "x", "pad_len": len(LONG)}),
        ROWS,
    ),
    "TokenReplacementPlugin": (FEW, {"input_text": LONG, "output_field_name": "out"}, ROWS),
}


@pytest.mark.parametrize("kind", CASES)
def test_every_row_is_made_in_batches_of_about_the_limit(built, kind):
    source, options, count = CASES[kind]
    outcome = run(pipeline(source, transform("It", kind, **options)))
    assert len(outcome.batch("It")) == count
    assert max(built) < 1.5 * LIMIT < sum(built)


def test_a_share_of_errors_is_counted_from_each_row_s_own_place(built):
    rows = grid("In", ["s", "by"], [["a", "$9" if row == 1 else LONG] for row in range(ROWS)])
    replacement = {"in_stream_name": "s", "replace_string": "a", "use_regex": True, "replace_field_by_string": "by"}
    errors = {"source_transform": "It", "target_transform": "Bad", "max_pct_errors": 40, "min_pct_rows": 1}
    definition = pipeline(rows, transform("It", "ReplaceString", **listing(replacement)), dummy("Bad"), errors=[errors])
    assert run(definition, succeeds=False).copy("It").counters.rejected == 1
