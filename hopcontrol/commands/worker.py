"""`hopcontrol worker`: runs jobs and internal tasks."""

from collections.abc import Sequence

from hopcontrol.startup import role_parser, run_role, set_up


def main(arguments: Sequence[str]) -> int:
    set_up(role_parser("worker", "Start a worker alone.").parse_args(arguments))

    from hopcontrol.roles import worker

    run_role("worker", worker.run)
