from jobs.models import NamedReceiver, Pool, ProjectSettings, Schedule
from jobs.schedules.keys import KEYS

SECRETS = {
    "DB_PASSWORD": "hunter2",
    "SOURCE": "postgresql://etl:hunter3@db/sales",
    "Authorization": "hunter4",
    "NOTE": "the key is hunter5",
}
ODD = {
    "no": "no",
    "A": "06:30",
    "B": "010",
    "C": "",
    "D": "null",
    "E": " x\ny: z\n",
    "F": "@é #😀",
    "<<": "*a",
    "G": "\x85",
}
EVERY_KEY = [
    {"name": "Load", "cron": "*/5 * * * *", "time_zone": "Asia/Tokyo", "parameters": SECRETS | ODD, "pools": ["books"]},
    {"name": "no", "every": 2, "unit": "days", "starts_at": "2026-10-25T02:30:00+01:00", "time_zone": "Europe/Paris"},
    {"name": "Off", "every": 7, "unit": "minutes", "enabled": False, "overlap": "allow", "catch_up": "all"},
    {"name": "Import", "on_file": "sftp://etl:hunter6@files/in/*.csv", "settle_seconds": 60, "log_level": "Debug"},
    {"name": "Alarm", "after": ["Load"], "when": "failed", "receivers": ["ops"], "run_configuration": "local"},
    {"name": "Rows", "cron": "@daily", "finish_by": "17:30", "min_rows": 5, "min_rows_percent": 50, "priority": -3},
    {"name": "Tries", "cron": "@daily", "retries": 2, "retry_delay_seconds": 0, "retries_continue": True},
    {"name": "Limits", "cron": "@daily", "time_limit_seconds": 60, "memory_limit_mb": 500},
]


def make(api, **fields):
    reply = api.post("/api/schedules/", {"file": "greet.hwf", **fields})
    assert reply.status_code == 201, reply.text
    return reply.json()["id"]


def exported(api, project):
    reply = api.get(f"/api/projects/{project.pk}/export/", headers={"Accept": "application/yaml"})
    assert reply["Content-Disposition"] == 'attachment; filename="hopcontrol.yaml"'
    return reply.text


def stored():
    return [each | {"declared": None} for each in Schedule.objects.order_by("pk").values()]


def test_committing_the_export_takes_every_key_over_as_it_is(api, project, declare, audited):
    Pool.objects.create(name="books", slots=1)
    NamedReceiver.objects.create(name="ops")
    ProjectSettings.objects.create(project=project, secrets={"KEY": "hunter5"})
    assert {"file"}.union(*EVERY_KEY) == set(KEYS)
    for fields in EVERY_KEY:
        make(api, **fields)
    before, _ = stored(), audited()
    text = exported(api, project)
    assert "hunter" not in text
    declare(text)
    assert stored() == before and all(each.managed for each in Schedule.objects.all())
    assert {each.split()[0] for each in audited()} == {"schedule.take_over"}
    assert exported(api, project) == text


def test_a_mask_is_never_stored_in_a_secrets_place(api, project, other, declare):
    make(api, name="Load", project=project.pk, cron="@daily", parameters={"DB_PASSWORD": "hunter2"})
    assert "The value of DB_PASSWORD is masked" in declare(exported(api, project), other, refused=True)


def test_namesakes_are_numbered_and_keep_their_followers(api, project, declare):
    first = make(api, name="Load", cron="@daily")
    second = make(api, name="Soon a namesake", cron="@hourly")
    follower = make(api, name="Report", after=["Soon a namesake"])
    api.patch(f"/api/schedules/{second}/", {"name": "Load"})
    declare(exported(api, project))
    found = {each.pk: (each.name, each.cron, each.after) for each in Schedule.objects.all()}
    assert found == {
        first: ("Load", "@daily", []),
        second: ("Load (2)", "@hourly", []),
        follower: ("Report", "", ["Load (2)"]),
    }


def test_it_holds_what_the_file_declares_and_no_pause_of_the_pages(api, project, declare, audited):
    NamedReceiver.objects.create(name="ops")
    declare("""
        max_parallel: 0
        receivers: [ops]
        pools: [{name: books, slots: 1}]
        schedules: [{name: A, file: trivial.hpl, cron: "@daily"}]
    """)
    api.patch(f"/api/schedules/{Schedule.objects.get().pk}/", {"enabled": False})
    audited()
    declare(text := exported(api, project))
    assert audited() == [] and "enabled" not in text
