"""The two ways to deploy the service, with the handles by which the faults get at them."""

import sqlite3
import subprocess
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from urllib.parse import quote

import psutil

from tests.drill import marks
from tests.drill.limits import MAIN_PROJECT
from tests.jobs.service import Command, Service, eventually, is_alive
from tests.servers import sftp
from tests.servers.postgresql import running_postgresql
from tests.servers.redis import restartable_redis
from tests.servers.relay import Relay

_WORKERS = ("worker-1", "worker-2")


class Setup:
    def __init__(self, folder, form):
        self.folder, self.marks_folder, self.inbox = folder, folder / "marks", folder / "inbox"
        self.inbox_address = str(self.inbox)
        self.commands = {}
        self._arguments = {}
        self._environment = {
            "HOPCONTROL_SILENCE_SECONDS": str(form.silence_seconds),
            "HOPCONTROL_DRAIN_SECONDS": str(form.drain_seconds),
            "HOPCONTROL_MAX_LOG_MB": str(marks.LOG_MB),
        }
        self.marks_folder.mkdir()
        self.inbox.mkdir()

    def add_project(self, client, name, **options):
        """From git."""
        marks.write_project(home := self.folder / name, self.marks_folder)
        git = ["git", "-C", home, "-c", "user.name=Drill", "-c", "user.email=drill@example.org"]
        for arguments in (["init", "-q"], ["add", "."], ["commit", "-q", "--no-gpg-sign", "-m", "Leave marks"]):
            subprocess.run([*git, *arguments], check=True)
        project = client.api("POST", "projects/", name=name, repository={"url": home.as_uri()}, **options)
        assert project["commit"], project

    def start(self, name, *arguments, **environment):
        """In a folder of its own, which no other process uses."""
        self._arguments[name] = arguments
        kind = Service if arguments[0] in ("serve", "web") else Command
        self.commands[name] = kind(self.folder / name, arguments, self._environment | environment)

    def restart(self, name):
        ended = self.commands[name]
        ended.process.wait(60)
        with (self.folder / name / "earlier-output.txt").open("a") as earlier:
            earlier.write(ended.output)
        self.start(name, *self._arguments[name], **ended.environment)

    def stop(self):
        for command in self.commands.values():
            command.stop()

    def kill(self, process):
        """Whoever started it starts it again."""
        process.kill()
        for name, command in list(self.commands.items()):
            if command.process == process:
                self.restart(name)

    def webs(self):
        return [command for command in list(self.commands.values()) if isinstance(command, Service)]

    def own_pids(self):
        return {command.process.pid for command in self.commands.values()}


class Embedded(Setup):
    """`hopcontrol serve` on a folder, with SQLite."""

    def __init__(self, folder, form, stack):
        super().__init__(folder, form)
        stack.callback(self.stop)
        marks.write_project(folder / MAIN_PROJECT, self.marks_folder)
        self.start("serve", "serve", "--project", folder / MAIN_PROJECT)

    def add_main_project(self, client):
        """`serve` has done so."""

    def processes_of(self, role):
        def replaced():
            with suppress(psutil.NoSuchProcess, IndexError):
                return is_alive(process := self.commands["serve"].role(role)) and process

        return [eventually(replaced, 60)]

    def command_of(self, worker):
        return "serve"

    @contextmanager
    def database_away(self):
        """SQLite has no server to stop, so its write lock is held."""
        with closing(sqlite3.connect(self.commands["serve"].data_dir / "hopcontrol.sqlite3", timeout=30)) as database:
            database.execute("BEGIN EXCLUSIVE")
            yield


class Servers(Setup):
    """Two web processes, two workers and two beats on PostgreSQL and Redis."""

    def __init__(self, folder, form, stack):
        super().__init__(folder, form)
        self.postgresql = stack.enter_context(running_postgresql(synchronous_commit="on"))
        self.redis_url, self.redis = stack.enter_context(restartable_redis())
        # Local files would tie the project to the worker that found them.
        port = stack.enter_context(sftp.sftp_server(self.inbox))
        self.inbox_address = f"sftp://{sftp.USER}:{quote(sftp.PASSWORD, safe='')}@127.0.0.1:{port}"
        self.relays = {name: stack.enter_context(closing(Relay(self.postgresql.port))) for name in _WORKERS}
        stack.callback(self.stop)
        database = self.postgresql.create_database()
        self._environment |= {
            "DATABASE_URL": self.postgresql.url(database),
            "REDIS_URL": self.redis_url,
            "HOPCONTROL_SECRET_KEY": "the key that all roles of the drill share",
        }
        for name, relay in self.relays.items():
            self.start(name, "worker", DATABASE_URL=replace(self.postgresql, port=relay.port).url(database))
        for name in ("web-1", "web-2", "beat-1", "beat-2"):
            self.start(name, name.partition("-")[0])

    def add_main_project(self, client):
        self.add_project(client, MAIN_PROJECT)

    def processes_of(self, role):
        return [command.process for name, command in self.commands.items() if name.startswith(role)]

    def command_of(self, worker):
        return next(name for name, command in self.commands.items() if command.process == worker)

    def own_pids(self):
        return super().own_pids() | {self.postgresql.process.pid, self.redis.pid}

    @contextmanager
    def database_away(self):
        """With no checkpoint, so that it has to recover as from a crash."""
        self.postgresql.process.stop()
        try:
            yield
        finally:
            self.postgresql.process.start()


SETUPS = {"embedded": Embedded, "servers": Servers}
