import psutil

from jobs.worker.processes import WarmProcess
from tests.jobs.service import eventually, is_alive


def test_a_process_that_waits_for_its_job_dies_with_the_warm_one():
    warm = WarmProcess()
    taken = warm.take()
    try:
        waiting = psutil.Process(taken.pid)
        waiting.parent().kill()
        assert eventually(lambda: not is_alive(waiting), 5)
    finally:
        taken.close()
        warm.close()
