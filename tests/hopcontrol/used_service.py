"""Gives a service something of every kind to keep, and reads back all that it has kept."""

import subprocess

import urllib3

from tests.engine.support import START, action, workflow
from tests.jobs.sample_project import write_sample_project
from tests.jobs.service import Service

# The API gives times in the server's zone.
ENVIRONMENT = {"TZ": "UTC"}
_SECRET = "a secret of the project"
_COUNTS_ITS_RUNS = workflow(
    START,
    action("Count", "SHELL", insertScript=True, script='echo "${WORD}" >> runs.txt; grep -c "of the project" runs.txt'),
)


def serve(folder, **environment):
    return Service(folder, ["serve"], ENVIRONMENT | environment)


def use(service, repository):
    """Returns an API token that it has made."""
    write_sample_project(repository)
    (repository / "counts.hwf").write_text(_COUNTS_ITS_RUNS)
    git = ["git", "-C", repository, "-c", "user.name=Ada", "-c", "user.email=ada@example.org"]
    for arguments in (["init", "-q"], ["add", "."], ["commit", "-q", "--no-gpg-sign", "-m", "Begin"]):
        subprocess.run([*git, *arguments], check=True)
    service.api("POST", "projects/", name="Café", repository={"url": repository.as_uri(), "sync_seconds": 0})
    service.api("PATCH", "projects/1/settings/", variables={"REGION": "north"}, secrets={"WORD": _SECRET})
    service.api("POST", "projects/1/connections/", name="local", type="SQLITE", database="x.db", password="hush-hush")
    service.api("POST", "users/", username="olga", role="operator", password="the password of olga")
    service.api("PATCH", "preferences/", keep_days=36_500)
    service.api("PATCH", "queue/", max_parallel=3)
    service.api("POST", "schedules/", name="Off", file="trivial.hpl", cron="0 3 * * 1", enabled=False)
    far_off = {"every": 2, "unit": "days", "starts_at": "2900-01-01T00:00:00Z", "time_zone": "Europe/Brussels"}
    service.api("POST", "schedules/", name="Later", file="greet.hwf", parameters={"WHO": "Zoë"}, **far_off)
    service.ended(service.api("POST", "schedules/2/run/")["id"])
    for file in ("counts.hwf", "nested.hwf", "fails.hwf"):
        service.run(file)
    return service.api("POST", "tokens/", name="Script")["token"]


def read_out(service):
    """By the path in the REST API."""
    paths = ["projects/", "projects/1/settings/", "projects/1/connections/", "users/", "tokens/", "preferences/"]
    found = {path: service.api("GET", path) for path in (*paths, "schedules/", "audit/")}
    for job in service.api("GET", "jobs/")["results"]:
        path = f"jobs/{job['id']}/"
        found |= {path: job, f"{path}log/": service.log(job["id"])}
        for execution in service.api("GET", f"{path}executions/")["results"]:
            own = f"{path}executions/{execution['number']}/"
            found[own] = service.api("GET", own)
    return found


def assert_is_whole(service, expected, token):
    """It has all that was read out, and works with its commit, its secrets and the files that jobs wrote."""
    assert _only_as_much(read_out(service.ready()), expected) == expected
    assert service.request("GET", "/api/users/me/", headers={"Authorization": f"Bearer {token}"}).status == 200
    as_olga = urllib3.make_headers(basic_auth="olga:the password of olga")
    assert service.request("GET", "/api/users/me/", headers=as_olga).json()["role"] == "operator"
    assert service.api("GET", "queue/")["max_parallel"] == 3
    assert [job["id"] for job in service.api("GET", "jobs/?parameter=WHO=Zo%C3%AB")["results"]] == [1]
    job = service.run("counts.hwf")
    assert f"jobs/{job['id']}/" not in expected and "(stdout) 2" in service.log(job["id"])


def _only_as_much(found, expected):
    """A later release may answer with more keys."""
    if isinstance(found, dict) and isinstance(expected, dict):
        return {key: _only_as_much(value, expected[key]) for key, value in found.items() if key in expected}
    if isinstance(found, list) and isinstance(expected, list) and len(found) == len(expected):
        return list(map(_only_as_much, found, expected))
    return found
