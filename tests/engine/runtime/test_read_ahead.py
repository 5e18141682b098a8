from concurrent.futures import ThreadPoolExecutor

import pytest

from engine.kernels.read_ahead import read_ahead


def test_items_and_then_their_error_come_in_order():
    def failing():
        yield from (0, 1, 2)
        raise OSError("gone")

    seen = []
    with pytest.raises(OSError, match="gone"), ThreadPoolExecutor(1) as beside:
        seen.extend(read_ahead(failing(), beside))
    assert seen == [0, 1, 2]


def test_only_one_item_is_read_ahead():
    source = iter(range(9))
    with ThreadPoolExecutor(1) as beside:
        assert next(read_ahead(source, beside)) == 0
    assert next(source) == 2
