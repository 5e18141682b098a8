from collections import Counter

from engine.values.batch import Batch
from engine.values.field import Field, Layout
from engine.values.types import HopType
from jobs.process.samplers import FirstRows, LastRows, RandomRows

NUMBERS = Layout([Field("n", HopType.INTEGER)])
BATCHES = [Batch.from_rows(NUMBERS, [(n,) for n in part]) for part in (range(2), range(2, 9), range(9, 10))]


def sampled(sampler, batches=BATCHES):
    for batch in batches:
        sampler(batch)
    return [n for (n,) in sampler.rows()]


def test_the_first_and_last_rows_are_kept_across_batches():
    assert sampled(FirstRows(3)) == [0, 1, 2]
    assert sampled(LastRows(3)) == [9, 8, 7]
    assert sorted(sampled(RandomRows(50))) == list(range(10))


def test_every_row_has_the_same_chance_whatever_its_batch():
    draws = [sampled(RandomRows(3)) for _ in range(600)]
    assert {len(set(draw)) for draw in draws} == {3}
    counts = Counter(n for draw in draws for n in draw)
    assert all(110 < counts[n] < 250 for n in range(10)), counts


def test_rows_of_another_layout_or_that_cannot_be_read_fail_nothing():
    words = Batch.from_rows(Layout([Field("word")]), [("x",)])
    assert sampled(FirstRows(3), [BATCHES[0], words, BATCHES[2]]) == [0, 1, 9]
    lazy = Batch(Layout([Field("n", HopType.INTEGER, read_as=Field("n", HopType.INTEGER))]), words.frame)
    assert [sampled(cls(3), [lazy]) for cls in (FirstRows, LastRows, RandomRows)] == [[], [], []]
