from jobs.models import Status, Trigger
from jobs.queue.launching import launch


def test_a_launch_queues_the_file(project):
    job = launch("greet.hwf", trigger=Trigger.API, parameters={"WHO": "you"})
    job.refresh_from_db()
    assert (job.status, job.kind, job.parameters) == (Status.QUEUED, "workflow", {"WHO": "you"})
