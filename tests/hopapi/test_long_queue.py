import pytest
from django.db import connection

from hopapi.models import Phase, Registration
from jobs.models import Job


@pytest.mark.skipif(connection.vendor != "sqlite", reason="Only SQLite counts the steps that it takes")
def test_a_status_takes_the_database_the_same_work_however_long_the_queue_is(idle_hop):
    def steps_after_queueing(count):
        kinds = ("pipeline", "workflow") * (count // 2)
        jobs = Job.objects.bulk_create(Job(kind=kind, name="load", file="load", trigger="hop") for kind in kinds)
        *_, last = Registration.objects.bulk_create(
            Registration(kind=job.kind, name="load", phase=Phase.STARTED, job=job) for job in jobs
        )
        steps = []
        connection.connection.set_progress_handler(lambda: steps.append(1), 100)
        try:
            assert idle_hop("pipelineStatus", name="load")["status_desc"] == "Initializing"
            assert idle_hop("workflowStatus", id=last.id)["status_desc"] == "Initializing"
            assert len(idle_hop.listed()) == 100
        finally:
            connection.connection.set_progress_handler(None, 0)
        return len(steps)

    short = steps_after_queueing(120)
    assert steps_after_queueing(1200) < 1.1 * short
