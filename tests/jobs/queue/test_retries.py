from jobs.models import Status, Trigger
from jobs.records.history import retries_of


def test_the_retries_of_a_page_of_jobs_take_one_query_and_a_relaunch_is_none(make_job, django_assert_num_queries):
    first = make_job(Status.FAILED, retries=2)
    second = make_job(Status.FAILED, retries=2, attempt=2, origin=first, trigger=Trigger.RETRY)
    third = make_job(Status.QUEUED, retries=2, attempt=3, origin=second, trigger=Trigger.RETRY)
    relaunched = make_job(Status.FAILED, retries=2)
    make_job(Status.QUEUED, origin=relaunched, trigger=Trigger.PAGE)
    with django_assert_num_queries(1):
        retries = retries_of([first, second, third, relaunched])
        assert retries == {first.pk: second, second.pk: third}
        assert all(retry.carries_on for retry in retries.values())
    with django_assert_num_queries(0):
        assert retries_of([third]) == {}
