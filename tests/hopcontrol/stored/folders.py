"""A folder as one JSON file, which keeps what git would lose: modes, times, and SQLite as readable SQL."""

import json
import os
import sqlite3
from contextlib import closing

from hopcontrol.data_folder import DATABASE_FILE


def freeze(folder, names):
    files = (file for name in names for file in (folder / name, *(folder / name).rglob("*")) if file.is_file())
    frozen = {}
    for file in sorted(files):
        facts = {"mode": file.stat().st_mode & 0o777, "modified_ns": file.stat().st_mtime_ns}
        frozen[str(file.relative_to(folder))] = facts | {"lines": _lines_of(file)}
    return json.dumps(frozen, indent=1) + "\n"


def thaw(frozen_file, folder):
    for name, facts in json.loads(frozen_file.read_text()).items():
        file = folder / name
        file.parent.mkdir(parents=True, exist_ok=True)
        if name == DATABASE_FILE:
            with closing(sqlite3.connect(file)) as database:
                database.executescript("\n".join(facts["lines"]))
        else:
            file.write_text("\n".join(facts["lines"]))
        file.chmod(facts["mode"])
        os.utime(file, ns=(facts["modified_ns"], facts["modified_ns"]))
    return folder


def _lines_of(file):
    if file.name != DATABASE_FILE:
        return file.read_text().split("\n")
    with closing(sqlite3.connect(file)) as database:
        return list(database.iterdump())
