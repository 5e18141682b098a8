"""Changes what schemathesis has made up, just before it is sent."""

import os
import zlib

import schemathesis

_OWN_ROWS = ("/api/users/{id}/", "/api/tokens/{id}/")


@schemathesis.hook
def before_call(context, case, kwargs):
    body = case.body if isinstance(case.body, dict) else {}
    if zlib.crc32(ascii((case.path_parameters, case.query, body)).encode()) % 4:
        _name_what_exists(case, body)
    _keep_it_from_calling_out(body)
    if isinstance(case.query, dict) and "wait" in case.query:
        case.query["wait"] = 0
    # Or the fuzzer would lock itself out.
    if case.path in _OWN_ROWS and str(case.path_parameters.get("id")).lstrip("0") == "1":
        case.path_parameters["id"] = 2


def _name_what_exists(case, body):
    """Or nearly every request would end at its first check."""
    if case.path_parameters and case.method.upper() != "DELETE":
        case.path_parameters |= {name: 1 for name in case.path_parameters if name.endswith("id")}
    if "file" in body:
        body |= {"file": "trivial.hpl", "project": 1}
        if case.path == "/api/schedules/" and not body.get("every"):
            body["cron"] = "0 0 1 1 *"


def _keep_it_from_calling_out(body):
    if isinstance(repository := body.get("repository"), dict) and "url" in repository:
        repository["url"] = os.environ["FUZZED_GIT_URL"]
    for name in body.keys() & {"alert_webhook", "monitor_url", "openlineage_url", "url"}:
        body[name] = ""
