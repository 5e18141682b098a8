"""The `hopcontrol` command. It imports only the subcommand that is asked for, so `run` never loads Django."""

import importlib
import sys
from collections.abc import Sequence

from engine.process_tuning import tuned_for_batches

COMMANDS = {
    "run": "Run a pipeline or workflow, with hop-run's options",
    "check": "Tell which files of a project can run, and what keeps the others from it",
    "test": "Run a project's pipeline unit tests",
    "describe": "Show each step of a file with its fields, and what it reads and writes",
    "lineage": "Show which columns, tables and files feed which others",
    "launch": "Launch a job on a service, print its log and exit with its result",
    "follow": "Print the log of a service's job, and exit with its result",
    "list": "List a service's jobs",
    "cancel": "Cancel a service's job",
    "serve": "Start the whole service: web server, worker and scheduler",
    "web": "Start the web server alone",
    "worker": "Start a worker alone",
    "beat": "Start the scheduler alone",
    "import-users": "Add the users of a Hop Server's hop.pwd",
    "reset-password": "Give a user who cannot sign in a new password",
    "rotate-key": "Encrypt the service's data with a new secret key",
    "backup": "Copy the service's data to a new folder, even while it runs",
    "restore": "Fill an empty data folder and database from a backup",
}


def main(arguments: Sequence[str] | None = None) -> int:
    name, *rest = (sys.argv[1:] if arguments is None else arguments) or ["--help"]
    if name in ("run", "check", "test", "lineage"):
        with tuned_for_batches():
            importlib.import_module(f"hopcontrol.commands.{name}")
    if name in COMMANDS:
        return int(importlib.import_module(f"hopcontrol.commands.{name.replace('-', '_')}").main(rest))
    if name == "--version":
        from importlib.metadata import version

        print(f"hopcontrol {version('hopcontrol')}")
        return 0
    asked = name in ("-h", "--help")
    lines = [] if asked else [f"hopcontrol: there is no command '{name}'", ""]
    lines += ["usage: hopcontrol COMMAND [--help]", "", *(f"  {each:15} {text}" for each, text in COMMANDS.items())]
    print("\n".join(lines), file=sys.stdout if asked else sys.stderr)
    return 0 if asked else 2
