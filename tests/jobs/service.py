"""Runs the service as real processes, and talks to it as a client would."""

import os
import re
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil
import urllib3

ROOT = Path(__file__).parents[2]
USER, PASSWORD = "boss", "a password for tests"


def eventually(look, seconds=30, every=0.05):
    """The first true answer."""
    deadline = time.monotonic() + seconds
    while not (answer := look()):
        assert time.monotonic() < deadline, f"Not within {seconds} s"
        time.sleep(every)
    return answer


def configures_a_service(variable):
    return variable in ("DATABASE_URL", "REDIS_URL", "EMAIL_URL") or variable.startswith("HOPCONTROL_")


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


class Command:
    """A command such as `hopcontrol serve` or `worker`, with its data and output in a folder."""

    def __init__(self, folder, arguments, environment):
        (folder / "user").mkdir(parents=True, exist_ok=True)
        self.environment = environment
        self.data_dir, self._output = folder / "data", folder / "output.txt"
        inherited = {name: value for name, value in os.environ.items() if not configures_a_service(name)}
        defaults = {
            "HOME": str(folder / "user"),
            "PYTHONPATH": str(ROOT),
            "PYTHONFAULTHANDLER": "1",
            "HOP_SERVER_USER": USER,
            "HOP_SERVER_PASSWORD": PASSWORD,
            "HOPCONTROL_DISK_RESERVE_MB": "4",
        }
        # First, so that an argument can name another.
        command = [
            sys.executable,
            "-m",
            "hopcontrol",
            arguments[0],
            "--data-dir",
            self.data_dir,
            *map(str, arguments[1:]),
        ]
        with self._output.open("w") as output:
            self.process = psutil.Popen(
                command, cwd=folder, env=inherited | defaults | environment, stdout=output, stderr=subprocess.STDOUT
            )

    @property
    def output(self):
        return self._output.read_text()

    def job_processes(self):
        """Those that have been given a job, and so have moved to its project's home."""
        found = []
        for process in self.process.children(recursive=True):
            with suppress(psutil.Error):
                if process.cwd() != self.process.cwd() and "inspector" not in " ".join(process.cmdline()):
                    process.info = process.as_dict(["name"])
                    found.append(process)
        return found

    def stop(self):
        if self.process.poll() is None:
            self.process.send_signal(signal.SIGINT)
            try:
                self.process.wait(15)
            except psutil.TimeoutExpired:
                # Each then prints where its threads are.
                for process in (*self.process.children(), self.process):
                    process.send_signal(signal.SIGABRT)
                    psutil.wait_procs([process], 1)
                raise AssertionError(f"It did not stop:\n{self.output[-20_000:]}") from None


class Service(Command):
    """A command that listens. Requests are made as the first user."""

    def __init__(self, folder, arguments, environment):
        super().__init__(folder, [*arguments, "--port", 0], environment)
        self._http = urllib3.PoolManager(maxsize=256, retries=False, timeout=60)
        self.headers = urllib3.make_headers(basic_auth=f"{USER}:{PASSWORD}")

    @property
    def url(self):
        def announced():
            assert self.process.poll() is None, self.output
            return re.search(r"Hop Control is at (\S+)/", self.output)

        self._url = getattr(self, "_url", None) or eventually(announced, 60)[1]
        return self._url

    def role(self, name):
        """The process of `serve`'s web, worker or beat."""
        return psutil.Process(int(re.findall(rf"Started the {name} role as process (\d+)", self.output)[-1]))

    def ready(self):
        eventually(lambda: self.request("GET", "/healthz").status == 200, 90)
        return self

    def request(self, method, path, json=None, headers=None, **options):
        headers = self.headers if headers is None else headers
        return self._http.request(method, self.url + path, json=json, headers=headers, **options)

    def api(self, method, path, **body):
        response = self.request(method, f"/api/{path}", json=body or None)
        assert response.status < 300, (response.status, response.data, self.output)
        return response.json() if response.data else None

    def launch(self, file, **options):
        return self.api("POST", "jobs/", file=file, **options)["id"]

    def job(self, number):
        return self.api("GET", f"jobs/{number}/")

    def ended(self, number):
        job = self.api("GET", f"jobs/{number}/?wait=45")
        assert job["ended_at"], (job, self.output)
        return job

    def run(self, file, **options):
        return self.ended(self.launch(file, **options))

    def started(self, file, **options):
        """Launches a job, and returns its number once it has logged something."""
        number = self.launch(file, **options)
        eventually(lambda: self.job(number)["log_lines"])
        return number

    def log(self, number):
        return self.request("GET", f"/api/jobs/{number}/log/").data.decode()

    def snapshot(self, number, execution=0):
        return self.api("GET", f"jobs/{number}/executions/{execution}/")["snapshot"]

    def clear_queue(self):
        for status in ("queued", "running"):
            if ids := [job["id"] for job in self.api("GET", f"jobs/?status={status}&limit=500")["results"]]:
                self.api("POST", "jobs/bulk/", action="cancel", ids=ids)
        eventually(lambda: not self.api("PATCH", "queue/", max_parallel=1)["running"])
