import os
from datetime import datetime

import pytest

from engine.errors import UnsupportedError
from engine.transforms.generate.periods import BOUNDARIES
from engine.values import settings
from engine.values.calendar import day_number
from engine.values.moments import now_ms, to_datetime
from tests.engine.support import START, action, grid, pipeline, prepare, run, save, save_metadata, transform, workflow


def info(*codes):
    return transform("It", "SystemInfo", fields={"field": [{"name": code, "type": code} for code in codes]})


def test_alone_it_gives_one_row():
    before = now_ms()
    definition = pipeline(
        info("system date (fixed)", "system date (variable)", " pipeline name", "Current PID", "batch ID")
    )
    ((fixed, variable, *others),) = run(definition).rows("It")
    assert before <= fixed <= variable <= now_ms()
    assert others == ["test", os.getpid(), None]


def test_it_adds_to_each_row_of_its_input():
    definition = pipeline(grid("Rows", ["a"], [["1"], ["2"]]), info("Hostname", "User modified"), modified_user="ada")
    outcome = run(definition, properties={"HOP_SYSTEM_HOSTNAME": "etl"})
    assert outcome.rows("It") == [("1", "etl", "ada"), ("2", "etl", "ada")]


def test_it_sees_the_result_of_the_previous_action(tmp_path):
    codes = ("previous result result", "previous result nr rows")
    keep = transform("Keep", "RowsToResult")
    pipelines = {"a.hpl": pipeline(grid("Rows", ["a"], [["1"], ["2"]]), keep), "b.hpl": pipeline(info(*codes), keep)}
    actions = [action(name, "PIPELINE", filename=save(tmp_path, name, each)) for name, each in pipelines.items()]
    assert run(workflow(START, *actions), home=tmp_path).result_rows == [(True, 2)]


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("yesterday start", "2024-03-30 00:00:00"),
        ("today end", "2024-03-31 23:59:59.999"),
        ("last month end", "2024-02-29 23:59:59.999"),
        ("prev quarter start", "2023-10-01 00:00:00"),
        ("next year end", "2025-12-31 23:59:59.999"),
        ("this week start", "2024-03-25 00:00:00"),
        ("this week start us", "2024-03-31 00:00:00"),
        ("last week open end", "2024-03-29 23:59:59.999"),
    ],
)
def test_periods_follow_the_default_zone_and_locale(code, expected):
    settings.configure({"user.timezone": "Europe/Berlin", "user.language": "de", "user.country": "DE"})
    boundary = to_datetime(BOUNDARIES[code](day_number(2024, 3, 31)))
    settings.configure({})
    assert boundary == datetime.fromisoformat(expected)


def test_the_start_of_the_date_range_is_null_where_no_history_is_kept():
    assert run(pipeline(info("start date range", "workflow start date range"))).rows("It") == [(None, None)]


def test_the_start_of_the_date_range_is_refused_where_hop_would_look_it_up(tmp_path):
    save_metadata(tmp_path, "pipeline-run-configuration", "kept", executionInfoLocationName="audit")
    ranged = pipeline(info("start date range"))
    call = action("Call", "PIPELINE", filename=save(tmp_path, "ranged.hpl", ranged), run_configuration="kept")
    for definition, configuration in ((ranged, "kept"), (workflow(START, call), "")):
        with pytest.raises(UnsupportedError, match="'start date range' needs the execution information in 'audit'"):
            prepare(definition, home=tmp_path, run_configuration=configuration)


def test_the_start_of_the_workflows_range_goes_by_the_workflows_run_configuration(tmp_path):
    save_metadata(tmp_path, "workflow-run-configuration", "kept", executionInfoLocationName="audit")
    ranged = save(tmp_path, "ranged.hpl", pipeline(info("workflow start date range")))
    caller = workflow(START, action("Call", "PIPELINE", filename=ranged))
    run(caller, home=tmp_path, run_configuration="local")
    with pytest.raises(UnsupportedError, match="'workflow start date range' needs"):
        prepare(caller, home=tmp_path, run_configuration="kept")


def test_the_entry_number_counts_the_hops_from_start(tmp_path):
    child = save(tmp_path, "nr.hpl", pipeline(info("previous result entry nr"), transform("Out", "RowsToResult")))
    steps = [START, action("Aside", "DUMMY"), action("Between", "DUMMY"), action("Run", "PIPELINE", filename=child)]
    hops = [("Start", "Aside", "always"), ("Start", "Between", "always"), ("Between", "Run", "always")]
    assert run(workflow(*steps, hops=hops), home=tmp_path).result_rows == [(2,)]


@pytest.mark.parametrize(("zone", "day"), [({}, "2024-02-29"), ({"user.timezone": "America/Lima"}, "2024-02-28")])
def test_ranges_count_from_the_jobs_date_and_the_system_date_stays_real(zone, day):
    before, due = now_ms(), {"Internal.HopControl.DueAt": "2024-03-01T00:30:00+09:00"}
    outcome = run(pipeline(info("yesterday start", "system date (fixed)")), parameters=due, properties=zone)
    ((yesterday, now),) = outcome.rows("It")
    assert to_datetime(yesterday, zone_name=zone.get("user.timezone", "")) == datetime.fromisoformat(day)
    assert now >= before
