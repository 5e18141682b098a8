import pytest

from tests.engine.transforms.feeding import Rows, failure_of, rows_of

NUMBERS = Rows("n:Integer", [(n,) for n in range(60)])


@pytest.mark.parametrize("size", [4, 100])
def test_sample_rows_keeps_the_lines_in_its_ranges(size):
    rows = rows_of("SampleRows", NUMBERS, size=size, linesrange="2,4..5, 60..70", linenumfield="line")
    assert rows == [(1, 2), (3, 4), (4, 5), (59, 60)]


@pytest.mark.parametrize("part", ["1-5", "5..1"])
def test_a_range_that_makes_no_sense_is_named(part):
    assert f"has '{part}'" in failure_of("SampleRows", NUMBERS, linesrange=f"7,{part}")


@pytest.mark.parametrize("size", [1, 5, 100])
def test_a_seed_gives_the_sample_that_hop_takes(size):
    rows = rows_of("ReservoirSampling", NUMBERS, size=size, reservoir_sampling={"sample_size": 7, "seed": -42})
    assert [n for (n,) in rows] == [18, 41, 23, 10, 12, 26, 54]


@pytest.mark.parametrize(("sample_size", "expected"), [(0, NUMBERS.rows), (61, NUMBERS.rows), (-1, [])])
def test_a_sample_may_be_all_rows_or_none(sample_size, expected):
    assert rows_of("ReservoirSampling", NUMBERS, reservoir_sampling={"sample_size": sample_size}) == expected
