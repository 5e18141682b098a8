from datetime import UTC, datetime

import pytest

from jobs.housekeeping.project_deletion import delete_project
from jobs.models import NamedReceiver, Pool, Schedule
from jobs.queue.pools import create_pool, set_project_limit
from tests.jobs.support import HTMX, someone

LATER = datetime(2027, 3, 1, 12, 7, tzinfo=UTC)
WEEK = """
    max_parallel: 3
    pools: [{name: books, slots: 2}]
    schedules:
      - {name: Report, file: greet.hwf, after: [Load]}
      - {name: Load, file: trivial.hpl, cron: 0 2 * * *, time_zone: Asia/Tokyo, pools: [books], retries: 2}
      - {name: Poll, file: nested.hwf, every: 10, unit: minutes, parameters: {DB_PASSWORD: hunter2}}
      - {name: Import, file: greet.hwf, on_file: inbox/*.csv, parameters: {WHO: file}}
"""


def stored():
    return {each["name"]: each for each in Schedule.objects.values()}


def named(name):
    return Schedule.objects.get(name=name)


def pool_of(slots):
    return f"pools: [{{name: books, slots: {slots}}}]"


def test_it_makes_what_it_declares_and_the_second_time_nothing(declare, audited, project, api, settings):
    declare(WEEK)
    project.refresh_from_db()
    assert (named("Report").after, named("Report").time_zone, project.limit) == (["Load"], "Asia/Tokyo", 3)
    assert named("Load").next_run_at == datetime(2027, 3, 1, 17, tzinfo=UTC)
    assert len(audited()) == 6
    assert api.patch(f"/api/schedules/{named('Load').pk}/", {"enabled": False}).status_code == 200
    before, _ = stored(), audited()
    settings.TIME_ZONE = "America/Lima"
    declare(WEEK + "    # As on another machine, with another zone\n", now=LATER)
    assert (stored(), audited()) == (before, [])


def test_a_key_that_leaves_gets_its_default_and_nothing_else_moves(declare, audited, settings):
    declare(WEEK)
    before, _ = stored(), audited()
    declare(WEEK.replace(", retries: 2", "").replace("every: 10", "priority: 5, every: 10"), now=LATER)
    assert audited() == ["schedule.change Load", "schedule.change Poll"]
    assert (named("Load").retries, named("Poll").next_run_at) == (0, before["Poll"]["next_run_at"])
    declare(WEEK.replace("time_zone: Asia/Tokyo, ", ""))
    assert named("Load").time_zone == named("Report").time_zone == settings.TIME_ZONE


def test_the_switch_holds_until_the_file_changes_enabled(declare, api):
    def enabled_after(keys, switch=None):
        if switch is not None:
            api.patch(f"/api/schedules/{named('A').pk}/", {"enabled": switch})
        declare(f"schedules: [{{name: A, file: trivial.hpl, cron: '@daily', {keys}}}]")
        return named("A").enabled

    assert not enabled_after("enabled: false")
    assert enabled_after("enabled: false, retries: 1", switch=True)
    assert not enabled_after("enabled: false", switch=False)
    assert enabled_after("")
    assert not enabled_after("enabled: true, retries: 2", switch=False)


def test_a_refusal_late_in_the_file_undoes_all_of_it(declare, audited):
    declare(WEEK)
    before, _ = stored(), audited()
    changed = WEEK.replace("slots: 2", "slots: 5").replace("0 2 *", "0 3 *").replace("[Load]", "[Load], pools: [none]")
    assert "line 4: There is no pool 'none'" in declare(changed, refused=True)
    assert (stored(), audited(), Pool.objects.get().slots) == (before, [], 2)


def test_a_renamed_schedule_stays_the_same_one_unless_its_work_changes(declare):
    declare(WEEK)
    before = stored()
    declare(WEEK.replace("Load", "Nightly").replace("Poll", "Ask").replace("hunter2", "other"), now=LATER)
    assert (named("Nightly").pk, named("Report").after) == (before["Load"]["id"], ["Nightly"])
    assert named("Ask").pk != before["Poll"]["id"] and "Poll" not in stored()


def test_leader_and_follower_can_change_places(declare):
    pair = "schedules: [{{name: A, file: trivial.hpl, {}}}, {{name: B, file: greet.hwf, {}}}]"
    declare(pair.format("cron: '@daily'", "after: A"))
    declare(pair.format("after: sample/B", "cron: '@daily'"))
    assert (named("A").after, named("A").next_run_at, named("B").after) == (["B"], None, [])


def test_all_goes_with_the_file_but_jobs_and_hand_made_schedules(declare, api, make_job, project):
    declare(WEEK)
    job = make_job(schedule=named("Load"))
    api.post("/api/schedules/", {"name": "Mine", "file": "trivial.hpl", "cron": "@daily"})
    assert "it is empty. To delete its schedules" in declare(" ", refused=True)
    declare("# Nothing for now")
    job.refresh_from_db()
    project.refresh_from_db()
    assert (list(stored()), job.schedule, Pool.objects.count(), project.limit) == (["Mine"], None, 0, None)


