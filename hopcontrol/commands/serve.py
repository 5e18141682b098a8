"""`hopcontrol serve`: the whole service, in one command."""

import os
import socket
import sys
from collections.abc import Callable, Sequence
from functools import partial
from importlib import import_module
from pathlib import Path

from hopcontrol.startup import announce, listen, role_parser, set_up


def main(arguments: Sequence[str]) -> int:
    parser = role_parser("serve", "Start the web server, a worker and the scheduler. Ctrl-C stops all.", listens=True)
    source = parser.add_mutually_exclusive_group()
    source.add_argument("--project", type=Path, metavar="DIR", help="a Hop project's folder, to be served as it is")
    source.add_argument("--git", metavar="URL", help="a git repository, whose default branch is to be followed")
    asked = parser.parse_args(arguments)
    if asked.project and not asked.project.is_dir():
        parser.error(f"--project {asked.project} is not a folder")
    listener = listen(asked.host, asked.port)
    set_up(asked, first_user=True)

    from hopcontrol.database import disconnect
    from hopcontrol.roles import beat, web, worker
    from hopcontrol.roles.family import Family

    if asked.project:
        _serve_folder(asked.project.resolve())
    if asked.git is not None:
        _serve_repository(asked.git)
    # Imported here, it is in memory once and not in each role.
    for module in ("hopcontrol.urls", "jobs.tasks"):
        import_module(module)
    disconnect()
    announce(listener)
    roles: dict[str, Callable[[], int]] = {
        "worker": partial(_without, listener, worker.run),
        "web": partial(web.run, listener),
        "beat": partial(_without, listener, beat.run),
    }
    return Family(roles).run()


def _serve_folder(folder: Path) -> None:
    from django.utils import timezone

    from jobs.projects.catalog import serve_folder
    from jobs.projects.configuring import configure_folder

    # Before the scheduler starts, which would catch up on the schedules as they were.
    configure_folder(serve_folder(folder), timezone.now())


def _serve_repository(url: str) -> None:
    from jobs.errors import Refused
    from jobs.projects.repositories import serve_repository

    try:
        serve_repository(url, os.environ.get("HOPCONTROL_GIT_TOKEN", "").strip())
    except Refused as refusal:
        sys.exit(f"hopcontrol: --git cannot be served. {refusal}")


def _without(listener: socket.socket, run: Callable[[], int]) -> int:
    listener.close()
    return run()
