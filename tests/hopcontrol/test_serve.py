"""`hopcontrol serve` as an operator meets it."""

import io
import json
import os
import re
import signal
import socket
import subprocess
import sys

import pytest
import urllib3
from django.core.management import call_command

from hopcontrol.data_folder import make_data_folder, secret_key
from tests.engine.support import START, action, workflow
from tests.jobs.sample_project import write_sample_project
from tests.jobs.service import ROOT, Command, Service, eventually, is_alive
from tests.servers.git import Origin


@pytest.fixture
def home(tmp_path):
    return write_sample_project(tmp_path / "sample")


def test_a_first_start_makes_a_key_and_a_password_and_a_second_finds_all_as_it_was(home, tmp_path, request):
    no_user = {"HOP_SERVER_USER": "", "HOP_SERVER_PASSWORD": ""}
    first = Service(tmp_path / "service", ["serve", "--project", home, "--level", "detailed"], no_user)
    request.addfinalizer(first.stop)
    assert first.ready().url.startswith("http://127.0.0.1:")
    assert first.request("GET", "/api/jobs/", headers={}).status == 401
    assert (first.data_dir / "secret-key").stat().st_mode & 0o077 == 0
    password = re.search(r"Sign in as admin with the password (\S+)", first.output)[1]
    first.headers = urllib3.make_headers(basic_auth=f"admin:{password}")
    running, queued = first.started("endless.hpl"), first.launch("trivial.hpl")
    family = first.process.children(recursive=True)

    first.process.send_signal(signal.SIGINT)
    assert first.process.wait(15) == 0
    assert not any(map(is_alive, family)) and "Traceback" not in first.output

    folder = first.data_dir.parent
    wrong_key = Command(folder, ["worker"], first.environment | {"HOPCONTROL_SECRET_KEY": "another"})
    assert wrong_key.process.wait(30) == 1 and "encrypted with another secret key" in wrong_key.output

    second = Service(folder, ["serve"], first.environment)
    second.headers = first.headers
    try:
        assert second.ready().ended(queued).items() >= {"status": "completed", "log_level": "Detailed"}.items()
        assert re.fullmatch("Cut off: its worker .* was stopped", second.job(running)["reason"])
        assert "password" not in second.output
    finally:
        second.stop()


def test_a_killed_role_is_replaced_and_everything_dies_with_a_killed_serve(start_service, home):
    service = start_service("--project", home)
    number = service.started("endless.hpl")
    worker = service.role("worker")
    its_processes = worker.children(recursive=True)
    worker.kill()
    assert re.fullmatch("Cut off: its worker .* died", service.ended(number)["reason"])
    assert not any(map(is_alive, its_processes)) and "Execution started" in service.log(number)

    service.started("endless.hpl")
    family = service.process.children(recursive=True)
    service.process.kill()
    assert len(family) >= 5
    eventually(lambda: not any(map(is_alive, family)), seconds=5)


def test_sigterm_lets_jobs_finish_for_the_set_time_and_starts_no_others(start_service, home):
    (home / "brief.hwf").write_text(workflow(START, action("Wait", "DELAY", maximumTimeout=2, scaletime=0)))
    service = start_service("--project", home, HOPCONTROL_DRAIN_SECONDS="4", HOPCONTROL_LOG_FORMAT="json")
    service.api("PATCH", "queue/", max_parallel=2)
    endless, brief = service.started("endless.hpl"), service.launch("brief.hwf")
    eventually(lambda: service.job(brief)["status"] == "running")
    service.process.terminate()
    eventually(lambda: service.request("GET", "/healthz").status == 503)
    late = service.launch("trivial.hpl")
    assert service.ended(brief)["status"] == "completed"
    assert "shutting down" in service.job(late)["waiting"]["why"]
    assert "was stopped" in service.ended(endless)["reason"]
    assert service.process.wait(15) == 0
    entries = [json.loads(line) for line in service.output.splitlines() if not line.startswith("Hop Control is at")]
    assert [(each["role"], each["status"]) for each in entries if each.get("job") == brief] == [
        ("worker", "running"),
        ("worker", "completed"),
    ]


def test_a_port_in_use_or_a_missing_folder_gets_one_line(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        for arguments, complaint in (
            (["--port", taken.getsockname()[1]], "cannot listen on 127.0.0.1"),
            (["--project", "nowhere"], "nowhere is not a folder"),
        ):
            command = Command(tmp_path, ["serve", *arguments], {})
            assert command.process.wait(30) and complaint in command.output and "Traceback" not in command.output


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("DATABASE_URL", "postgres://hop:hunter/22@127.0.0.1/hop"),
        ("HOPCONTROL_URL", "hop.example.org"),
        ("HOPCONTROL_LEVEL", "loud"),
    ],
)
def test_a_bad_setting_gets_one_line_that_names_it(tmp_path, name, value):
    command = Command(tmp_path, ["beat"], {name: value})
    assert command.process.wait(30) == 1
    [line] = command.output.splitlines()
    assert line.startswith(f"hopcontrol: {name} ") and "hunter" not in line


def test_git_ignores_a_data_folder_in_a_repository(tmp_path):
    origin = Origin(tmp_path)
    make_data_folder(origin.copy / ".hopcontrol")
    secret_key(origin.copy / ".hopcontrol")
    assert origin.git("status", "--porcelain") == ""


def test_the_deployment_check_is_clean_behind_a_tls_proxy():
    checked = subprocess.run(
        [sys.executable, "manage.py", "check", "--deploy", "--fail-level", "WARNING"],
        cwd=ROOT,
        env=os.environ | {"HOPCONTROL_URL": "https://hop.example.org"},
        capture_output=True,
        text=True,
    )
    assert "no issues (2 silenced)" in checked.stdout, checked.stderr


def test_hsts_claims_no_other_host():
    ask = "from django.test import Client; print(Client().get('/api/', secure=True)['Strict-Transport-Security'])"
    answer = subprocess.check_output(
        [sys.executable, "manage.py", "shell", "--no-imports", "-c", ask],
        cwd=ROOT,
        env=os.environ | {"HOPCONTROL_URL": "https://hop.example.org"},
        text=True,
    )
    assert answer == "max-age=31536000\n"


def test_the_migrations_match_the_models(db):
    output = io.StringIO()
    call_command("makemigrations", dry_run=True, stdout=output)
    assert "No changes detected" in output.getvalue()


def test_the_roles_load_no_polars_which_would_cost_each_some_memory():
    modules = "hopcontrol.urls, hopcontrol.roles.web, hopcontrol.roles.worker, hopcontrol.roles.beat, jobs.tasks"
    drawing = "from jobs.graph.icons import icon_of; icon_of('Dummy')"
    program = f"import django, sys; django.setup(); import {modules}; {drawing}; print('polars' in sys.modules)"
    environment = os.environ | {"DJANGO_SETTINGS_MODULE": "hopcontrol.settings"}
    assert subprocess.check_output([sys.executable, "-c", program], cwd=ROOT, env=environment, text=True) == "False\n"
