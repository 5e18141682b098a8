"""Whether a web service answers, for the action and the transform that check it."""

from contextlib import closing
from typing import Any

from engine.connectors.web.client import Client
from engine.connectors.web.messages import Request, header_list
from engine.connectors.web.settings import ClientSettings, timeout
from engine.connectors.web.urls import shown
from engine.definitions.options import options, tag
from engine.runtime.participant import Participant


@options
class AvailabilityOptions:
    connect_timeout: str = tag("connectTimeOut", default="", label="Connect timeout (ms)")
    read_timeout: str = tag("readTimeOut", default="", label="Read timeout (ms)")

    def client_settings(self, owner: Participant[Any]) -> ClientSettings:
        return ClientSettings(timeout(owner, self.connect_timeout), timeout(owner, self.read_timeout))


def check_available(owner: Participant[Any], settings: ClientSettings, url: str) -> None:
    """Raises HopError with the cause if it is not."""
    with closing(Client(owner, settings)) as client:
        reply = client.send(Request("GET", url.strip(), header_list([("Accept", "*/*")])), stream=True)
        reply.raise_if_refused()
        owner.log.detailed(f"{shown(reply.url)} sent {sum(map(len, client.chunks(reply)))} bytes")
