import random

import polars as pl
import pytest

from engine.kernels.key_index import KeyIndex


@pytest.mark.parametrize(
    "key_of",
    [
        lambda n: (None if n == -1 else n,),
        lambda n: (min(2**63 - 4000 + n, 2**63 - 1),),
        lambda n: (n * 10**12,),
        lambda n: (None if n == 7 else f"a rather long key {n}",),
        lambda n: (n % 50 or None, str(n // 50)),
    ],
    ids=["dense", "greatest", "sparse", "text", "pairs"],
)
def test_each_key_finds_its_last_row_or_none(key_of):
    stored = [key_of(n) for n in random.Random(1).choices(range(5000), k=9000)]
    wanted = [key_of(n) for n in range(-100, 5100)]
    last_rows = {key: position for position, key in enumerate(stored)}
    found = KeyIndex(pl.DataFrame(stored, orient="row")).find(pl.DataFrame(wanted, orient="row"))
    assert found.to_list() == [last_rows.get(key) for key in wanted]
