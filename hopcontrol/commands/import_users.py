"""`hopcontrol import-users`: adds the users of a Hop Server's hop.pwd."""

import sys
from collections.abc import Sequence
from pathlib import Path

from hopcontrol.startup import role_parser, set_up


def main(arguments: Sequence[str]) -> int:
    parser = role_parser("import-users", "Add the users of a Hop Server's hop.pwd, with their passwords.")
    parser.add_argument("file", type=Path, help="usually pwd/hop.pwd in Hop's folder")
    parser.add_argument(
        "--role",
        choices=["viewer", "operator", "developer", "admin"],
        default="developer",
        help="the role that they get (default: developer, which Hop GUI and Airflow need)",
    )
    asked = parser.parse_args(arguments)
    # Once there are users, no first admin is made.
    set_up(asked, first_user=True)

    from hopapi.password_file import import_users
    from jobs.errors import Refused

    try:
        outcomes = list(import_users(asked.file.read_text("utf-8-sig"), asked.role))
    except (OSError, UnicodeError, Refused) as error:
        sys.exit(f"hopcontrol: {asked.file} cannot be read: {error}")
    for outcome in outcomes:
        print(
            f"{outcome.username}: " + (f"not added. {outcome.refusal}" if outcome.refusal else f"added as {asked.role}")
        )
    if not outcomes:
        sys.exit(f"hopcontrol: {asked.file} has no users")
    return int(any(outcome.refusal for outcome in outcomes))
