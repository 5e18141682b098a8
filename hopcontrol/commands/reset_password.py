"""`hopcontrol reset-password`: lets a user in again, when no admin can sign in to do that."""

import argparse
import os
import sys
from collections.abc import Sequence
from pathlib import Path

from hopcontrol.data_folder import DATABASE_FILE, KEY_FILE, KEY_VARIABLE, data_folder
from hopcontrol.startup import add_data_dir, failures_explained, start_django


def main(arguments: Sequence[str]) -> int:
    description = "Give a user a new password, print it once, and end any lock-out. The service may be running."
    parser = argparse.ArgumentParser(prog="hopcontrol reset-password", description=description)
    parser.add_argument("username", metavar="USER")
    add_data_dir(parser)
    asked = parser.parse_args(arguments)
    data_dir = data_folder(asked.data_dir)
    with failures_explained():
        # Before Django, whose settings would make the folder and a key.
        if lack := _lack_of(data_dir):
            sys.exit(f"hopcontrol: {data_dir} {lack}. Use the service's own --data-dir and environment")
        start_django(data_dir)
        from jobs.access.users import reset_password
        from jobs.errors import Refused

        try:
            password = reset_password(asked.username, by=parser.prog)
        except Refused as refusal:
            sys.exit(f"hopcontrol: {refusal}")
    print(f"Sign in as {asked.username} with the password {password}\nIt is shown only this once.")
    return 0


def _lack_of(data_dir: Path) -> str:
    if not data_dir.is_dir():
        return "does not exist"
    if not (os.environ.get("DATABASE_URL") or (data_dir / DATABASE_FILE).exists()):
        return "has no database, and DATABASE_URL is not set"
    if not (os.environ.get(KEY_VARIABLE) or (data_dir / KEY_FILE).exists()):
        return f"has no secret key, and {KEY_VARIABLE} is not set"
    return ""
