"""schemathesis against a running service. FUZZ_EXAMPLES=100 makes a long run, with boundary values and a new seed."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.jobs.sample_project import FILES
from tests.jobs.service import ROOT

EXAMPLES = os.environ.get("FUZZ_EXAMPLES")
SHORT = ["--phases", "fuzzing", "--max-examples", "3", "--seed", "1"]
LONG = ["--phases", "coverage,fuzzing", "--max-examples", EXAMPLES]


@pytest.mark.timeout(0 if EXAMPLES else 300)
def test_no_request_gets_a_500_or_hangs(start_service, tmp_path):
    home = tmp_path / "project"
    home.mkdir()
    (home / "trivial.hpl").write_text(FILES["trivial.hpl"])
    service = start_service("--project", home)
    # So that the id 1 finds something.
    service.run("trivial.hpl")
    service.api("POST", "schedules/", name="Yearly", file="trivial.hpl", cron="0 0 1 1 *")
    token = service.api("POST", "tokens/", name="Fuzzer")["token"]
    command = [
        *(Path(sys.executable).with_name("schemathesis"), "run", f"{service.url}/api/schema/?format=json"),
        *("--header", f"Authorization: Bearer {token}", "--checks", "not_a_server_error", "--request-timeout", "30"),
        *("--exclude-path-regex", "/connections/.*/test/$", "--suppress-health-check", "all", "--no-color"),
        *("--warnings", "off"),
        *(LONG if EXAMPLES else SHORT),
    ]
    environment = os.environ | {
        "PYTHONPATH": str(ROOT),
        "SCHEMATHESIS_HOOKS": "tests.jobs.api.fuzzing_hooks",
        "FUZZED_GIT_URL": (tmp_path / "no-repository").as_uri(),
    }
    fuzzer = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    print(fuzzer.stdout, fuzzer.stderr)
    assert fuzzer.returncode == 0 and "Traceback" not in service.output, service.output[-20_000:]
    assert int(re.search(r"(\d+) generated", fuzzer.stdout)[1]) > 200
    assert service.request("GET", "/api/users/me/", headers={"Authorization": f"Bearer {token}"}).status == 200
