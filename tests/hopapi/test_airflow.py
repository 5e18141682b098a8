"""airflow-hop-plugin's own operators and hook against a real service.

Of Airflow they need only an exception and two base classes, which stand here in place of its 150 packages.
"""

import importlib
import json
import logging
import sys
import time
from types import SimpleNamespace
from urllib.parse import urlsplit

import pytest

from tests.engine.support import grid, pipeline, transform
from tests.jobs.sample_project import write_sample_project
from tests.jobs.service import PASSWORD, USER


class AirflowException(Exception):
    pass


class BaseOperator:
    log = logging.getLogger("task")


@pytest.fixture
def connection(service, tmp_path):
    """To the service, from a Hop folder as the plugin wants it."""
    home = write_sample_project(tmp_path / "projects/etl")
    (home / "aborts.hpl").write_text(
        pipeline(grid("Rows", ["a"], [["x"]]), transform("No", "Abort", abort_option="ABORT_WITH_ERROR"))
    )
    project = {"projectName": "etl", "projectHome": "projects/etl", "configFilename": "project-config.json"}
    local = {"name": "local", "configurationVariables": [], "engineRunConfiguration": {"Local": {}}}
    (tmp_path / "config").mkdir()
    for file, content in {
        tmp_path / "config/hop-config.json": {"variables": [], "projectsConfig": {"projectConfigurations": [project]}},
        home / "project-config.json": {"config": {"variables": [{"name": "DB_PASSWORD", "value": "x"}]}},
        home / "metadata.json": {"pipeline-run-configuration": [local]},
    }.items():
        file.write_text(json.dumps(content))
    address = urlsplit(service.url)
    return SimpleNamespace(
        host=address.hostname, port=address.port, login=USER, password=PASSWORD, extra_dejson={"hop_home": tmp_path}
    )


@pytest.fixture
def operators(connection, monkeypatch, caplog):
    caplog.set_level(logging.INFO, "task")
    hook = type("BaseHook", (), {"get_connection": lambda *_: connection})
    airflow = SimpleNamespace(AirflowException=AirflowException, BaseHook=hook, BaseOperator=BaseOperator, Context=dict)
    for name in ("", ".exceptions", ".hooks.base", ".models", ".utils.context"):
        monkeypatch.setitem(sys.modules, f"airflow{name}", airflow)
    monkeypatch.setattr(importlib.import_module("airflow_hop.hooks").HopHook, "get_connection", hook.get_connection)
    module = importlib.import_module("airflow_hop.operators")
    # Between polls, in place of five seconds.
    monkeypatch.setattr(module, "time", SimpleNamespace(sleep=lambda _: time.sleep(0.05)))
    return module


def test_a_pipeline_task_waits_behind_a_full_queue_and_succeeds(operators, service, caplog):
    service.launch("endless.hpl", time_limit_seconds=1)
    operators.HopPipelineOperator("trivial.hpl", "local", "etl", "Basic").execute({})
    assert "Initializing: trivial.hpl" in caplog.text and "Out.0 - Finished processing" in caplog.text


def test_a_workflow_task_gets_its_parameters_and_its_projects_variables(operators, caplog):
    operators.HopWorkflowOperator("greet.hwf", "etl", "Basic", hop_params={"WHO": "Zoë"}).execute({})
    assert "Hello Zoë x" in caplog.text


def test_a_task_fails_with_its_job(operators):
    with pytest.raises(AirflowException, match=r"Finished \(with errors\)"):
        operators.HopPipelineOperator("aborts.hpl", "local", "etl", "Basic").execute({})
    with pytest.raises(AirflowException, match=r"Stopped \(with errors\)"):
        operators.HopWorkflowOperator("fails.hwf", "etl", "Basic").execute({})


def test_the_hook_stops_a_pipeline_and_is_told_of_a_wrong_login(operators, connection, hop):
    client = operators.HopHook("etl", None).get_conn()
    hop_id = client.register_pipeline("endless.hpl", "local")["webresult"]["id"]
    for step in (client.prepare_pipeline_exec, client.start_pipeline_execution, client.stop_pipeline_execution):
        step("endless.hpl", hop_id)
    assert hop.status_when("Stopped", hop_id)["id"] == hop_id
    client.username = "stranger"
    with pytest.raises(AirflowException, match="HTTP: Give a user name and password"):
        client.pipeline_status("endless.hpl", hop_id)
