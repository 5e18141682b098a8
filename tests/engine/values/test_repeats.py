import polars as pl

from engine.values.repeats import mostly_repeats, once_per_text


def test_each_distinct_text_is_worked_on_once():
    seen = []

    def shout(texts):
        seen.extend(texts)
        return texts + "!"

    column = pl.concat([pl.Series(["b", None, ""]), pl.Series(["é", "b"])] * 500, rechunk=False)
    assert once_per_text(shout, column).to_list() == ["b!", None, "!", "é!", "b!"] * 500
    assert sorted(seen) == ["", "b", "é"]


def test_a_column_of_nulls_stays_one():
    assert once_per_text(lambda texts: texts + "!", pl.Series([None] * 3, dtype=pl.String)).to_list() == [None] * 3


def test_only_a_long_column_with_few_texts_counts_as_repeating():
    numbers = pl.int_range(5000, eager=True)
    assert mostly_repeats((numbers % 50).cast(pl.String))
    assert not mostly_repeats(numbers.cast(pl.String))
    assert not mostly_repeats(pl.Series(["a"] * 30))
