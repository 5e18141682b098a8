"""`hopcontrol cancel`: cancels a service's job, or the retry that has taken its place."""

from collections.abc import Sequence

from hopcontrol.client.command import FAILED, SUCCEEDED, Command, job_number, say
from hopcontrol.client.following import outcome_of
from hopcontrol.client.service import Service, ServiceError

_HAS_ENDED = 409
_WAIT_SECONDS = 30


def main(arguments: Sequence[str]) -> int:
    command = Command(
        "cancel",
        "Cancel a job, or the retry that has taken its place, and wait for its end. "
        "Exit status: 0 it is cancelled, 1 it had ended otherwise",
    )
    command.add_argument("job", type=job_number, metavar="JOB", help="its number")
    asked = command.read(arguments)
    command.left_behind = f"`hopcontrol follow {asked.job}` tells whether the job was cancelled"
    return command.run(asked, lambda service: _cancel(service, asked.job))


def _cancel(service: Service, number: int) -> int:
    while True:
        try:
            service.post(f"jobs/{number}/cancel/", {})
        except ServiceError as error:
            # Perhaps by this very request, whose first answer was lost.
            if error.status != _HAS_ENDED:
                raise
        job = service.get(f"jobs/{number}/", wait=_WAIT_SECONDS)
        if not job["ended_at"]:
            raise ServiceError(f"Job {number} is being cancelled, but its worker has not ended it yet")
        if not job["retry"]:
            say(outcome_of(job))
            return SUCCEEDED if job["status"] == "cancelled" else FAILED
        number = job["retry"]
