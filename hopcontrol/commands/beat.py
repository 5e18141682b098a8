"""`hopcontrol beat`: launches schedules' jobs and sends the internal tasks, when they are due."""

from collections.abc import Sequence

from hopcontrol.startup import role_parser, run_role, set_up


def main(arguments: Sequence[str]) -> int:
    set_up(role_parser("beat", "Start the scheduler alone.").parse_args(arguments))

    from hopcontrol.roles import beat

    run_role("beat", beat.run)
