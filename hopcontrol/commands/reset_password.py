"""`hopcontrol reset-password`: lets a user in again, when no admin can sign in to do that."""

import argparse
import sys
from collections.abc import Sequence

from hopcontrol.data_folder import data_folder
from hopcontrol.startup import add_data_dir, failures_explained, start_django_of_used_service


def main(arguments: Sequence[str]) -> int:
    description = "Give a user a new password, print it once, and end any lock-out. The service may be running."
    parser = argparse.ArgumentParser(prog="hopcontrol reset-password", description=description)
    parser.add_argument("username", metavar="USER")
    add_data_dir(parser)
    asked = parser.parse_args(arguments)
    data_dir = data_folder(asked.data_dir)
    with failures_explained():
        start_django_of_used_service(data_dir)
        from jobs.access.users import reset_password
        from jobs.errors import Refused

        try:
            password = reset_password(asked.username, by=parser.prog)
        except Refused as refusal:
            sys.exit(f"hopcontrol: {refusal}")
    print(f"Sign in as {asked.username} with the password {password}\nIt is shown only this once.")
    return 0
