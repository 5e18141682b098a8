"""`hopcontrol backup` and `restore`, which are also the way from SQLite to PostgreSQL."""

import json
import os
import shutil
from itertools import takewhile
from types import SimpleNamespace

import pytest

from hopcontrol.backups.homes import copy_homes
from hopcontrol.data_folder import fingerprint
from tests.hopcontrol.used_service import assert_is_whole, read_out, serve, use
from tests.jobs.service import Command
from tests.servers.postgresql import running_postgresql


def hopcontrol(folder, *arguments, **environment):
    command = Command(folder, arguments, environment)
    return command.process.wait(), command.output


def assert_refused(outcome, words):
    code, output = outcome
    assert code == 1 and words in output and "Traceback" not in output, output


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    """While one job runs and one is queued."""
    folder = tmp_path_factory.mktemp("backed-up")
    service = serve(folder)
    try:
        token = use(service.ready(), folder / "repository")
        running = service.started("endless.hpl", retries=1)
        service.api("PATCH", "queue/", max_parallel=0)
        queued = service.launch("trivial.hpl")
        unsettled = (f"jobs/{running}/", f"jobs/{queued}/", "audit/")
        expected = {path: answer for path, answer in read_out(service).items() if not path.startswith(unsettled)}
        (service.data_dir / "known_hosts").write_text("# the keys that jobs saw")
        code, output = hopcontrol(folder / "elsewhere", "backup", folder / "backup", "--data-dir", service.data_dir)
        assert code == 0 and service.job(running)["status"] == "running", output
    finally:
        service.stop()
    shutil.rmtree(folder / "repository")
    return SimpleNamespace(
        backup=folder / "backup",
        key_file=service.data_dir / "secret-key",
        output=output,
        folder=folder,
        token=token,
        expected=expected,
        running=running,
        queued=queued,
    )


def test_a_backup_is_private_and_holds_no_secret_in_the_clear(made):
    assert made.backup.stat().st_mode & 0o077 == 0
    rows = (made.backup / "database.jsonl").read_text()
    assert "olga" in rows and not any(secret in rows for secret in ("hush-hush", "a secret of the project", made.token))


def test_a_backup_lacks_the_key_and_says_how_to_keep_it(made):
    key = made.key_file.read_text()
    assert not any(key.encode() in file.read_bytes() for file in made.backup.rglob("*") if file.is_file())
    assert fingerprint(key) in made.output and f"Keep a copy of {made.key_file}" in made.output


def test_sqlite_moves_to_postgresql_whole_with_a_new_key_and_no_job_runs_again(made, tmp_path):
    with running_postgresql() as postgresql:
        url = postgresql.url(postgresql.create_database())
        old = {"DATABASE_URL": url, "HOPCONTROL_SECRET_KEY": made.key_file.read_text()}
        new = old | {"HOPCONTROL_SECRET_KEY": "n" * 50}
        code, output = hopcontrol(tmp_path, "restore", made.backup, **old)
        assert code == 0 and "Failed or Cancelled: 2" in output, output
        assert (tmp_path / "data/known_hosts").read_text() == "# the keys that jobs saw"
        code, output = hopcontrol(tmp_path, "rotate-key", HOPCONTROL_NEW_SECRET_KEY="n" * 50, **old)
        assert code == 0 and not list(tmp_path.glob("data/secret-key*")), output
        service = serve(tmp_path, **new)
        try:
            statuses = {job["id"]: job["status"] for job in service.ready().api("GET", "jobs/?limit=2")["results"]}
            assert statuses == {made.running: "failed", made.queued: "cancelled"}
            service.api("PATCH", "queue/", max_parallel=3)
            assert_is_whole(service, made.expected, made.token)
            again = hopcontrol(
                tmp_path / "other", "backup", tmp_path / "again", "--with-key", "--data-dir", service.data_dir, **new
            )
            from_afar = hopcontrol(tmp_path / "afar", "rotate-key", HOPCONTROL_NEW_SECRET_KEY="m" * 50, **new)
            assert_refused(from_afar, "Stop every role")
        finally:
            service.stop()
        assert_refused(hopcontrol(tmp_path / "over", "restore", made.backup, **old), "is not empty")
    assert again[0] == 0, again
    assert not list((tmp_path / "over/data").iterdir())
    (tmp_path / "again/projects/2/home").mkdir(parents=True)
    assert hopcontrol(tmp_path / "back", "restore", tmp_path / "again")[0] == 0
    # The next project must not inherit the home of one that was deleted.
    assert sorted(each.name[:9] for each in (tmp_path / "back/data/projects").iterdir()) == ["1", "2-deleted"]
    assert rows_of(tmp_path / "again", "jobs_logchunk")[:4] == rows_of(made.backup, "jobs_logchunk")[:4]


def rows_of(backup, table):
    lines = iter(map(json.loads, (backup / "database.jsonl").read_text().splitlines()))
    next(line for line in lines if isinstance(line, dict) and line["table"] == table)
    return list(takewhile(lambda line: isinstance(line, list), lines))


def test_neither_command_overwrites_anything(made):
    assert_refused(hopcontrol(made.folder, "restore", made.backup, "--key-file", made.key_file), "is not empty")
    assert_refused(hopcontrol(made.folder, "backup", made.backup), "exists already")
    assert (made.folder / "data/hopcontrol.sqlite3").exists() and (made.backup / "manifest.json").exists()


def test_a_wrong_key_or_folder_makes_no_backup(made, tmp_path):
    assert_refused(hopcontrol(tmp_path, "backup", "new"), "has no database")
    assert_refused(hopcontrol(made.folder, "backup", tmp_path / "new", HOPCONTROL_SECRET_KEY="x"), "another secret key")
    assert {entry.name for entry in tmp_path.iterdir()} == {"output.txt", "user"}


def test_a_backup_without_its_key_or_cut_short_restores_nothing(made, tmp_path):
    copy = shutil.copytree(made.backup, tmp_path / "copy")
    needed = f"with the fingerprint {fingerprint(made.key_file.read_text())}"
    assert_refused(hopcontrol(tmp_path, "restore", copy), f"{needed}. Name your copy")
    (tmp_path / "wrong").write_bytes(b"\xff")
    assert_refused(hopcontrol(tmp_path, "restore", copy, "--key-file", "wrong"), f"{needed}. wrong holds another key")
    both = hopcontrol(tmp_path, "restore", copy, "--key-file", made.key_file, HOPCONTROL_SECRET_KEY="x")
    assert_refused(both, "HOPCONTROL_SECRET_KEY holds another key")
    os.truncate(copy / "database.jsonl", 1000)
    assert_refused(hopcontrol(tmp_path, "restore", copy), "is damaged")
    assert not (tmp_path / "data").exists()


def test_a_home_keeps_its_times_and_links_and_a_pipe_holds_nothing_up(tmp_path):
    home = tmp_path / "data/projects/1/home"
    home.mkdir(parents=True)
    (home / "old.csv").write_text("a")
    os.utime(home / "old.csv", ns=(5, 1_000_000_007))
    (home / "link").symlink_to(tmp_path)
    os.mkfifo(home / "pipe")
    copy_homes(tmp_path / "data", tmp_path / "copy")
    copy = tmp_path / "copy/projects/1/home"
    assert sorted(os.listdir(copy)) == ["link", "old.csv"] and (copy / "link").readlink() == tmp_path
    assert (copy / "old.csv").stat().st_mtime_ns == 1_000_000_007
