"""What the commands that run the service share: their options, and the way into and out of a role."""

import argparse
import logging
import multiprocessing
import os
import resource
import socket
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NoReturn

import django
from django.core.exceptions import ImproperlyConfigured
from django.db import DatabaseError

from engine.errors import describe
from engine.runtime.log import LogLevel
from hopcontrol.backups.manifest import BackupError
from hopcontrol.data_folder import DATABASE_FILE, FOLDER_VARIABLE, KEY_FILE, KEY_VARIABLE, data_folder

logger = logging.getLogger(__name__)

_OPEN_FILES = 4096


def add_data_dir(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--data-dir", metavar="DIR", help="where the service keeps its data (default: .hopcontrol)")


def role_parser(command: str, description: str, *, listens: bool = False) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog=f"hopcontrol {command}", description=description)
    add_data_dir(parser)
    parser.add_argument(
        "--level",
        type=str.capitalize,
        choices=[level.value for level in LogLevel],
        help="the log level of jobs that name none (default: Basic)",
    )
    if listens:
        parser.add_argument("--host", default="127.0.0.1", help="the address to listen on (default: 127.0.0.1)")
        parser.add_argument("--port", type=int, default=8080, help="0 takes any free one (default: 8080)")
    return parser


def set_up(asked: argparse.Namespace, *, first_user: bool = False) -> None:
    """Starts Django and readies the database."""
    if asked.level:
        os.environ["HOPCONTROL_LEVEL"] = asked.level
    with failures_explained():
        start_django(data_folder(asked.data_dir))
        from hopcontrol.database import prepare_database

        prepare_database(first_user=first_user)


def start_django(data_dir: Path) -> None:
    os.environ.update({"DJANGO_SETTINGS_MODULE": "hopcontrol.settings", FOLDER_VARIABLE: str(data_dir)})
    django.setup()


def start_django_of_used_service(data_dir: Path) -> None:
    """Looks first, as Django's settings would make the folder and a key."""
    if lack := _lack_of(data_dir):
        sys.exit(f"hopcontrol: {data_dir} {lack}. Use the service's own --data-dir and environment")
    start_django(data_dir)


def _lack_of(data_dir: Path) -> str:
    # A service whose database and key are in the environment needs nothing from its folder.
    if not (data_dir.is_dir() or (os.environ.get("DATABASE_URL") and os.environ.get(KEY_VARIABLE))):
        return "does not exist"
    if not (os.environ.get("DATABASE_URL") or (data_dir / DATABASE_FILE).exists()):
        return "has no database, and DATABASE_URL is not set"
    if not (os.environ.get(KEY_VARIABLE) or (data_dir / KEY_FILE).exists()):
        return f"has no secret key, and {KEY_VARIABLE} is not set"
    return ""


@contextmanager
def failures_explained() -> Iterator[None]:
    """Exits with one line that says what went wrong."""
    try:
        yield
    except OSError as error:
        sys.exit(f"hopcontrol: {describe(error)}")
    except DatabaseError as error:
        advice = "\nBehind a pooler, end DATABASE_URL with ?options=" if "startup parameter" in str(error) else ""
        sys.exit(f"hopcontrol: the database cannot be used: {error}{advice}")
    except (ImproperlyConfigured, BackupError) as error:
        sys.exit(f"hopcontrol: {error}")


def listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET, backlog=1024
        )
    except (OSError, OverflowError) as error:
        sys.exit(f"hopcontrol: cannot listen on {host}, port {port}: {error}. Choose another with --host or --port")


def announce(listener: socket.socket) -> None:
    host, port = listener.getsockname()[:2]
    print(f"Hop Control is at http://{f'[{host}]' if ':' in host else host}:{port}/", flush=True)


def run_role(name: str, run: Callable[[], int]) -> NoReturn:
    """Exits without waiting for threads: none of them holds anything that is not in the database."""
    multiprocessing.current_process().name = name
    # The usual 1,024 open files, or the 256 of macOS, are too few for the limits that the service states.
    allowed, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    with suppress(ValueError):
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(allowed, _OPEN_FILES), most))
    code = 1
    try:
        from hopcontrol.database import confirm_key

        confirm_key()
        code = run()
    except Exception:
        logger.exception("The %s role failed", name)
    finally:
        os._exit(code)
