import re
from datetime import UTC, datetime, timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from lxml import html

from jobs.models import AuditEntry, Job, Project, Queue, Status
from tests.jobs.support import HTMX

NOON = datetime(2026, 3, 10, 12, tzinfo=UTC)


def listed(response):
    return [int(number) for number in re.findall(r'<tr id="job-(\d+)"', response.text)]


def follow(client, response, label):
    links = html.fromstring(response.text).xpath(f"//nav[@class='pager']/a[text()='{label}']/@href")
    return client.get("/" + links[0]) if links else None


def test_paging_meets_every_job_once_in_both_directions_even_with_equal_times(admin_client, make_job):
    numbers = [make_job(created_at=NOON + timedelta(seconds=place // 7)).pk for place in range(65)][::-1]
    pages = [admin_client.get("/")]
    while older := follow(admin_client, pages[-1], "Older"):
        pages.append(older)
    assert [number for page in pages for number in listed(page)] == numbers
    for page, newer in zip(pages[1:], pages, strict=False):
        assert listed(follow(admin_client, page, "Newer")) == listed(newer)
    assert follow(admin_client, pages[0], "Newer") is None


def test_filters_combine_and_days_are_the_browsers(admin_client, make_job):
    late = make_job(Status.FAILED, created_at=NOON + timedelta(hours=11))
    early = make_job(Status.FAILED, "greet.hwf", created_at=NOON)
    completed = make_job(created_at=NOON)
    admin_client.cookies["zone"] = "Asia/Tokyo"
    assert listed(admin_client.get("/live/?status=failed")) == [late.pk, early.pk]
    assert listed(admin_client.get("/live/?status=failed&file=greet.hwf")) == [early.pk]
    assert listed(admin_client.get("/live/?since=2026-03-11")) == [late.pk]
    assert listed(admin_client.get("/live/?until=2026-03-10")) == [completed.pk, early.pk]
    assert "No job matches" in admin_client.get("/live/?schedule=99").text
    assert 'title="2026-03-10 21:00:00 JST"' in admin_client.get("/").text


@pytest.mark.parametrize("query", ["status=lost", "since=20266-01-01", "until=9999-12-31", "file=%00", "schedule=x"])
def test_a_bad_filter_is_named_and_left_out(admin_client, make_job, query):
    job = make_job()
    reply = admin_client.get(f"/?{query}")
    assert listed(reply) == [job.pk]
    error = html.fromstring(reply.text).get_element_by_id("filter-error").text_content().strip()
    assert re.match("(Status|From|To|File|Schedule): .* The list is not filtered by it", error)


@pytest.mark.parametrize("query", ["before=x", f"after={10**30}_1"])
def test_a_bad_page_gets_a_clear_error(admin_client, query):
    reply = admin_client.get(f"/live/?{query}", headers=HTMX)
    assert (reply.status_code, reply.json()["detail"]) == (400, "The address names no page of the list")


def test_a_page_whose_jobs_have_gone_gives_way_to_the_last_that_is_left(admin_client, make_job):
    numbers = [make_job(Status.FAILED).pk for _ in range(43)][::-1]
    last = follow(admin_client, follow(admin_client, admin_client.get("/?status=failed"), "Older"), "Older")
    Job.objects.filter(pk__in=listed(last)).delete()
    again = admin_client.get(f"/?{last.request['QUERY_STRING']}")
    assert (listed(again), follow(admin_client, again, "Older")) == (numbers[20:40], None)
    assert listed(follow(admin_client, again, "Newer")) == numbers[:20]


def test_a_queued_job_shows_its_place_and_why_it_waits(admin_client, make_job):
    last, first = make_job(Status.QUEUED), make_job(Status.QUEUED, priority=5)
    page = html.fromstring(admin_client.get("/").text)
    assert "Place 1 in the queue · No worker is taking jobs" in page.get_element_by_id(f"job-{first.pk}").text_content()
    assert "Place 2 in the queue" in admin_client.get(f"/jobs/{last.pk}/").text


@pytest.mark.parametrize("address", ["/", "/live/"])
def test_the_number_of_queries_does_not_grow_with_the_jobs(admin_client, make_job, address):
    def queries():
        with CaptureQueriesContext(connection) as captured:
            admin_client.get(address)
        return len(captured)

    Queue.load()
    make_job(Status.QUEUED)
    with_one = queries()
    for status in [*Status] * 6:
        make_job(status)
    assert queries() == with_one


def test_a_viewer_is_offered_no_action(client_as, make_job):
    job = make_job(Status.RUNNING)
    client = client_as("viewer")
    assert listed(client.get("/")) == [job.pk]
    assert "hx-post" not in client.get("/").text + client.get(f"/jobs/{job.pk}/").text


def test_a_bulk_action_says_what_it_left_alone_and_is_audited(admin_client, make_job):
    ended, running = make_job(), make_job(Status.RUNNING)
    reply = admin_client.post("/jobs/bulk/", {"action": "delete", "ids": f"{ended.pk},{running.pk}"}, headers=HTMX)
    assert f"Deleted 1 job; 1 left alone. Job {running.pk} has not ended" in reply["HX-Trigger"]
    assert list(Job.objects.all()) == [running]
    assert list(AuditEntry.objects.values_list("username", "action", "subject")) == [
        ("admin", "job.delete", str(ended))
    ]


@pytest.mark.parametrize("number", ["", "many", "-1", "9999"])
def test_a_bad_max_in_parallel_changes_nothing(admin_client, number):
    reply = admin_client.post("/queue/", {"max_parallel": number}, headers=HTMX)
    assert reply.json()["detail"].startswith("Max in parallel")
    assert Queue.load().max_parallel == 1


def test_with_several_projects_a_job_names_its_own_and_is_found_by_it(admin_client, make_job):
    make_job()
    assert "· sample" not in admin_client.get("/live/").text and "Any project" not in admin_client.get("/").text
    other = Project.objects.create(name="finance")
    job = make_job(Status.FAILED, project=other, reason=f"{other.home}/in.csv: No such file")
    page = admin_client.get(f"/?project={other.pk}")
    assert listed(page) == [job.pk]
    assert f"#{job.pk} · finance" in html.fromstring(page.text).text_content()
    assert ">in.csv: No such file" in page.text


def test_rows_are_shown_when_known_and_a_date_when_the_launch_does_not_tell_it(admin_client, make_job):
    make_job(created_at=NOON, due_at=NOON - timedelta(seconds=1), time_zone="Europe/Paris")
    make_job(created_at=NOON, due_at=NOON, time_zone="Pacific/Auckland", rows_written=0)
    make_job(created_at=NOON, due_at=NOON - timedelta(days=70), time_zone="UTC", rows_written=1234)
    admin_client.cookies["zone"] = "UTC"
    rows = html.fromstring(admin_client.get("/live/").text).xpath("//tbody/tr")
    assert [row.xpath("td/p/time/text() | td[@class='outcome']/p/text()") for row in rows] == [
        ["For 30 Dec 2025 12:00", "1,234 rows"],
        ["For 11 Mar 01:00 NZDT", "0 rows"],
        [],
    ]
