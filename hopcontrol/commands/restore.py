"""`hopcontrol restore`: makes a service's data from a backup."""

import argparse
from collections.abc import Sequence
from pathlib import Path

from hopcontrol.backups.restoring import check_backup, key_to_keep, restored_files
from hopcontrol.data_folder import data_folder
from hopcontrol.startup import add_data_dir, failures_explained, start_django


def main(arguments: Sequence[str]) -> int:
    description = "Fill an empty data folder from a backup, and with DATABASE_URL an empty PostgreSQL database."
    parser = argparse.ArgumentParser(prog="hopcontrol restore", description=description)
    parser.add_argument("backup", type=Path, metavar="FOLDER", help="one that `hopcontrol backup` made")
    parser.add_argument(
        "--key-file", type=Path, metavar="FILE", help="the service's secret-key, unless HOPCONTROL_SECRET_KEY holds it"
    )
    add_data_dir(parser)
    asked = parser.parse_args(arguments)
    data_dir = data_folder(asked.data_dir)
    with failures_explained():
        manifest = check_backup(asked.backup)
        with restored_files(asked.backup, data_dir, key_to_keep(asked.backup, manifest, asked.key_file)):
            start_django(data_dir)
            from hopcontrol.backups.reviving import restore_database

            ended = restore_database(asked.backup, manifest)
    print(f"Restored the backup of {manifest.made_at} to {data_dir}")
    if ended:
        print(f"Jobs that were running or queued then, and are now Failed or Cancelled: {ended}")
    return 0
