"""The options, the errors and the exit statuses of every command that talks to a service."""

import argparse
import os
import signal
import sys
from base64 import b64encode
from collections.abc import Callable, Sequence
from contextlib import suppress
from io import TextIOWrapper
from urllib.parse import urlsplit

from hopcontrol.client.service import Service, ServiceError, ServiceLost
from hopcontrol.options import HopRunParser
from hopcontrol.terminal import print_lines

SUCCEEDED, FAILED, NO_RESULT, INTERRUPTED = 0, 1, 2, 130

_SETTINGS = {
    "url": "the service's address",
    "token": "an API token",
    "user": "in place of a token",
    "password": "the user's password",
}


class Command(HopRunParser):
    def __init__(self, name: str, description: str) -> None:
        statuses = "2 the service refused or did not answer, 9 bad arguments."
        super().__init__(f"hopcontrol {name}", description=f"{description}, {statuses}", allow_abbrev=False)
        service = self.add_argument_group("the service")
        for setting, meaning in _SETTINGS.items():
            service.add_argument(f"--{setting}", help=f"{meaning} (default: ${_variable(setting)})")
        # What the user has to know if it is cut short now.
        self.left_behind = ""

    def read(self, arguments: Sequence[str]) -> argparse.Namespace:
        asked, unknown = self.parse_known_args(arguments)
        if unknown:
            # Without the values, of which one may be a secret behind a misspelt option.
            options = [each.partition("=")[0] for each in unknown if each.startswith("--")][:1]
            self.error(f"there is no option {options[0]}" if options else "there is an argument too many")
        return asked

    def run(self, asked: argparse.Namespace, work: Callable[[Service], int]) -> int:
        service = Service(self._url(asked), self._authorization(asked))
        if isinstance(sys.stdout, TextIOWrapper):
            sys.stdout.reconfigure(errors="backslashreplace")
        # As a CI system stops a step.
        earlier = signal.signal(signal.SIGTERM, signal.default_int_handler)
        try:
            status = work(service)
            sys.stdout.flush()
            return status
        except ServiceError as error:
            say(f"ERROR: {error}", self.left_behind if isinstance(error, ServiceLost) else "")
            return NO_RESULT
        except BrokenPipeError:
            # Python would complain as it flushes on its way out.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            say(self.left_behind)
            return INTERRUPTED
        except KeyboardInterrupt:
            say(f"Interrupted. {self.left_behind}")
            return INTERRUPTED
        finally:
            signal.signal(signal.SIGTERM, earlier)

    def _url(self, asked: argparse.Namespace) -> str:
        url = _setting(asked, "url").strip()
        if "@" in url:
            self.error("the address cannot hold a login. Give a token, or a user and a password")
        with suppress(ValueError):
            parts = urlsplit(url)
            is_plain = url.isascii() and url.isprintable() and not any(sign in url for sign in " ?#")
            if is_plain and parts.scheme in ("http", "https") and parts.hostname and parts.port != 0:
                parts.hostname.encode("idna")
                return url
        return self.error(
            f"give the service's address, such as https://hop.example.com, in --url or {_variable('url')}"
        )

    def _authorization(self, asked: argparse.Namespace) -> str:
        """An option wins over the environment, whichever kind of login that has."""
        token = (asked.token or ("" if asked.user else _setting(asked, "token"))).strip()
        if token and not (token.isascii() and token.isprintable()):
            self.error("the token holds a character that no token has")
        if token:
            return f"Bearer {token}"
        user, password = _setting(asked, "user"), _setting(asked, "password")
        if not (user and password):
            self.error(f"give a token in {_variable('token')}, or else {_variable('user')} and {_variable('password')}")
        return f"Basic {b64encode(os.fsencode(f'{user}:{password}')).decode()}"


def say(*lines: str) -> None:
    """On the standard error, so that the output is the log or the list alone."""
    print_lines(filter(None, lines), sys.stderr)


def job_number(text: str) -> int:
    if not (text.isascii() and text.isdigit() and len(text) <= 18):
        raise argparse.ArgumentTypeError("it is a job's number")
    return int(text)


def _setting(asked: argparse.Namespace, name: str) -> str:
    given = getattr(asked, name)
    return os.environ.get(_variable(name), "") if given is None else given


def _variable(setting: str) -> str:
    return f"HOPCONTROL_{setting.upper()}"
