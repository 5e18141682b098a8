import pytest

from jobs.schedules.editing import create_schedule
from tests.jobs.schedules.support import NOON


@pytest.fixture
def make_schedule(project, admin_user):
    """Hourly from noon, unless it is told otherwise."""

    def make(now=NOON, **fields):
        timing = {} if "cron" in fields else {"every": 1, "unit": "hours"}
        defaults = {"name": "hourly", "file": "trivial.hpl", "time_zone": "UTC", **timing}
        return create_schedule(now=now, by=admin_user, **defaults | fields)

    return make
