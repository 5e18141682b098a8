"""`hopcontrol follow`: prints the log of a service's job, and exits with its result."""

from collections.abc import Sequence

from hopcontrol.client.command import Command, job_number
from hopcontrol.client.following import follow


def main(arguments: Sequence[str]) -> int:
    command = Command(
        "follow",
        "Print a job's log from its start, and wait for its end and for its retries. "
        "Exit status: 0 it completed, 1 it failed or was cancelled",
    )
    command.add_argument("job", type=job_number, metavar="JOB", help="its number")
    asked = command.read(arguments)
    return command.run(asked, lambda service: follow(service, asked.job, command))
