import json

import pytest

from engine.errors import HopError
from jobs.models import ProjectSettings
from jobs.process.setup import make_context, secrets_of
from jobs.projects import catalog
from jobs.projects.specifying import specify
from tests.jobs.projects.support import run_here, saying
from tests.jobs.support import launch
from tests.servers.git import write_files


def environment(**values):
    return json.dumps({"variables": [{"name": name, "value": value} for name, value in values.items()]})


@pytest.fixture
def etl(db, tmp_path, monkeypatch):
    files = {"main.hwf": saying("${A} ${B}"), "base.json": environment(A="base", B="base"), "b.json": environment()}
    write_files(tmp_path / "etl", files)
    write_files(tmp_path, {"prod.json": environment(B="prod", DB_PASSWORD="hunter2-secret")})
    # The check takes a process, and other tests have it.
    monkeypatch.setattr(catalog, "refresh", lambda *_, **__: None)
    return catalog.serve_folder(tmp_path / "etl")


def test_the_last_file_wins_and_one_outside_is_watched_masked_and_required(etl, tmp_path, api):
    outside = tmp_path / "prod.json"
    reply = api.patch(
        f"/api/projects/{etl.pk}/settings/", {"environment_files": [f"{etl.home}/base.json", str(outside)]}
    )
    assert reply.json()["environment_files"] == ["base.json", str(outside)]
    job = launch("main.hwf")
    assert "base prod" in run_here(job)
    assert "hunter2-secret" in secrets_of(specify(job), make_context(specify(job)))

    def fingerprint():
        return catalog.fingerprint_of(etl, None, ProjectSettings.of(etl))

    first = fingerprint()
    outside.write_text(environment(B="live"))
    second = fingerprint()
    outside.unlink()
    assert len({first, second, fingerprint()}) == 3
    with pytest.raises(HopError, match=f"The environment file {outside} does not exist"):
        run_here(job)


def test_of_an_answer_that_is_sent_back_the_edited_key_counts(etl, tmp_path, api):
    address = f"/api/projects/{etl.pk}/settings/"

    def send_back(**changes):
        reply = api.patch(address, api.get(address).json() | changes).json()
        return reply if "variables" not in reply else (reply["environment_file"], reply["environment_files"])

    both = ["base.json", "b.json"]
    assert send_back(environment_files=both) == send_back() == ("base.json", both)
    assert "Change either" in str(send_back(environment_file="c.json", environment_files=["b.json"]))
    for wrong, cause in ((["b.json", "./b.json"], "named twice"), ([str(tmp_path)], "is no file")):
        assert cause in str(send_back(environment_files=wrong))
    assert send_back(environment_file="b.json") == ("b.json", ["b.json"])
    assert send_back(environment_file="") == ("", [])
