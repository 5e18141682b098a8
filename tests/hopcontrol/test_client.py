import json
import os
import signal
import subprocess
import sys
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler

import pytest
import urllib3

from hopcontrol.client import following
from hopcontrol.client import service as client
from hopcontrol.command import main
from hopcontrol.commands import list as listing
from tests.jobs.service import PASSWORD, ROOT, USER
from tests.servers.git import serving_http


@pytest.fixture
def hopcontrol(service, monkeypatch, capsys):
    for name, value in {"URL": service.url, "USER": USER, "PASSWORD": PASSWORD}.items():
        monkeypatch.setenv(f"HOPCONTROL_{name}", value)

    def run(*arguments):
        return main([str(each) for each in arguments]), *capsys.readouterr()

    return run


@contextmanager
def proxy(answer):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            answer(self)

        do_POST = do_GET

        def log_message(self, *_):
            pass

    with serving_http(Handler) as url:
        yield url


def newest(service):
    return service.api("GET", "jobs/?limit=1")["results"][0]


def test_answers_that_are_cut_short_lose_and_double_no_line_and_no_job(hopcontrol, service, monkeypatch):
    seen = set()

    def cutting_each_first_answer(request):
        body = request.rfile.read(int(request.headers.get("Content-Length", 0)))
        reply = urllib3.request(request.command, service.url + request.path, body=body, headers=dict(request.headers))
        request.send_response(reply.status)
        request.send_header("Content-Length", len(reply.data))
        request.end_headers()
        request.wfile.write(reply.data if request.path in seen else reply.data[: len(reply.data) // 2])
        seen.add(request.path)

    monkeypatch.setattr(following, "_LINES_AT_ONCE", 4)
    monkeypatch.setattr(client, "_LONGEST_PAUSE_SECONDS", 0)
    before = service.launch("trivial.hpl")
    with proxy(cutting_each_first_answer) as url:
        status, out, err = hopcontrol("launch", "--url", url, "-f", "greet.hwf", "-p", "WHO=\x1b[2Jé\u2028\x07")
    assert (status, newest(service)["id"]) == (0, before + 1)
    assert out == service.log(before + 1).replace("\x1b", r"\x1b").replace("\x07", r"\x07").replace("\u2028", r"\u2028")
    assert r"Hello \x1b[2Jé" in out and len(out.splitlines()) > 4
    assert "Trying again" in err and err.endswith(f"Job {before + 1} has completed\n")


def test_the_result_is_that_of_the_last_retry_and_the_list_goes_past_a_page(hopcontrol, service, monkeypatch):
    status, out, err = hopcontrol("launch", "-f", "fails.hwf", "--retries", 2, "--retry-delay", 0)
    last = newest(service)["id"]
    assert status == 1 and out == "".join(map(service.log, range(last - 2, last + 1)))
    assert f"It is retried as job {last}\nJob {last} has failed: " in err

    monkeypatch.setattr(listing, "_LARGEST_PAGE", 2)
    listed = json.loads(hopcontrol("list", "-n", 3, "--status", "failed", "--json")[1])["jobs"]
    assert [job["id"] for job in listed] == [last, last - 1, last - 2]
    row = hopcontrol("list", "-n", 1)[1].splitlines()[1].split()
    assert (row[:2], row[-2:]) == ([str(last), "failed"], [USER, "fails.hwf"])
    assert hopcontrol("cancel", last)[0] == 1


def test_cancel_reaches_a_retry_that_waits_and_may_be_repeated(hopcontrol, service):
    number = int(hopcontrol("launch", "-f", "fails.hwf", "--retries", 1, "--detach")[1])
    retry = service.ended(number)["retry"]
    assert [hopcontrol("cancel", number)[0] for _ in range(2)] == [0, 0]
    assert service.job(retry)["status"] == "cancelled" and hopcontrol("follow", number)[0] == 1


def test_ctrl_c_leaves_the_job_running_and_says_so(hopcontrol, service):
    program = "import sys; from hopcontrol.command import main; print(main(), {'django', 'polars'} & {*sys.modules})"
    with subprocess.Popen(
        [sys.executable, "-c", program, "launch", "-f", "endless.hpl"],
        env=os.environ | {"PYTHONPATH": str(ROOT)},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    ) as command:
        command.stdout.readline()
        command.send_signal(signal.SIGTERM)
        out, err = command.communicate()
    job = newest(service)
    assert out.endswith("130 set()\n") and f"Interrupted. Job {job['id']} is not cancelled" in err
    assert job["status"] == "running" and hopcontrol("cancel", job["id"])[0] == 0


def test_a_refusal_names_its_cause_and_a_redirect_is_not_followed(hopcontrol):
    assert hopcontrol("launch", "-f", "no.hpl") == (2, "", "ERROR: file: The project 'sample' has no file 'no.hpl'\n")
    assert "branch: This field may not be blank" in hopcontrol("launch", "-f", "trivial.hpl", "-b", "")[2]
    status, _, err = hopcontrol("list", "--token", "hunter2")
    assert status == 2 and "token" in err and "hunter2" not in err

    reached = []
    with proxy(reached.append) as elsewhere:

        def redirect(request):
            request.send_response(302)
            request.send_header("Location", elsewhere)
            request.end_headers()

        with proxy(redirect) as url:
            status, _, err = hopcontrol("list", "--url", url)
    assert status == 2 and "is not followed" in err and not reached


@pytest.mark.parametrize(
    "wrong", [["--tokn=hunter2"], ["--tokn", "hunter2"], ["--token", "hunter2\nx"], ["--url", "http://a:hunter2@"]]
)
def test_bad_arguments_echo_no_secret(wrong, hopcontrol, capsys):
    with pytest.raises(SystemExit, match="9"):
        hopcontrol("list", *wrong)
    assert "hunter2" not in capsys.readouterr().err
