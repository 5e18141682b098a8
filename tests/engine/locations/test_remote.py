import logging
import os
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import quote, urlsplit

import pytest

from engine.errors import HopError, describe
from engine.locations import locate
from tests.engine.connectors.files.trees import fields, make_tree
from tests.engine.support import START, action, grid, pipeline, run, transform, workflow
from tests.servers.certificates import make_private_authority
from tests.servers.relay import DistantRelay
from tests.servers.sftp import PASSWORD, USER, sftp_server
from tests.servers.web import answer, web_server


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
    with pytest.raises(HopError, match="refused the login of hop") as refusal:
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


def test_a_listing_on_s3_asks_nothing_about_each_file(s3, caplog):
    for number in range(20):
        with locate(f"{s3}/in/{number}.csv").open("wb") as file:
            file.write(b"x" * number)
    listed = {"name": f"{s3}/in", "include_subfolders": True}
    measure = action(
        "Size", "EVAL_FILES_METRICS", fields={"field": {"source_filefolder": f"{s3}/in"}}, comparevalue=189
    )
    with caplog.at_level(logging.INFO, "werkzeug"):
        caplog.clear()
        files = run(pipeline(transform("List", "GetFileNames", file=listed))).batch("List")
        run(workflow(START, measure))
    assert sorted(files.column("size")) == list(range(20))
    assert files.column("lastmodifiedtime").min() > 0
    assert 2 <= len(caplog.records) <= 8


@pytest.mark.parametrize("server", ["s3", "sftp"])
def test_what_is_remembered_of_a_file_does_not_outlast_a_change(request, server):
    name = request.getfixturevalue(server) + "/a"
    file = locate(name)
    kept = file.afresh()
    for size in (1, 2):
        with file.open("ab") as stream:
            stream.write(b"x")
        assert (file.size(), kept.size()) == (size, size)
    file.delete()
    assert (file.exists(), kept.exists()) == (False, False)


def test_sftp_does_not_wait_for_each_piece_of_a_file(sftp, tmp_path):
    port, content = urlsplit(sftp).port, os.urandom(2**20 + 1)
    relay = DistantRelay(port, 0.04)
    file = locate(sftp.replace(f":{port}", f":{relay.port}") + "/a")
    for mode in ("wb", "ab"):
        relay.most_under_way = 0
        with file.open(mode) as stream:
            stream.write(content)
        assert relay.most_under_way > 2**16
    relay.most_under_way = 0
    assert file.read_bytes() == content * 2
    assert relay.most_under_way > 2**16
    relay.close()


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="There is no full disk to write to")
@pytest.mark.parametrize("size", [1, 200_000])
def test_a_write_that_the_sftp_server_refuses_is_an_error(sftp, tmp_path, size):
    (tmp_path / "full").symlink_to("/dev/full")
    with pytest.raises(OSError, match="Failure"), locate(f"{sftp}/full").open("wb") as stream:
        stream.write(bytes(size))


def test_deleting_a_folder_over_sftp_leaves_what_a_link_leads_to(sftp, tmp_path):
    make_tree(tmp_path, {"gone/a": "1", "kept/b": "2"})
    (tmp_path / "gone/link").symlink_to(tmp_path / "kept")
    run(workflow(START, action("Delete", "DELETE_FOLDERS", fields={"field": {"name": f"{sftp}/gone"}})))
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["b", "kept"]


@pytest.fixture
def web(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with web_server() as server:
        yield server


@pytest.mark.parametrize("target", ["/a%2Fb%3Ac.csv?Credential=k%2F2024%3A1&sig=a%2Bb%3D", "/%7Ea//b+c?sig=%2f%3d%2B"])
def test_a_signed_web_address_is_sent_as_written(web, target):
    web.answers += [answer(status=403), answer("1"), answer("1")]
    file = locate(web.url + target)
    assert (file.exists(), file.size(), file.read_bytes()) == (True, 1, b"1")
    assert [(each.method, each.path) for each in web.seen] == [("HEAD", target), ("GET", target), ("GET", target)]


def test_a_web_file_of_no_stated_length_is_not_taken_for_empty(web):
    web.answers += [answer([]), answer([b"12", b"3"])]
    assert locate(f"{web.url}/a").size() == 3


@pytest.mark.parametrize(
    ("reply", "cause"), [(answer(status=403), "status 403"), (answer([b"12"], Content_Length=9), "failed")]
)
def test_a_refusal_or_half_a_web_file_is_an_error_without_the_query(web, reply, cause):
    web.answers.append(reply)
    with pytest.raises(HopError, match=cause) as failure:
        locate(f"{web.url}/a?key=secret").read_bytes()
    assert "secret" not in str(failure.value)


def test_a_web_file_is_fetched_with_its_login_through_the_proxy_of_the_environment(web, monkeypatch):
    monkeypatch.setenv("no_proxy", "other.test")
    monkeypatch.setenv("http_proxy", web.url.replace("//", "//p:q@"))
    assert locate("http://u:p%40@127.0.0.1:1/a%2fb").read_bytes() == b"ok"
    (seen,) = web.seen
    assert (seen.path, seen.headers["Authorization"]) == ("http://127.0.0.1:1/a%2fb", "Basic dTpwQA==")
    assert seen.headers["Proxy-Authorization"] == "Basic cDpx"


def test_a_result_file_that_is_gone_is_not_counted(sftp, tmp_path):
    make_tree(tmp_path, {"in/a": "1", "in/b": "2"})
    add = action("Add", "ADD_RESULT_FILENAMES", fields={"field": {"name": f"{sftp}/in"}})
    delete = action("Delete", "DELETE_FILE", filename=tmp_path / "in/a")
    one = {"evaluation_type": "count", "successnumbercondition": "equal", "comparevalue": 1}
    outcome = run(
        workflow(START, add, delete, action("One", "EVAL_FILES_METRICS", source_files="filenamesresult", **one))
    )
    assert len(outcome.result.files) == 2


def test_a_secure_web_address_needs_a_certificate_that_is_trusted(tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with web_server(make_private_authority(tmp_path)) as server:
        with pytest.raises(HopError, match="certificate is not trusted"):
            locate(f"{server.url}/a%2fb").read_bytes()
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
        assert (locate(f"{server.url}/a%2fb").read_bytes(), server.seen[0].path) == (b"ok", "/a%2fb")
