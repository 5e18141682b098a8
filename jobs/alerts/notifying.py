"""Runs jobs.alerts.notifier, so that no process of the service imports Apprise."""

import json
import os
import signal
import ssl
import subprocess
import sys
from pathlib import Path
from typing import Any

from jobs import limits
from jobs.alerts.errors import NotDelivered, require_success
from jobs.alerts.messages import Message
from jobs.models import Alert

_PROGRAM = Path(__file__).with_name("notifier.py")
_PASSED_ON = ("LD_LIBRARY_PATH", "PYTHONHOME", "PYTHONPATH", "SSL_CERT_DIR", "SSL_CERT_FILE")
# On a machine that is busy with jobs.
_START_SECONDS = 50
_KINDS = {
    Alert.Event.FAILED: "failure",
    Alert.Event.TROUBLE: "warning",
    Alert.Event.RECOVERED: "success",
    Alert.Event.RESOLVED: "success",
    Alert.Event.TEST: "info",
}


def service_of(url: str) -> str:
    """Its name, such as Slack. Nothing is sent. Raises NotDelivered if nothing could be."""
    return _ask(url=url)["service"]


def notify(alert: Alert, message: Message, url: str) -> None:
    parts = (message.headline, message.reason[: limits.APPRISE_REASON_CHARACTERS], message.link)
    said = {
        "title": f"Hop Control: {alert.event}",
        "body": "\n\n".join(filter(None, parts)),
        "kind": _KINDS[Alert.Event(alert.event)],
    }
    answer = _ask(url=url, message=said, seconds=limits.ALERT_SECONDS)
    if not answer["sent"]:
        require_success(answer["status"] or 0, "The service")
        raise NotDelivered(f"The service {'cannot be reached' if answer['unreachable'] else 'did not take the alert'}")


def _ask(**request: object) -> dict[str, Any]:
    try:
        ended = subprocess.run(
            [sys.executable, "-P", _PROGRAM],
            input=json.dumps(request).encode(),
            capture_output=True,
            env=_environment(),
            timeout=_START_SECONDS + limits.ALERT_SECONDS,
        )
    except subprocess.TimeoutExpired:
        raise NotDelivered("Apprise did not start in time") from None
    if ended.returncode == -signal.SIGALRM:
        raise NotDelivered(f"The service did not answer within {limits.ALERT_SECONDS} s")
    if ended.returncode:
        raise NotDelivered(f"Apprise failed on this URL, with the exit code {ended.returncode}")
    answer = json.loads(ended.stdout)
    if "unusable" in answer:
        raise NotDelivered(answer["unusable"])
    return answer


def _environment() -> dict[str, str]:
    """The proxies and the authorities that a webhook gets, and none of the server's logins."""
    own = {name: text for name, text in os.environ.items() if name in _PASSED_ON or name.upper().endswith("_PROXY")}
    return own | {"NETRC": os.devnull, "REQUESTS_CA_BUNDLE": ssl.get_default_verify_paths().cafile or ""}
