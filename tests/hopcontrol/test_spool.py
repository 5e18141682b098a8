from concurrent.futures import ThreadPoolExecutor

import pytest
from kombu import Connection


@pytest.fixture
def connect(tmp_path):
    return lambda: Connection(transport="hopcontrol.spool:Transport", transport_options={"folder": str(tmp_path)})


def test_each_message_reaches_exactly_one_of_two_readers(connect):
    def write(numbers):
        with connect() as connection, connection.SimpleQueue("q") as queue:
            for number in numbers:
                queue.put(number)

    def read():
        with connect() as connection, connection.SimpleQueue("q", no_ack=True) as queue:
            return list(iter(lambda: queue.get(timeout=20).payload, "end"))

    with ThreadPoolExecutor(4) as pool:
        readers = [pool.submit(read) for _ in range(2)]
        list(pool.map(write, [range(200), range(200, 400)]))
        write(["end", "end"])
        assert sorted(readers[0].result() + readers[1].result()) == list(range(400))


def test_a_message_that_a_power_cut_left_empty_is_passed_over(connect, tmp_path):
    with connect() as connection, connection.SimpleQueue("q") as queue:
        (tmp_path / "q/0.json").touch()
        queue.put("whole")
        assert queue.get(timeout=5).payload == "whole"
