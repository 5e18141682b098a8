"""The program that speaks through Apprise: a JSON request on its input, and a JSON answer on its output.

In a process of its own, Apprise can be ended when it hangs, and its log, which quotes URLs, reaches nobody.
"""

import json
import re
import signal
import sys
from typing import Any

from apprise import Apprise, AppriseAsset, AttachmentManager, NotifyBase, NotifyFormat, URLBase

# They reach the server's own desktop, log, devices or files.
LOCAL_SCHEMES = {
    *("dbus", "gio", "glib", "gnome", "kde", "qt", "macosx", "windows"),
    *("blink1", "cups", "cupss", "syslog", "vapid"),
}
_FILE_OPTIONS = {"template", "keyfile", "pgpkey", "pgppub", "pgpprv"}
_SCHEME = re.compile(r"([a-z0-9]+)://")
_MENTION = re.compile(r"(?<!\w)@(?=\S)")
_STATUS = re.compile(r"error=(\d{3})\b")


class Unusable(Exception):
    """Its text holds nothing of the URL that could be a secret."""


def service_for(url: str) -> NotifyBase:
    scheme = _SCHEME.match(url.lower())
    if not scheme:
        raise Unusable("Enter an Apprise URL, such as slack://TOKEN/CHANNEL, or a Slack or Teams webhook's URL")
    if scheme[1] in LOCAL_SCHEMES:
        raise Unusable(f"{scheme[0]} would use the server's own desktop, devices or files")
    options = (URLBase.parse_url(url, verify_host=False) or {}).get("qsd", {})
    if files := sorted(_FILE_OPTIONS & options.keys()):
        raise Unusable(f"The option {files[0]} would read a file of the server")
    # Whichever option names a file, Apprise has no means left to open it.
    attachments = AttachmentManager()
    attachments.remove(*attachments.schemas(), unload=False)
    asset = AppriseAsset(async_mode=False, pgp_autogen=False, pem_autogen=False)
    if (service := Apprise.instantiate(url, asset)) is not None:
        return service
    if scheme[1] in ("http", "https"):
        raise Unusable("Apprise knows no service at this address. For a JSON POST, begin it with json:// or jsons://")
    raise Unusable("Apprise cannot use this URL. Check its scheme and its tokens against Apprise's list of services")


def send(service: NotifyBase, title: str, body: str, kind: str) -> dict[str, Any]:
    """Apprise escapes the body for the service's markup, but not always the title."""
    # Some chats need no markup to take @here for a mention.
    body = _MENTION.sub("@\N{ZERO WIDTH SPACE}", body)
    result = Apprise(service).notify(body, title, kind, body_format=NotifyFormat.TEXT)
    log = "\n".join(entry.message for entry in result.logs())
    status = _STATUS.search(log)
    return {"sent": bool(result), "status": status and int(status[1]), "unreachable": "connection error" in log.lower()}


def _answer(request: dict[str, Any]) -> dict[str, Any]:
    try:
        service = service_for(request["url"])
    except Unusable as error:
        return {"unusable": str(error)}
    if "message" not in request:
        return {"service": str(service.service_name)}
    # It ends this process, even if the one that waits for it has been killed.
    signal.alarm(request["seconds"])
    return send(service, **request["message"])


if __name__ == "__main__":
    json.dump(_answer(json.load(sys.stdin)), sys.stdout)
