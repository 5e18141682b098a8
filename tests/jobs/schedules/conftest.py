import pytest

from jobs.models import Worker
from jobs.queue.control import set_max_parallel
from jobs.queue.transitions import claim
from jobs.schedules.editing import create_schedule
from tests.jobs.schedules.support import NOON
from tests.jobs.support import someone
from tests.servers.fixtures import s3

__all__ = ["s3"]


@pytest.fixture
def make_schedule(project, admin_user):
    """Hourly from noon, unless it is told otherwise."""

    def make(now=NOON, **fields):
        timing = {} if fields.keys() & {"cron", "after", "on_file"} else {"every": 1, "unit": "hours"}
        defaults = {"project": project, "name": "hourly", "file": "trivial.hpl", "time_zone": "UTC", **timing}
        return create_schedule(now=now, by=admin_user, **defaults | fields)

    return make


@pytest.fixture
def start_next(db):
    """Starts the job whose turn it is, with slots to spare."""
    set_max_parallel(10, by=someone())
    worker = Worker.objects.create(name="one", machine="a")
    return lambda: claim(worker)
