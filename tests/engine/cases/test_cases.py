"""Runs each folder of project/cases as `hopcontrol run` does, and compares its exit status and its files' bytes.

The `expected` files of a case are what Apache Hop 2.19.0 wrote. Those named `reported` were made after bug reports of
Hop's users, and have the right result, which is not always Hop's.
"""

import json
import shutil
from pathlib import Path

import pytest

from engine.values.sizes import BATCH_ROWS
from hopcontrol.commands import run

PROJECT = Path(__file__).with_name("project")
CASES = sorted(folder.name for folder in (PROJECT / "cases").iterdir())


def files_in(folder):
    return {str(file.relative_to(folder)): file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def point_at(database, project):
    names = {"PGHOST": "hostname", "PGPORT": "port", "PGDATABASE": "databaseName"}
    names |= {"PGUSER": "username", "PGPASSWORD": "password"}
    config = json.loads((project / "project-config.json").read_text())
    config["config"]["variables"] += [{"name": name, "value": database.stored[key]} for name, key in names.items()]
    (project / "project-config.json").write_text(json.dumps(config))


@pytest.mark.parametrize("name", CASES)
def test_it_gives_the_expected_result(name, request, tmp_path, monkeypatch):
    if "60000-rows" in name and BATCH_ROWS < 100:
        pytest.skip("So many rows take minutes in tiny batches")
    project, out = tmp_path / "project", tmp_path / "out"
    shutil.copytree(PROJECT, project, ignore=shutil.ignore_patterns("cases"))
    case = shutil.copytree(PROJECT / "cases" / name, project / "cases" / name)
    out.mkdir()
    if name.startswith("db-"):
        point_at(request.getfixturevalue("postgresql"), project)
    monkeypatch.setenv("HOP_CONFIG_FOLDER", str(project))
    monkeypatch.setenv("TZ", "UTC")
    monkeypatch.setenv("LC_ALL", "C")
    [file] = case.glob("case.h*")

    status = run.main(["-r", "local", "-f", str(file), "-p", f"OUT={out}"])

    assert status == (int((case / "exit-status").read_text()) if (case / "exit-status").exists() else 0)
    assert files_in(out) == files_in(case / "expected")
