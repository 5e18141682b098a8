import gzip
import os
import tempfile
from pathlib import Path

import pytest

from engine.locations import LocalLocation
from tests.engine.connectors.files.trees import make_tree, read_tree


@pytest.fixture
def other_disk(tmp_path):
    if not os.path.isdir("/dev/shm") or os.stat("/dev/shm").st_dev == tmp_path.stat().st_dev:
        pytest.skip("There is no second file system")
    with tempfile.TemporaryDirectory(dir="/dev/shm") as folder:
        yield Path(folder)


class CutOff(LocalLocation):
    """Reading it fails after some bytes."""

    def open(self, mode):
        return gzip.open(self.local_path)


@pytest.mark.parametrize("before", [{}, {"copy": "old"}])
@pytest.mark.parametrize("operation", ["copy_to", "move_to"])
def test_a_transfer_that_fails_halfway_leaves_the_target_as_it_was(tmp_path, other_disk, before, operation):
    (source := other_disk / "source").write_bytes(gzip.compress(b"x" * 1_000_000)[:-20])
    make_tree(tmp_path, before)
    with pytest.raises(EOFError):
        getattr(CutOff(source), operation)(LocalLocation(tmp_path / "copy"))
    assert (read_tree(tmp_path), source.exists()) == (before, True)


def test_a_file_moved_to_another_disk_keeps_its_time(tmp_path, other_disk):
    os.utime(make_tree(other_disk, {"a": "1"}) / "a", (1000, 1000))
    LocalLocation(other_disk / "a").move_to(target := LocalLocation(tmp_path / "b"))
    assert (read_tree(other_disk), read_tree(tmp_path), target.modified_ms()) == ({}, {"b": "1"}, 1_000_000)


def test_a_link_moved_onto_its_own_file_does_not_replace_it(tmp_path):
    (tmp_path / "link").symlink_to(make_tree(tmp_path, {"a": "1"}) / "a")
    LocalLocation(tmp_path / "link").move_to(LocalLocation(tmp_path / "a"))
    assert (tmp_path / "a").read_text() == "1"
