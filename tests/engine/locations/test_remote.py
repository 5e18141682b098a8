import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import quote

import pytest

from engine.errors import describe
from engine.locations import locate
from tests.engine.files.trees import fields, make_tree
from tests.engine.support import START, action, grid, pipeline, run, transform, workflow
from tests.servers.sftp import PASSWORD, USER, sftp_server


@pytest.fixture
def s3(monkeypatch):
    import s3fs
    from moto.server import ThreadedMotoServer

    server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    settings = {
        "AWS_ENDPOINT_URL": f"http://127.0.0.1:{server.get_host_and_port()[1]}",
        "AWS_ACCESS_KEY_ID": "test",
        "AWS_SECRET_ACCESS_KEY": "test",
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_EC2_METADATA_DISABLED": "true",
        "NO_PROXY": "127.0.0.1",
    }
    for name, value in settings.items():
        monkeypatch.setenv(name, value)
    s3fs.S3FileSystem().mkdir("bucket")
    yield "s3://bucket"
    s3fs.S3FileSystem.clear_instance_cache()
    server.stop()


@pytest.fixture
def sftp(tmp_path):
    with sftp_server(tmp_path) as port:
        yield f"sftp://{USER}:{quote(PASSWORD, safe='')}@127.0.0.1:{port}"


@pytest.fixture
def http(tmp_path, monkeypatch):
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.mark.parametrize("server", ["s3", "sftp"])
def test_files_are_written_listed_read_moved_and_deleted(request, server):
    top = request.getfixturevalue(server)
    write = transform("Write", "TextFileOutput", file={"name": f"{top}/x/y/a b.txt", "append": True}, header=True)
    for word in ("one", "two"):
        run(pipeline(grid("Rows", ["word"], [(word,)]), write))
    listing = transform("List", "GetFileNames", file={"name": f"{top}/x", "include_subfolders": True})
    read = transform("Read", "CSVInput", filename_field="filename", header=True, fields=fields("word"))
    assert run(pipeline(listing, read)).rows("Read") == [("one",), ("two",)]

    line = {"source_filefolder": f"{top}/x/y", "destination_filefolder": f"{top}/done"}
    move = action("Move", "MOVE_FILES", fields={"field": line}, create_destination_folder=True)
    run(workflow(START, move, action("Delete", "DELETE_FOLDERS", fields={"field": {"name": f"{top}/x"}})))
    assert [each.name for each in locate(top).children()] == ["done"]
    assert locate(f"{top}/done/a b.txt").read_bytes() == b"word\r\none\r\ntwo\r\n"


def test_a_refused_login_is_an_error_without_the_password(sftp):
    with pytest.raises(OSError, match="Authentication failed") as refusal:
        locate(sftp.replace("word", "guess") + "/a").exists()
    assert "guess" not in describe(refusal.value)


def test_a_web_address_is_read_and_a_missing_one_named(tmp_path, http):
    make_tree(tmp_path, {"a b.csv": "1\n"})

    def reader(name):
        return pipeline(
            transform("Read", "TextFileInput2", file={"name": name, "file_required": True}, fields=fields("a"))
        )

    assert run(reader(f"{http}/a%20b.csv?x=1/../2")).rows("Read") == [("1",)]
    assert f"{http}/no.csv (not found)" in run(reader(f"{http}/no.csv"), succeeds=False).log
