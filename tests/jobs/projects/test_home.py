import os
import shutil
from pathlib import Path

import pytest

from jobs.projects.home import update_home
from jobs.projects.specifying import specify_project
from tests.jobs.projects.support import contents
from tests.servers.git import write_files


def test_files_that_no_job_changed_follow_the_repository(advance, home):
    advance({"rates.csv": "1", "old/gone.csv": "x", "shape": "a file", "link": Path("rates.csv")})
    assert advance({"rates.csv": "2", "shape/now.csv": "a folder", "old": "a file", "link": Path("old")}) == []
    assert contents(home) == {"rates.csv": "2", "shape/now.csv": "a folder", "old": "a file", "link": "a file"}


def test_what_jobs_wrote_survives_whatever_the_repository_does(advance, home, git_project):
    advance({"changed": "0", "dropped": "0", "rewritten": "same", "out/.gitkeep": ""})
    written = {"changed": "1", "dropped": "1", "rewritten": "same", "out/a.csv": "1", "added later": "1", "file": "1"}
    write_files(home, written)
    kept = advance({"changed": "2", "added later": "2", "file/now a folder": "2", "out": "now a file"})
    assert kept == ["added later", "changed", "file/now a folder", "out"]
    assert "added later, changed" in specify_project(git_project).notes[0]
    for files in ({"changed": "1"}, {"changed": "3"}, {}):
        advance(files)
        assert contents(home) == written


def test_a_file_that_a_job_moved_comes_back_only_with_a_new_version(advance, home):
    advance({"in.csv": "1", "other.csv": "2"})
    (home / "in.csv").rename(home / "other.csv")
    advance({"in.csv": "1", "other.csv": "3"})
    assert contents(home) == {"other.csv": "1"}
    advance({"in.csv": "4", "other.csv": "3"})
    assert contents(home) == {"in.csv": "4", "other.csv": "1"}


def test_deleting_a_jobs_version_or_the_whole_home_brings_the_repositorys(advance, home, git_project):
    advance({"state": "0", "rates": "1"})
    (home / "state").write_text("a job's")
    advance({"state": "1", "rates": "1"})
    for delete in ((home / "state").unlink, lambda: shutil.rmtree(home)):
        delete()
        assert update_home(git_project) == []
        assert contents(home) == {"state": "1", "rates": "1"}


def test_a_file_that_a_running_job_has_open_is_not_replaced_under_it(advance, home):
    advance({"log.csv": "head\n"})
    with (home / "log.csv").open("a") as file:
        file.write("still in its buffer\n")
        advance({"log.csv": "new head\n"})
    assert contents(home) == {"log.csv": "head\nstill in its buffer\n"}


def test_nothing_is_written_through_a_link_that_a_job_made(advance, home, tmp_path):
    advance({})
    (tmp_path / "mount").mkdir()
    (home / "data").symlink_to(tmp_path / "mount")
    assert advance({"data/a.csv": "1"}) == ["data/a.csv"]
    assert not contents(tmp_path / "mount")


def test_an_update_that_was_cut_off_does_not_leave_its_files_to_pass_for_a_jobs(advance, home, monkeypatch):
    advance({"a": "1", "b": "1"})
    copy = shutil.copy

    def disk_full_at_b(source, *arguments, **options):
        if source.name == "b":
            raise OSError("No space left on device")
        copy(source, *arguments, **options)

    with monkeypatch.context() as patch, pytest.raises(OSError):
        patch.setattr(shutil, "copy", disk_full_at_b)
        advance({"a": "2", "b": "2"})
    assert contents(home) == {"a": "2", "b": "1"}
    assert advance({"a": "3", "b": "3"}) == []
    assert contents(home) == {"a": "3", "b": "3"}


def test_a_file_of_several_chunks_arrives_whole(advance, home):
    text = os.urandom(2**20 + 7).hex()
    advance({"big.csv": text, "empty": ""})
    assert contents(home) == {"big.csv": text, "empty": ""}
