import os
from array import array
from collections.abc import Iterator
from enum import Enum
from itertools import islice

import polars as pl

from engine.definitions.options import options, tag
from engine.runtime.description import Description, Given
from engine.runtime.field_source import FieldSource
from engine.values.batch import Batch
from engine.values.field import Field
from engine.values.types import HopType, repeated


class Kind(Enum):
    NONE = ""
    NUMBER = "random number"
    INTEGER = "random integer"
    STRING = "random string"
    UUID = "random uuid"
    UUID4 = "random uuid4"
    HMAC_MD5 = "random machmacmd5"
    HMAC_SHA1 = "random machmacsha1"
    HMAC_SHA256 = "random machmacsha256"
    HMAC_SHA384 = "random machmacsha384"
    HMAC_SHA512 = "random machmacsha512"


# The kinds that follow the seed, and how many 32-bit draws each value takes.
_DRAWS = {Kind.NUMBER: 2, Kind.INTEGER: 1, Kind.STRING: 2}
_DIGEST_BYTES = {
    Kind.HMAC_MD5: 16,
    Kind.HMAC_SHA1: 20,
    Kind.HMAC_SHA256: 32,
    Kind.HMAC_SHA384: 48,
    Kind.HMAC_SHA512: 64,
}
_SHAPES = {
    Kind.NONE: (HopType.NONE, -1, -1),
    Kind.NUMBER: (HopType.NUMBER, 10, 5),
    Kind.INTEGER: (HopType.INTEGER, 10, 0),
    Kind.STRING: (HopType.STRING, 13, 0),
    **dict.fromkeys((Kind.UUID, Kind.UUID4), (HopType.STRING, 36, 0)),
    **dict.fromkeys(_DIGEST_BYTES, (HopType.STRING, 100, 0)),
}


@options
class RandomField:
    name: str = ""
    kind: Kind = tag("type", default=Kind.NONE, label="Type")


@options
class RandomValueOptions:
    fields: list[RandomField] = tag("fields/field", factory=list)
    seed: str = ""


class RandomValue(FieldSource[RandomValueOptions]):
    title = "Generate random value"
    category = "Input"

    @classmethod
    def describe(cls, options: RandomValueOptions, given: Given) -> Description:
        return Description(given.input.plus(*(Field(each.name, *_SHAPES[each.kind]) for each in options.fields)))

    def open(self) -> None:
        seed = self.options.seed
        self._seeded = _java_draws(self.number(seed, "The seed", blank=0)) if seed else None

    def process(self, batch: Batch) -> Batch:
        rows, per_row = len(batch), sum(_DRAWS.get(field.kind, 0) for field in self.options.fields)
        drawn = (
            list(islice(self._seeded, rows * per_row))
            if self._seeded
            else array("I", os.urandom(4 * rows * per_row)).tolist()
        )
        bits = pl.Series(drawn, dtype=pl.Int64)
        draws = (bits.gather_every(per_row, offset) for offset in range(per_row))
        return batch.extended(self.outgoing, *(_values(each.kind, draws, rows) for each in self.options.fields))


def _java_draws(seed: int) -> Iterator[int]:
    """The sequence that `java.util.Random` is specified to give, so that a seed gives Hop's values."""
    multiplier, state = 0x5DEECE66D, seed ^ 0x5DEECE66D
    while True:
        state = (state * multiplier + 11) % 2**48
        yield state >> 16


def _values(kind: Kind, draws: Iterator[pl.Series], rows: int) -> pl.Series:
    if kind is Kind.NUMBER:
        return (next(draws) // 2**6 * 2**27 + next(draws) // 2**5).cast(pl.Float64) * 2.0**-53
    if kind is Kind.INTEGER:
        return _signed(next(draws))
    if kind is Kind.STRING:
        return _in_base_32((_signed(next(draws)) * 2**32 + _signed(next(draws))).abs())
    if kind in _DIGEST_BYTES:
        # The digest of nothing under a random key that is thrown away is just random bytes.
        return _random_hex(_DIGEST_BYTES[kind], rows)
    return repeated(None, HopType.NONE, rows) if kind is Kind.NONE else _uuids(rows)


def _signed(draws: pl.Series) -> pl.Series:
    return (draws + 2**31) % 2**32 - 2**31


def _in_base_32(numbers: pl.Series) -> pl.Series:
    digits = pl.Series(list("0123456789abcdefghijklmnopqrstuv"))
    places = [digits.gather(numbers // 32**power % 32) for power in reversed(range(13))]
    return pl.select(pl.concat_str(places).str.strip_chars_start("0").str.pad_start(1, "0")).to_series()


def _random_hex(size: int, rows: int) -> pl.Series:
    return pl.Series(os.urandom(size * rows).hex(" ", size).split(), dtype=pl.String)


def _uuids(rows: int) -> pl.Series:
    digits = _random_hex(16, rows).str
    variant = pl.Series(list("89ab")).gather(digits.slice(16, 1).str.to_integer(base=16) % 4)
    groups = (
        digits.head(8),
        digits.slice(8, 4),
        "4" + digits.slice(13, 3),
        variant + digits.slice(17, 3),
        digits.tail(12),
    )
    return pl.select(pl.concat_str(groups, separator="-")).to_series()
