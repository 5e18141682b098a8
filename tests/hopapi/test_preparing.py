"""prepareExec checks a pipeline in the web process, where none of a user's code may run."""

import pytest

from tests.engine.support import pipeline, save, transform, variables
from tests.hopapi.client import configuration


@pytest.fixture
def posting(tmp_path):
    """Its run configuration has a variable that a pipeline answers, which leaves the file `asked.txt`."""
    write = transform("Out", "TextFileOutput", file={"name": f"{tmp_path}/asked", "extention": "txt"})
    save(tmp_path, "resolver.hpl", pipeline(variables("KEY"), write))
    resolver = {"filename": f"{tmp_path}/resolver.hpl", "expressionVariableName": "KEY", "outputTransformName": "Out"}
    copies = {"name": "COPIES", "value": "#{conf:3:KEY}"}
    metadata = {
        "variable-resolver": [{"name": "conf", "variable-resolver": {"Variable-Resolver-Pipeline": resolver}}],
        "pipeline-run-configuration": [{"name": "asking", "configurationVariables": [copies]}],
    }
    return lambda step: configuration(pipeline(step), metadata=metadata, run_configuration="asking")


def test_only_the_job_asks_a_pipeline_for_a_variable(hop, service, posting, tmp_path):
    service.api("PATCH", "queue/", max_parallel=0)
    hop_id = hop.ok("registerPipeline", posting(transform("Out", "Dummy", copies="${COPIES}")))["id"]
    hop.ok("prepareExec", id=hop_id)
    hop.ok("startPipeline", id=hop_id)
    assert not (tmp_path / "asked.txt").exists()

    service.api("PATCH", "queue/", max_parallel=1)

    assert hop.status_when("Finished", hop_id).all("*/transform_status/copy") == ["0", "1", "2"]
    assert (tmp_path / "asked.txt").exists()


def test_what_needs_java_is_refused_whatever_the_variables_will_be(idle_hop, posting, tmp_path):
    hop_id = idle_hop.ok("registerPipeline", posting(transform("Out", "NoSuchType")))["id"]
    assert "NoSuchType" in idle_hop("prepareExec", id=hop_id)["message"]
    assert not (tmp_path / "asked.txt").exists()


def test_a_secret_in_the_fault_is_masked(idle_hop):
    copies = pipeline(transform("Out", "Dummy", copies="${DB_PASSWORD}"))
    message = idle_hop("prepareExec", id=idle_hop.register(copies, variables={"DB_PASSWORD": "tiger-lily"}))["message"]
    assert "number of copies" in message and "tiger-lily" not in message
