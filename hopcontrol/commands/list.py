"""`hopcontrol list`: a service's latest jobs."""

import json
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from itertools import islice
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from hopcontrol.client.command import SUCCEEDED, Command
from hopcontrol.client.service import Service
from hopcontrol.terminal import print_lines

_LARGEST_PAGE = 500
_HEADINGS = ("JOB", "STATUS", "LAUNCHED", "DURATION", "BY", "FILE")


def main(arguments: Sequence[str]) -> int:
    command = Command("list", "List a service's jobs, the newest first. Exit status: 0 listed")
    add = command.add_argument
    filters = [
        add("-f", "--file", help="only the jobs of this .hpl or .hwf, from the project's home"),
        add("-j", "--project", help="only those of the project with this name or number"),
        add("--status", help="queued, running, completed, failed or cancelled"),
    ]
    add("-n", "--limit", type=int, default=20, metavar="N", help="how many (default: 20)")
    add("--json", action="store_true", help="print them as the REST API gives them")
    asked = command.read(arguments)
    if not 0 < asked.limit < 2**31:
        command.error("--limit is a number from 1 up")
    query = {option.dest: value for option in filters if (value := getattr(asked, option.dest)) is not None}

    def show(service: Service) -> int:
        jobs = list(islice(_jobs(service, query | {"limit": min(asked.limit, _LARGEST_PAGE)}), asked.limit))
        print_lines(json.dumps({"jobs": jobs}, indent=2).split("\n") if asked.json else _table(jobs))
        return SUCCEEDED

    return command.run(asked, show)


def _jobs(service: Service, query: dict[str, Any]) -> Iterator[dict[str, Any]]:
    while query:
        page = service.get("jobs/", **query)
        yield from page["results"]
        # Only its query: behind a proxy, the address may name another host.
        query = dict(parse_qsl(urlsplit(page["next"] or "").query))


def _table(jobs: list[dict[str, Any]]) -> Iterator[str]:
    rows = [_HEADINGS, *map(_row, jobs)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)


def _row(job: dict[str, Any]) -> tuple[str, ...]:
    seconds = job["duration_seconds"]
    return (
        str(job["id"]),
        job["status"],
        f"{datetime.fromisoformat(job['created_at']).astimezone():%Y-%m-%d %H:%M:%S}",
        "-" if seconds is None else str(timedelta(seconds=round(seconds))),
        job["started_by"] or "-",
        job["file"] + (f" on {job['branch']}" if job["branch"] else ""),
    )
