"""Ping and Telnet: whether a host answers."""

import shutil
import socket
from enum import Enum

from engine.connectors.web.settings import timeout
from engine.definitions.options import options, tag
from engine.errors import HopError
from engine.runtime.action import Action
from engine.runtime.blocking import until_stopped
from engine.runtime.description import Description, Given
from engine.runtime.participant import OptionsT
from engine.runtime.programs import run_program
from engine.runtime.result import Result

ECHO_PORT = 7
TELNET_PORT = 23


class HostCheck(Action[OptionsT]):
    @classmethod
    def describe(cls, options: OptionsT, given: Given) -> Description:
        return Description()

    def host(self, name: str) -> str:
        host = self.resolve(name).strip()
        # `ping` would read a leading dash as an option.
        if not host or host.startswith("-"):
            raise HopError(f"'{host}' is no host name" if host else "No host is set")
        return host

    def connect(self, host: str, port: int, seconds: float | None) -> None:
        try:
            until_stopped(self, lambda: socket.create_connection((host, port), seconds).close())
        except UnicodeError:
            raise HopError(f"'{host}' is no host name") from None


class PingType(Enum):
    PROGRAM = "classicPing"
    SYSTEM = "systemPing"
    BOTH = "bothPings"


@options
class PingOptions:
    hostname: str = ""
    timeout: str = tag(default="3000", label="Timeout (ms)")
    packets: str = tag("nbr_packets", "nbrPackets", default="2", label="Nr packets to send")
    kind: PingType = tag("pingtype", default=PingType.PROGRAM, label="Ping type")


class Ping(HostCheck[PingOptions]):
    title = "Ping a host"
    category = "Utility"

    def execute(self, result: Result) -> bool:
        host = self.host(self.options.hostname)
        answered = self._answers_echo_request(host)
        if answered is None or (not answered and self.options.kind is not PingType.PROGRAM):
            answered = self._answers_on_echo_port(host)
        if not answered:
            raise HopError(f"The host {host} does not answer")
        return True

    def _answers_echo_request(self, host: str) -> bool | None:
        """None where ICMP cannot be used."""
        if not shutil.which("ping"):
            return None
        packets = max(self.number(self.options.packets, "The number of packets", blank=2), 1)
        status = run_program(self, ["ping", "-c", str(packets), host], self.log.detailed, self.log.detailed)
        # Any other status is a fault of its own, such as a missing permission.
        return {0: True, 1: False}.get(status)

    def _answers_on_echo_port(self, host: str) -> bool:
        """Java's test where it may not use ICMP: a host that refuses the connection is there too."""
        self.log.basic(f"No answer to ICMP can be had, so trying TCP port {ECHO_PORT} of {host}")
        try:
            self.connect(host, ECHO_PORT, timeout(self, self.options.timeout or "300"))
        except ConnectionRefusedError:
            return True
        except OSError as error:
            self.log.basic(f"{host}: {error}")
            return False
        return True


@options
class TelnetOptions:
    hostname: str = ""
    port: str = ""
    timeout: str = tag(default="3000", label="Timeout (ms)")


class Telnet(HostCheck[TelnetOptions]):
    title = "Telnet a host"
    category = "Utility"

    def execute(self, result: Result) -> bool:
        host, port = self.host(self.options.hostname), self.number(self.options.port, "The port", blank=TELNET_PORT)
        if not 0 < port < 2**16:
            raise HopError(f"There is no port {port}")
        try:
            self.connect(host, port, timeout(self, self.options.timeout))
        except OSError as error:
            raise HopError(f"Port {port} of {host} does not answer: {error}") from None
        return True
