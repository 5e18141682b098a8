"""`hopcontrol launch`: launches a job on a service, and follows it."""

from collections.abc import Sequence

from hopcontrol.client.command import SUCCEEDED, Command, say
from hopcontrol.client.following import follow
from hopcontrol.client.service import Service
from hopcontrol.options import add_parameter_options, parameters_in


def main(arguments: Sequence[str]) -> int:
    command = Command(
        "launch",
        "Launch a job on a service, print its log, and wait for its end and for its retries. "
        "Exit status: 0 it completed, 1 it failed or was cancelled",
    )
    add = command.add_argument
    # Each is stored under its key in the REST API.
    options = [
        add("-f", "--file", required=True, help="the .hpl or .hwf, from the project's home"),
        add("-j", "--project", help="its name or number, if the service has several"),
        add("-b", "--branch", help="a branch of its repository, in place of what is in service"),
        add("-r", "--runconfig", dest="run_configuration", metavar="NAME", help="the run configuration"),
        add("-l", "--level", dest="log_level", metavar="LEVEL", help="from Nothing to Rowlevel"),
        add("--date", dest="due_at", metavar="DATE", help="the job's date, such as 2027-01-31 (default: now)"),
        add("--pool", dest="pools", action="append", metavar="NAME", help="a pool of which it takes a slot"),
        add("--priority", type=int, metavar="N", help="higher goes first"),
        add("--retries", type=int, metavar="N", help="how often to try again after a failure"),
        add("--retry-delay", dest="retry_delay_seconds", type=int, metavar="SECONDS"),
        add("--retries-continue", action="store_const", const=True, help="a retry goes on where the workflow failed"),
        add("--time-limit", dest="time_limit_seconds", type=int, metavar="SECONDS"),
        add("--memory-limit", dest="memory_limit_mb", type=int, metavar="MB"),
    ]
    add_parameter_options(command)
    add("-d", "--detach", action="store_true", help="print the job's number, and do not wait")
    asked = command.read(arguments)
    body = {option.dest: value for option in options if (value := getattr(asked, option.dest)) is not None}
    body["parameters"] = parameters_in(asked, command)

    def launch(service: Service) -> int:
        command.left_behind = "If the request has arrived, `hopcontrol list` shows its job"
        job = service.post("jobs/", body)
        source = f" on the branch {job['branch']} at {job['commit'][:10]}" if job["branch"] else ""
        say(f"Launched job {job['id']}{source}: {service.url}/jobs/{job['id']}/")
        if asked.detach:
            print(job["id"])
            return SUCCEEDED
        return follow(service, job["id"], command)

    return command.run(asked, launch)
