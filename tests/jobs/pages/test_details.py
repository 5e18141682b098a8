from datetime import UTC, datetime

import pytest
from lxml import html

from jobs.models import Execution, Status, StoredDefinition
from jobs.pages.chart import chart_of
from jobs.pages.tags import duration
from tests.engine.support import prepare
from tests.jobs.sample_project import FILES


@pytest.fixture
def page_of_killed_job(admin_client, make_job):
    """A job whose last snapshot was taken while it ran."""

    def page(file, alter):
        execution = prepare(FILES[file]).execution
        execution.run()
        snapshot = execution.snapshot() | {"ended_at": None, "result": None}
        alter(snapshot)
        job = make_job(Status.FAILED, file, ended_at=datetime.now(UTC))
        stored = StoredDefinition.objects.create(digest="digest", content=FILES[file].encode())
        Execution.objects.create(
            job=job, number=0, uid=execution.id, kind=execution.kind, stored_definition=stored, snapshot=snapshot
        )
        return html.fromstring(admin_client.get(f"/jobs/{job.pk}/").text)

    return page


def test_what_a_killed_pipeline_had_running_is_shown_as_stopped(page_of_killed_job):
    page = page_of_killed_job("trivial.hpl", lambda snapshot: snapshot["transforms"][1].update(status="Running"))
    assert page.xpath("//*[@data-name]/@class") == ["node completed", "node stopped"]


def test_what_a_killed_workflow_had_running_is_shown_as_stopped(page_of_killed_job):
    page = page_of_killed_job("greet.hwf", lambda snapshot: snapshot["actions"][1].update(result=None, ended_at=None))
    assert page.xpath("//*[@id='actions']//span[contains(@class, 'status')]/text()") == ["Success", "Stopped"]


def test_the_page_splits_the_time_and_marks_the_bottleneck(page_of_killed_job):
    def with_a_slow_start(snapshot):
        first, second = snapshot["transforms"]
        first["time"] = {"waiting_for_output": 1, "waiting_for_input": 0, "working": 3}
        second["time"] = {"working": 0.5, "waiting_for_input": 1.5, "waiting_for_output": 0}
        snapshot["bottleneck"] = first["name"]

    page = page_of_killed_job("trivial.hpl", with_a_slow_start)
    assert page.xpath("//*[@id='time-1']/td[contains(@class, 'number')]/text()") == ["3 s", "0 ms", "1 s"]
    assert page.xpath("//*[@id='time-2']//rect/@width") == ["12.50%", "37.50%", "0.00%"]
    assert page.xpath("//*[@data-name][*[@class='bottleneck']]/@data-name") == page.xpath("//*[@id='time-1']//@title")


def test_a_job_that_was_stored_without_times_shows_none(page_of_killed_job):
    def without_times(snapshot):
        del snapshot["bottleneck"]
        for copy in snapshot["transforms"]:
            del copy["time"]

    page = page_of_killed_job("trivial.hpl", without_times)
    assert page.xpath("//*[@id='copy-2']") and not page.xpath("//*[@id='times'] | //*[@class='bottleneck']")


def test_the_chart_shows_the_rows_of_each_interval_per_second():
    counts = [(10, 0, 0), (12, 200, 50), (14, 300, 150)]
    samples = [{"time": time, "rows": {"Read": read, "Write": written}} for time, read, written in counts]
    chart = chart_of(samples)
    assert (chart.top, chart.seconds) == (100, 4)
    assert chart.lines == [("Read", "0.0,0.0 50.0,0.0 100.0,50.0"), ("Write", "0.0,75.0 50.0,75.0 100.0,50.0")]
    assert chart_of(samples, "Write").top == 50
    assert chart_of(samples[:1]) is None


def test_durations_round_into_the_next_unit():
    shown = [duration(seconds) for seconds in (None, 0.0123, 0.9999, 59.99, 3599.7, 7500)]
    assert shown == ["–", "12 ms", "1 s", "1 min", "1 h", "2 h 5 min"]
