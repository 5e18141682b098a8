from collections.abc import Iterator
from itertools import islice

from engine.definitions.options import options, tag
from engine.kernels.spool import fit_to_keep
from engine.runtime.description import Description, Given
from engine.runtime.transform import BatchTransform
from engine.values.batch import Batch
from engine.values.sizes import BATCH_ROWS

_MULTIPLIER, _INCREMENT, _SEED_BITS = 0x5DEECE66D, 0xB, 2**48 - 1
_DISCARDED_DRAWS = 100


@options
class ReservoirSamplingOptions:
    size: str = tag("reservoir_sampling/sample_size", "sample_size", default="100", label="Sample size (rows)")
    seed: str = tag("reservoir_sampling/seed", "seed", default="1", label="Random seed")


class ReservoirSampling(BatchTransform[ReservoirSamplingOptions]):
    """A size of 0 lets every row through, and a negative one none."""

    title = "Reservoir sampling"
    category = "Statistics"

    @classmethod
    def describe(cls, options: ReservoirSamplingOptions, given: Given) -> Description:
        return Description(given.input)

    def open(self) -> None:
        self._size = self.number(self.options.size, "The sample size")
        self._draws = islice(java_doubles(self.number(self.options.seed, "The random seed")), _DISCARDED_DRAWS, None)
        self._seen = 0
        # Each place in the sample has the position of its row in `_candidates`, which also holds replaced rows.
        self._places: list[int] = []
        self._candidates: list[Batch] = []
        self._candidate_count = 0

    def process(self, batch: Batch) -> Batch:
        if self._size > 0:
            self._sample(batch)
        return batch.slice(0, 0) if self._size else batch

    def finish(self) -> None:
        if self._places:
            candidates = Batch.concat(self._candidates)
            for start in range(0, len(self._places), BATCH_ROWS):
                self.emit(candidates.take(self._places[start : start + BATCH_ROWS]))

    def _sample(self, batch: Batch) -> None:
        size, draw, first = self._size, self._draws.__next__, self._candidate_count
        taken = list(range(min(size - len(self._places), len(batch))))
        self._places += [first + row for row in taken]
        # How many numbers a row draws depends on its first one, so this cannot be done for all rows at once.
        for row in range(len(taken), len(batch)):
            if draw() < size / (self._seen + row):
                self._places[int(size * draw())] = first + len(taken)
                taken.append(row)
        self._seen += len(batch)
        if taken:
            self._candidates.append(fit_to_keep(batch.take(taken)))
            self._candidate_count += len(taken)
        if self._candidate_count > 2 * size:
            self._candidates = [fit_to_keep(Batch.concat(self._candidates).take(self._places))]
            self._places, self._candidate_count = list(range(size)), size


def java_doubles(seed: int) -> Iterator[float]:
    """What `nextDouble` of a `java.util.Random` with this seed gives."""
    state = (seed ^ _MULTIPLIER) & _SEED_BITS
    while True:
        high = (state * _MULTIPLIER + _INCREMENT) & _SEED_BITS
        state = (high * _MULTIPLIER + _INCREMENT) & _SEED_BITS
        yield ((high >> 22 << 27) + (state >> 21)) / 2**53
