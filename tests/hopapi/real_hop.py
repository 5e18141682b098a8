"""Runs the Apache Hop that HOP_HOME names, as a client or as a server on loopback."""

import json
import os
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest
import urllib3

from tests.engine.support import save_metadata
from tests.jobs.service import eventually
from tests.servers.programs import HOST, free_port

HOP_HOME = os.environ.get("HOP_HOME", "")
needs_hop = pytest.mark.skipif(not HOP_HOME, reason="HOP_HOME does not name an Apache Hop install")


def point_at(home, port, username, password, **remote):
    """Gives a project the run configurations `local`, `remote` and `export`, the last two for this server."""
    save_metadata(home, "server", "there", hostname=HOST, port=str(port), username=username, password=password)
    for kind in ("pipeline", "workflow"):
        key = f"{kind}-run-configuration"
        save_metadata(home, key, "local", engineRunConfiguration={"Local": {"rowset_size": "10000"}})
        for name in ("remote", "export"):
            settings = {"hop_server": "there", "run_config": "local", "export_resources": name == "export", **remote}
            save_metadata(home, key, name, engineRunConfiguration={"Remote": settings})


def _environment(home):
    project = {"projectName": "default", "projectHome": str(home), "configFilename": "project-config.json"}
    projects = {"enabled": True, "defaultProject": "default", "projectConfigurations": [project]}
    (home / "hop-config.json").write_text(json.dumps({"projectsConfig": projects}))
    (home / "project-config.json").write_text(json.dumps({"metadataBaseFolder": "${PROJECT_HOME}/metadata"}))
    return {**os.environ, "HOP_CONFIG_FOLDER": str(home), "HOP_AUDIT_FOLDER": str(home / "audit")}


@contextmanager
def _running(script, home, arguments, output):
    command = [Path(HOP_HOME, script), *map(str, arguments)]
    options = {"env": _environment(home), "stdout": output, "stderr": subprocess.STDOUT, "start_new_session": True}
    with subprocess.Popen(command, text=True, **options) as process:
        try:
            yield process
        finally:
            if process.poll() is None:
                os.killpg(process.pid, 9)


def hop_run(home, file, run_configuration, *arguments):
    return _running("hop-run.sh", home, ["-f", home / file, "-r", run_configuration, *arguments], subprocess.PIPE)


@contextmanager
def hop_server(home):
    """Yields its port. The login is cluster, cluster."""
    port = free_port()
    point_at(home, port, "cluster", "cluster")
    with (home / "server.log").open("w") as log, _running("hop-server.sh", home, [HOST, port], log) as process:

        def answers():
            assert process.poll() is None, (home / "server.log").read_text()
            try:
                return urllib3.request("GET", f"http://{HOST}:{port}/hop/status", retries=False, timeout=5).status
            except urllib3.exceptions.HTTPError:
                return False

        eventually(answers, 120, 0.2)
        yield port
