import pytest

from jobs.models import AuditEntry, Schedule
from jobs.schedules.editing import change_schedule
from jobs.schedules.tick import launch_due
from tests.jobs.schedules.support import at, launched, skipped


@pytest.fixture
def change(admin_user):
    return lambda schedule, now, **changes: change_schedule(schedule, now=now, by=admin_user, **changes)


def test_a_time_while_disabled_is_not_made_up_for(make_schedule, change):
    schedule = make_schedule(catch_up="all")
    assert change(schedule, at(0.5), enabled=False).next_run_at is None
    launch_due(at(2))
    assert change(schedule, at(5.5), enabled=True).next_run_at == at(6)
    launch_due(at(5.6))
    assert (launched(schedule), skipped(schedule)) == ([], [])
    actions = AuditEntry.objects.order_by("id").values_list("action", flat=True)
    assert list(actions) == ["schedule.create", "schedule.disable", "schedule.enable"]


def test_moving_the_time_to_a_little_earlier_today_waits_for_tomorrow(make_schedule, change):
    schedule = make_schedule(cron="0 18 * * *")
    assert change(schedule, at(1), cron="50 12 * * *").next_run_at == at(days=1, minutes=50)


def test_an_edit_made_from_a_stale_copy_brings_no_occurrence_back(make_schedule, change):
    stale = make_schedule()
    launch_due(at(1))
    assert change(stale, at(1.5), name="renamed", every=1, unit="hours").next_run_at == at(2)


def test_an_edit_by_a_clock_that_is_behind_brings_no_occurrence_back(make_schedule, change):
    schedule = make_schedule()
    launch_due(at(1))
    assert change(schedule, at(1, seconds=-1), time_zone="Europe/Paris").next_run_at == at(2)


def test_renaming_leaves_an_occurrence_that_is_due_to_run(make_schedule, change):
    schedule = make_schedule()
    change(schedule, at(1, seconds=0.5), name="renamed")
    launch_due(at(1, seconds=1))
    assert launched(schedule) == [at(1)]


@pytest.mark.parametrize(("changes", "verb"), [({"enabled": False}, "disabled"), ({"every": 5}, "changed")])
def test_what_was_due_when_the_timing_changed_is_recorded_and_not_run(make_schedule, change, changes, verb):
    schedule = make_schedule()
    change(schedule, at(2.5), **changes)
    launch_due(at(2.6))
    assert (launched(schedule), skipped(schedule)) == ([], [(at(1), at(2), 2)])
    assert schedule.skips.get().reason == f"admin {verb} the schedule before it could run"


def test_one_kind_of_rule_replaces_the_other(make_schedule, change):
    schedule = change(make_schedule(), at(0.25), cron="@daily")
    assert (schedule.every, schedule.starts_at, schedule.next_run_at) == (None, None, at(12))
    schedule = change(schedule, at(0.5), every=2, unit="hours")
    assert (schedule.cron, schedule.next_run_at) == ("", at(2.5))


def test_a_schedule_whose_file_has_gone_can_still_be_edited(make_schedule, change, project):
    schedule = make_schedule()
    project.files.all().delete()
    (project.home / "trivial.hpl").unlink()
    change(schedule, at(0.5), file="trivial.hpl", project=project, enabled=False)
    assert not Schedule.objects.get().enabled