def test_another_projects_follower_is_neither_changed_nor_orphaned(declare, other):
    follower = "schedules: [{name: Export, file: trivial.hpl, after: sample/Load}]"
    assert "line 1: There is no schedule 'sample/Load'" in declare(follower, other, refused=True)
    declare(WEEK)
    declare(follower, other)
    assert "'Load' cannot leave the file. 'other/Export' runs after 'Load'" in declare("schedules: []", refused=True)
    assert len(stored()) == 5


def test_only_a_hand_made_namesake_of_the_same_project_and_file_is_taken_over(declare, api, project, other, audited):
    made = [
        api.post("/api/schedules/", {"name": "A", "project": each.pk, "file": "greet.hwf", "cron": "@daily"}).json()
        for each in (project, other)
    ]
    audited()
    entry = "schedules: [{{name: A, file: {}, cron: '@hourly'}}]"
    assert "that runs greet.hwf was made by hand" in declare(entry.format("trivial.hpl"), refused=True)
    declare(entry.format("greet.hwf"))
    assert audited() == ["schedule.take_over A", "schedule.change A"]
    now = [(each["id"], each["managed"], each["cron"]) for each in api.get("/api/schedules/").json()["results"]]
    assert sorted(now) == [(made[0]["id"], True, "@hourly"), (made[1]["id"], False, "@daily")]


def test_a_push_changes_no_pool_of_another_project(declare, other, project):
    declare(pool_of(2))
    assert "is managed by the project 'sample', with slots: 2" in declare(pool_of(9), other, refused=True)
    declare(pool_of(2), other)
    declare(pool_of(3))
    declare(pool_of(2) + "\nmax_parallel: 1", other)
    assert Pool.objects.values_list("slots", "project").get() == (3, project.pk)
    delete_project(project, by=someone())
    assert Pool.objects.values_list("slots", "project").get() == (2, other.pk)
    delete_project(other, by=someone())
    assert not Pool.objects.exists()


def test_a_push_changes_nothing_that_was_set_by_hand(declare, project):
    create_pool("books", 2, by=someone())
    set_project_limit(project, 4, by=someone())
    declare(pool_of(2) + "\nmax_parallel: 50")
    assert "was made by hand" in declare(pool_of(9), refused=True)
    project.refresh_from_db()
    assert project.limit == 4
    declare("")
    assert Pool.objects.values_list("slots", "project").get() == (2, None)


def test_a_pool_that_leaves_while_it_is_in_use_stays(declare, make_job):
    declare(pool_of(1))
    make_job("queued", pools=["books"])
    declare("")
    assert Pool.objects.values_list("slots", "project").get() == (1, None)


def test_the_projects_receivers_must_exist(declare, project):
    assert "line 2: There is no receiver 'ops'" in declare("max_parallel: 1\nreceivers: ops", refused=True)
    NamedReceiver.objects.create(name="ops")
    declare("receivers: ops")
    project.refresh_from_db()
    assert project.declared_receivers == ["ops"]


@pytest.fixture
def pages(client, admin_user):
    client.force_login(admin_user)
    return client


def test_pages_and_rest_say_where_to_edit_and_can_still_pause_and_run(declare, api, pages):
    declare(WEEK)
    schedule, pool = f"/schedules/{named('Poll').pk}/", f"/api/pools/{Pool.objects.get().pk}/"
    before = stored()
    for reply in [
        api.patch(f"/api{schedule}", {"every": 5}),
        api.patch(f"/api{schedule}", {"enabled": False, "name": "New"}),
        api.delete(f"/api{schedule}"),
        api.patch(pool, {"slots": 9}),
        api.delete(pool),
        pages.get(f"{schedule}edit/", headers=HTMX),
        pages.post(f"{schedule}delete/", headers=HTMX),
    ]:
        assert reply.status_code == 409
        assert "managed in hopcontrol.yaml of the project 'sample'. Change it there" in reply.json()["detail"]
    assert stored() == before and api.get(pool).json()["managed"]
    for address in ("/", schedule, "/workers/"):
        assert "hopcontrol.yaml" in (page := pages.get(address).text) and f"{schedule}edit/" not in page
    assert api.post(f"/api{schedule}run/").status_code == 201
    sent_back = api.get(f"/api{schedule}").json() | {"enabled": False}
    assert api.patch(f"/api{schedule}", sent_back).json()["enabled"] is False
    assert pages.post(f"{schedule}enable/", headers=HTMX).status_code == 204
    assert named("Poll").enabled


def test_a_namesake_that_is_made_by_hand_later_is_left_alone(declare, api):
    declare(WEEK)
    api.post("/api/schedules/", {"name": "Load", "file": "trivial.hpl", "cron": "@daily"})
    before = list(Schedule.objects.order_by("pk").values())
    declare(WEEK)
    assert list(Schedule.objects.order_by("pk").values()) == before
