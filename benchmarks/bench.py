"""Runs a workload as a whole process, in a throw-away project, and takes a digest of what it wrote."""

import hashlib
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import psycopg

from benchmarks.transforms import CONNECTION
from benchmarks.workloads import Table, Workload
from tests.engine.support import save, save_metadata
from tests.servers.postgresql import running_postgresql

HOP_CONTROL = (sys.executable, "-m", "hopcontrol", "run")


class BenchmarkError(Exception):
    pass


@dataclass(frozen=True)
class Sample:
    seconds: float
    cpu_seconds: float
    megabytes: float
    digest: str


class Bench(ExitStack):
    def __init__(self, scale: float) -> None:
        super().__init__()
        self.scale = scale
        self._folder = Path(self.enter_context(tempfile.TemporaryDirectory(prefix="hopcontrol-benchmarks-")))
        self.home, self.data, self.out = (self._folder / name for name in ("project", "data", "out"))
        for folder in (self.home, self.data, self.out):
            folder.mkdir()
        variables = [{"name": "DATA", "value": str(self.data)}, {"name": "OUT", "value": str(self.out)}]
        project = {"metadataBaseFolder": "${PROJECT_HOME}/metadata", "config": {"variables": variables}}
        (self.home / "project-config.json").write_text(json.dumps(project))
        listed = [{"projectName": "default", "projectHome": str(self.home), "configFilename": "project-config.json"}]
        projects = {"enabled": True, "defaultProject": "default", "projectConfigurations": listed}
        (self.home / "hop-config.json").write_text(json.dumps({"projectsConfig": projects}))
        local = {"Local": {"rowset_size": "10000"}}
        save_metadata(self.home, "pipeline-run-configuration", "local", engineRunConfiguration=local)

    def set_up(self, workload: Workload) -> Path:
        """Returns the pipeline's file."""
        for source in workload.sources:
            source.write(self.data, self.scale)
        for name, definition in {workload.name: workload.definition, **workload.children}.items():
            save(self.home, f"{name}.hpl", definition)
        if workload.table:
            self._create(workload.table)
        return self.home / f"{workload.name}.hpl"

    def run(self, workload: Workload, command: Sequence[str] = HOP_CONTROL) -> Sample:
        arguments = [*command, "-r", "local", "-f", str(self.set_up(workload))]
        done = subprocess.run(
            [sys.executable, "-I", "-S", str(Path(__file__).with_name("stopwatch.py")), *arguments],
            env=self.environment,
            capture_output=True,
            text=True,
        )
        if done.returncode:
            raise BenchmarkError(f"{done.stderr[-3000:]}\n{workload.name} failed in {' '.join(command)}")
        seconds, cpu_seconds, kilobytes = map(float, done.stdout.split())
        return Sample(seconds, cpu_seconds, kilobytes / 1024, self.take_results(workload))

    def take_results(self, workload: Workload) -> str:
        digest = hashlib.sha256()
        for path in sorted(self.out.iterdir()):
            with path.open("rb") as file:
                digest.update(hashlib.file_digest(file, "sha256").digest())
            path.unlink()
        if workload.table:
            rows = f"SELECT md5(string_agg(each::text, ';' ORDER BY each)) FROM {workload.table.name} each"
            digest.update(repr(self._database.execute(rows).fetchone()).encode())
        return digest.hexdigest()

    @property
    def environment(self) -> dict[str, str]:
        """As in an installed copy, Python's modules are compiled once and not for each run."""
        inherited = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
        return inherited | {
            "HOP_CONFIG_FOLDER": str(self.home),
            "HOP_AUDIT_FOLDER": str(self._folder / "audit"),
            "TZ": "UTC",
        }

    @cached_property
    def _database(self) -> psycopg.Connection:
        server = self.enter_context(running_postgresql())
        address = {"hostname": server.host, "port": str(server.port), "databaseName": "postgres"}
        types = {"SUPPORTS_TIMESTAMP_DATA_TYPE": "Y", "SUPPORTS_BOOLEAN_DATA_TYPE": "Y"}
        settings = {"pluginId": "POSTGRESQL", "username": server.user, "password": server.password, **address}
        save_metadata(self.home, "rdbms", CONNECTION, rdbms={"POSTGRESQL": settings | {"attributes": types}})
        return self.enter_context(server.connect())

    def _create(self, table: Table) -> None:
        execute = self._database.execute
        execute(f"DROP TABLE IF EXISTS {table.name}; CREATE TABLE {table.name} ({table.columns})")
        if table.index:
            execute(f"CREATE INDEX ON {table.name} ({table.index})")
        if table.filled_from:
            with self._database.cursor().copy(f"COPY {table.name} FROM STDIN (FORMAT csv, HEADER)") as copy:
                copy.write((self.data / f"{table.filled_from.name}.csv").read_bytes())
            execute(f"VACUUM ANALYZE {table.name}")
        execute("CHECKPOINT")
