import pytest

from engine.connectors.files.listing import FileList, file_list, walk
from engine.definitions.node import parse_xml
from engine.definitions.options import options, read_options
from engine.locations import LocalLocation
from tests.engine.connectors.files.trees import make_tree
from tests.engine.support import pipeline, run, transform

FIRST = "<name>a</name><filemask>x.*</filemask><file_required>Y</file_required>"
SECOND = "<name>b</name><filemask/><file_required>N</file_required>"


@options
class Reader:
    files: FileList = file_list()


@pytest.mark.parametrize(
    "saved",
    [
        f"<file>{FIRST}{SECOND}</file>",
        f"<file>{FIRST}</file><file>{SECOND}</file>",
        f"<files><file>{FIRST}</file><file>{SECOND}</file></files>",
    ],
)
def test_every_saved_shape_gives_the_same_list(saved):
    entries = read_options(Reader, parse_xml(f"<transform>{saved}</transform>".encode(), "test")).files.entries
    assert [(each.name, each.wildcard, each.required) for each in entries] == [("a", "x.*", True), ("b", "", False)]


def test_a_link_to_nothing_is_not_listed(tmp_path):
    (make_tree(tmp_path, {"a": ""}) / ".#a").symlink_to("gone")
    listed = run(pipeline(transform("List", "GetFileNames", file={"name": tmp_path}))).batch("List")
    assert listed.values("short_filename") == ["a"]


def test_a_name_that_is_not_utf8_is_shown(tmp_path):
    make_tree(tmp_path, {"a\udce7o": ""})
    listing = transform("List", "GetFileNames", file={"name": tmp_path})
    assert "a?o is not in UTF-8" in run(pipeline(listing), succeeds=False).log


def test_a_link_to_a_folder_above_is_not_followed(tmp_path):
    make_tree(tmp_path, {"a/x": ""})
    (tmp_path / "a/up").symlink_to(tmp_path)
    assert [each.name for each in walk(LocalLocation(tmp_path))] == ["a", "up", "x"]
