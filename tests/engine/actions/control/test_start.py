from datetime import datetime

import pytest

from engine.actions.control.start import next_occurrence
from tests.engine.support import START, prepare, run, say, wait_until, workflow

FRIDAY_NOON = datetime(2025, 1, 31, 12, 0)


@pytest.mark.parametrize(
    ("hour", "day", "expected"),
    [
        (13, {}, datetime(2025, 1, 31, 13, 0)),
        (12, {}, datetime(2025, 2, 1, 12, 0)),
        (9, {"week_day": 0}, datetime(2025, 2, 2, 9, 0)),
        (9, {"month_day": 31}, datetime(2025, 2, 28, 9, 0)),
    ],
)
def test_the_next_occurrence_lies_ahead(hour, day, expected):
    assert next_occurrence(FRIDAY_NOON, hour, 0, **day) == expected


def test_a_schedule_counts_only_with_repeat():
    assert run(workflow({**START, "schedulerType": 1, "intervalMinutes": 60}, say("now"))).said == ["now"]


@pytest.mark.parametrize(("skip_first_wait", "said"), [(False, []), (True, ["ran"])])
def test_an_interval_is_waited_before_each_round(skip_first_wait, said):
    schedule = {"repeat": True, "schedulerType": 1, "intervalMinutes": 2, "doNotWaitOnFirstExecution": skip_first_wait}
    outcome = prepare(workflow({**START, **schedule}, say("ran")))
    outcome.execution.start()
    wait_until(lambda: "Sleeping: 2 minutes" in outcome.log)
    outcome.execution.stop()
    assert outcome.execution.wait(10).stopped
    assert outcome.said == said


def test_each_round_of_a_job_has_a_date_of_its_own():
    definition = workflow({**START, "repeat": True}, say("${Internal.HopControl.DueAt}"))
    before = datetime.now().astimezone().replace(microsecond=0)
    outcome = prepare(definition, parameters={"Internal.HopControl.DueAt": "2020-02-29T00:00:00Z"})
    outcome.execution.start()
    wait_until(lambda: outcome.said)
    outcome.execution.stop()
    assert outcome.execution.wait(10).stopped
    assert datetime.fromisoformat(outcome.said[0]) >= before
