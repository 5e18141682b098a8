import re
import uuid

from tests.engine.support import pipeline, run, transform


def generate(*kinds, rows=None, **options):
    fields = [{"name": kind, "type": f"random {kind}"} for kind in kinds]
    source = [] if rows is None else [transform("Rows", "RowGenerator", limit=rows)]
    return run(pipeline(*source, transform("It", "RandomValue", fields={"field": fields}, **options))).batch("It")


def test_a_seed_gives_javas_sequence():
    assert generate("integer", rows=2, seed=42).values(0) == [-1170105035, 234785527]
    assert generate("number", seed=42).rows() == [(0.7275636800328681,)]
    assert int(generate("string", seed=42).values(0)[0], 32) == 5025562857975149833


def test_without_a_seed_values_are_distinct_and_well_formed():
    batch = generate("number", "string", "uuid", "machmacsha1", rows=200)
    assert [len(set(batch.values(position))) for position in range(4)] == [200] * 4
    for number, text, identifier, digest in batch.rows():
        assert 0 <= number < 1
        assert re.fullmatch("[0-9a-v]{1,13} [0-9a-f]{40}", f"{text} {digest}")
        assert str(uuid.UUID(identifier, version=4)) == identifier


def test_an_input_without_rows_gives_none():
    assert generate("integer", "string", "uuid4", rows=0).rows() == []
