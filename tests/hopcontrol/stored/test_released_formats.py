"""What each release has stored must open, whole, in this one. `__main__.py` stores it."""

import json
from pathlib import Path

import pytest

from tests.hopcontrol.stored.folders import thaw
from tests.hopcontrol.used_service import assert_is_whole, serve
from tests.jobs.service import Command
from tests.servers.postgresql import running_postgresql

RELEASES = sorted(file.parent for file in Path(__file__).parent.glob("*/expected.json"))


def assert_serves_all_of(release, folder):
    service = serve(folder)
    try:
        assert_is_whole(service, **json.loads((release / "expected.json").read_text()))
    finally:
        service.stop()


@pytest.mark.parametrize("release", RELEASES, ids=lambda release: release.name)
def test_a_data_folder_opens(release, tmp_path):
    thaw(release / "data-folder.json", tmp_path / "data")
    assert_serves_all_of(release, tmp_path)


@pytest.mark.parametrize("release", RELEASES, ids=lambda release: release.name)
def test_a_backup_is_restored(release, tmp_path):
    restore = Command(tmp_path, ["restore", thaw(release / "backup.json", tmp_path / "backup")], {})
    assert restore.process.wait() == 0, restore.output
    assert_serves_all_of(release, tmp_path)


def test_the_oldest_backup_is_restored_to_postgresql(tmp_path):
    """There, all later migrations share the restore's one transaction."""
    backup = thaw(RELEASES[0] / "backup.json", tmp_path / "backup")
    with running_postgresql() as postgresql:
        restore = Command(tmp_path, ["restore", backup], {"DATABASE_URL": postgresql.url(postgresql.create_database())})
        assert restore.process.wait() == 0, restore.output
