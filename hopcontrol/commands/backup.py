"""`hopcontrol backup`: copies the service's data to a new folder."""

import argparse
import os
import sys
from collections.abc import Sequence
from pathlib import Path

from hopcontrol.data_folder import DATABASE_FILE, data_folder
from hopcontrol.startup import add_data_dir, failures_explained, start_django


def main(arguments: Sequence[str]) -> int:
    description = "Copy the database and the projects' homes to a new folder. The service may be running."
    parser = argparse.ArgumentParser(prog="hopcontrol backup", description=description)
    parser.add_argument("backup", type=Path, metavar="FOLDER", help="where to, which must not exist yet")
    parser.add_argument(
        "--with-key",
        action="store_true",
        help="add the secret key, which opens every secret in it",
    )
    add_data_dir(parser)
    asked = parser.parse_args(arguments)
    data_dir = data_folder(asked.data_dir)
    if not (os.environ.get("DATABASE_URL") or (data_dir / DATABASE_FILE).exists()):
        sys.exit(f"hopcontrol: {data_dir} has no database. Name the service's --data-dir, or its DATABASE_URL")
    with failures_explained():
        start_django(data_dir)
        from hopcontrol.backups.making import make_backup

        left_out = make_backup(asked.backup, with_key=asked.with_key)
    print(f"Backed up to {asked.backup}", *(f"Not in it: {each}" for each in left_out), sep="\n")
    if asked.with_key:
        print("It holds the secret key, so whoever has it can read every secret")
    return 0
