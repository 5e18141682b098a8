"""Continuing, through the worker and the jobs' own processes."""

import psutil

from tests.engine.passwords import obscure_password
from tests.engine.support import START, action, assign, save, save_metadata, say, workflow
from tests.jobs.service import eventually


def shell(name, script):
    return action(name, "SHELL", insertScript=True, script=script)


def test_a_retry_continues_a_job_that_was_killed(service, tmp_path):
    hangs = f"test -e {tmp_path}/pid || {{ echo $PPID > {tmp_path}/new; mv {tmp_path}/new {tmp_path}/pid; sleep 60; }}"
    steps = shell("First", f"echo first >> {tmp_path}/done"), assign(BY="${Internal.HopControl.JobId}")
    save(service.home, "killed.hwf", workflow(START, *steps, shell("Hangs", hangs), say("Set by ${BY}")))
    first = service.launch("killed.hwf", retries=1, retry_delay_seconds=0, retries_continue=True)
    eventually((tmp_path / "pid").exists)
    psutil.Process(int((tmp_path / "pid").read_text())).kill()
    assert service.ended(first)["reason"].startswith("Cut off")
    second = service.ended(service.job(first)["retry"])
    assert (second["status"], second["continues"]) == ("completed", True)
    assert (tmp_path / "done").read_text() == "first\n"
    log = service.log(second["id"])
    assert f"Action [First] is taken over from job {first}" in log and f"Set by {first}\n" in log


def test_a_changed_file_is_refused_and_a_resolved_secret_stays_masked(service, tmp_path):
    save_metadata(service.home, "variable-resolver", "vault", **{"variable-resolver": {"HopPassword": {}}})
    learn = assign(WORD="#{vault:STORED}")
    rest = shell("Gate", f"test -e {tmp_path}/go"), say("It is ${WORD}.", "Tell")
    save(service.home, "secret.hwf", workflow(START, learn, *rest))
    first = service.run("secret.hwf", parameters={"STORED": obscure_password("open sesame")})["id"]
    save(service.home, "secret.hwf", workflow(START, learn | {"name": "Renamed"}, *rest))
    refused = service.request("POST", f"/api/jobs/{first}/continue/")
    assert refused.status == 409 and "secret.hwf has changed: the action 'Set WORD' has run" in refused.json()["detail"]
    save(service.home, "secret.hwf", workflow(START, learn, *rest))
    (tmp_path / "go").touch()
    second = service.api("POST", f"jobs/{first}/continue/?wait=30")
    assert second["status"] == "completed" and "It is ********." in service.log(second["id"])
