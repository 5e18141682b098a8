import pytest

from engine.runtime.read_ahead import read_ahead


def test_items_and_then_their_error_come_in_order():
    def failing():
        yield from (0, 1, 2)
        raise OSError("gone")

    seen = []
    with pytest.raises(OSError, match="gone"), read_ahead(failing()) as items:
        seen.extend(items)
    assert seen == [0, 1, 2]


def test_leaving_early_reads_one_item_more_at_most():
    source = iter(range(9))
    with read_ahead(source) as items:
        assert next(items) == 0
    assert next(source) == 2
