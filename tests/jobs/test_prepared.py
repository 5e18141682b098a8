from datetime import timedelta

import pytest
from django.utils import timezone

from jobs.models import Job, Project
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


def test_a_prepared_query_gives_typed_values_related_objects_and_deferred_fields(django_assert_num_queries):
    project = Project.objects.create(name="sales", run_configurations={"pipeline": ["local"]})
    jobs = [Job.objects.create(project=project, reason="why"), Job.objects.create()]
    with django_assert_num_queries(1):
        first, second = Prepared(
            lambda: Job.objects.select_related("project").defer("reason").order_by("id")
        ).instances()
        assert (first.project.run_configurations, second.project) == (project.run_configurations, None)
    assert (first.get_deferred_fields(), first.reason, first.uuid) == ({"reason"}, "why", jobs[0].uuid)
    times = Prepared(lambda: Job.objects.order_by("id").values_list("created_at", "paused"))
    assert times.rows() == [(job.created_at, False) for job in jobs]
