"""Posts an event with OpenLineage's own client, which is an extra. jobs.lineage.events gathers what it tells."""

import ssl
from typing import Any
from urllib.parse import urlsplit

import requests
from openlineage.client import event_v2 as events
from openlineage.client import facet_v2 as facets
from openlineage.client import set_producer
from openlineage.client.transport.http import HttpConfig, HttpTransport

from jobs import limits

set_producer("urn:hopcontrol")


def post_event(run: dict[str, Any], url: str, api_key: str) -> int:
    """The status of the answer. A URL without a path gets the client's usual one."""
    wanted: dict[str, Any] = {"url": url, "timeout": limits.ALERT_SECONDS}
    # Our own sender tries again, and keeps the event meanwhile.
    wanted["retry"] = {"total": 0, "status_forcelist": []}
    if urlsplit(url).path.strip("/"):
        wanted["endpoint"] = ""
    if api_key:
        wanted["auth"] = {"type": "api_key", "apiKey": api_key}
    if authorities := ssl.get_default_verify_paths().cafile:
        wanted["sslContext"] = {"caCertPath": authorities}
    transport = HttpTransport(HttpConfig.from_dict(wanted))
    # A redirect would drop the body, and pass for a success.
    transport.session.max_redirects = 0
    try:
        return transport.emit(_event(run)).status_code
    except (requests.HTTPError, requests.TooManyRedirects) as error:
        assert error.response is not None
        return error.response.status_code
    finally:
        transport.close()


def _event(run: dict[str, Any]) -> events.RunEvent:
    kind = facets.job_type_job.JobTypeJobFacet("BATCH", "HOPCONTROL", run["kind"].upper())
    error = facets.error_message_run.ErrorMessageRunFacet(run["error"], "PYTHON")
    return events.RunEvent(
        eventType=events.RunState(run["state"]),
        eventTime=run["time"],
        run=events.Run(run["id"], {"errorMessage": error} if run["error"] else {}),
        job=events.Job(run["namespace"], run["name"], {"jobType": kind}),
        inputs=[_input(each) for each in run["inputs"]],
        outputs=[_output(each) for each in run["outputs"]],
    )


def _input(dataset: dict[str, Any]) -> events.InputDataset:
    count = facets.input_statistics_input_dataset.InputStatisticsInputDatasetFacet(rowCount=dataset["rows"])
    counted: dict[str, Any] = {} if dataset["rows"] is None else {"inputStatistics": count}
    return events.InputDataset(dataset["namespace"], dataset["name"], inputFacets=counted)


def _output(dataset: dict[str, Any]) -> events.OutputDataset:
    count = facets.output_statistics_output_dataset.OutputStatisticsOutputDatasetFacet(rowCount=dataset["rows"])
    counted: dict[str, Any] = {} if dataset["rows"] is None else {"outputStatistics": count}
    lineage = facets.column_lineage_dataset
    fields = {
        column: lineage.Fields([lineage.InputField(*source) for source in sources])
        for column, sources in dataset["columns"].items()
    }
    traced: dict[str, Any] = {"columnLineage": lineage.ColumnLineageDatasetFacet(fields)} if fields else {}
    return events.OutputDataset(dataset["namespace"], dataset["name"], facets=traced, outputFacets=counted)
