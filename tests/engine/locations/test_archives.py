import gzip

import pytest

from engine.connectors.files.listing import walk
from engine.errors import HopError
from engine.locations import locate
from tests.engine.connectors.files.trees import make_zip


def test_a_zip_file_is_a_folder_that_can_only_be_read(tmp_path):
    archive = make_zip(tmp_path / "z.zip", {"d/e f.txt": "x", "g": "yy"})
    top = locate(f"zip:file://{archive}!/")
    assert [(each.relative_to(top), each.kind) for each in walk(top)] == [
        ("d", "folder"),
        ("d/e f.txt", "file"),
        ("g", "file"),
    ]
    entry = locate(top.child("d/e f.txt").uri)
    assert (entry.read_bytes(), entry.size(), top.child("no").exists()) == (b"x", 1, False)
    with pytest.raises(HopError, match="inside a zip file"):
        entry.open("wb")


def test_a_gzip_file_is_written_appended_to_and_read(tmp_path):
    file = locate(f"gz:{tmp_path}/a.txt.gz!a.txt")
    for mode in ("wb", "ab"):
        with file.open(mode) as stream:
            stream.write(b"x")
    assert file.read_bytes() == gzip.decompress((tmp_path / "a.txt.gz").read_bytes()) == b"xx"


def test_a_uri_is_escaped_as_in_hop_and_leads_back():
    file = locate("/data/a b#é%.txt")
    assert (file.uri, str(locate(file.uri))) == ("file:///data/a%20b%23é%25.txt", "/data/a b#é%.txt")


def test_an_unknown_scheme_is_named():
    with pytest.raises(HopError, match="'azure:'"):
        locate("azure://container/file")


def test_names_in_a_zip_file_are_utf8_even_if_it_does_not_say_so(tmp_path):
    unmarked = make_zip(tmp_path / "z.zip", {"a..o": "1"}).read_bytes()
    (tmp_path / "mac.zip").write_bytes(unmarked.replace(b"a..o", "aço".encode()))
    (tmp_path / "dos.zip").write_bytes(unmarked.replace(b"a..o", "ação".encode("cp850")))
    assert locate(f"zip:{tmp_path}/mac.zip!/aço").read_bytes() == b"1"
    with pytest.raises(HopError, match="is not in UTF-8"):
        locate(f"zip:{tmp_path}/dos.zip").children()
