from datetime import timedelta

import pytest
from django.utils import timezone

from jobs.models import Job
from jobs.prepared import Prepared

pytestmark = pytest.mark.django_db


def test_a_prepared_query_is_built_once_and_takes_new_arguments_each_time():
    builds = []

    @Prepared
    def named_since(name, moment):
        builds.append(name)
        return Job.objects.filter(created_at__gte=moment, kind="pipeline", name=name)

    now = timezone.now()
    odd = Job.objects.create(name="100%s' --", kind="pipeline", created_at=now, parameters={"A": "b"})
    found = named_since.instance(odd.name, now)
    assert (found, found.created_at, found.parameters) == (odd, now, {"A": "b"})
    assert named_since.instance(odd.name, now + timedelta(microseconds=1)) is None
    assert named_since.rows("another", now) == []
    assert len(builds) == 1
