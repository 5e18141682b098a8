import gzip
import hashlib
from urllib.request import parse_http_list, parse_keqv_list

import pytest

from tests.engine.support import START, action, grid, pipeline, run, save, say, transform, workflow
from tests.servers.web import answer, web_server


def md5(text):
    return hashlib.md5(text.encode()).hexdigest()


def http(url, target, **options):
    return action("HTTP", "HTTP", url=url, targetfilename=target, **options)


def test_it_uploads_after_a_challenge_and_appends_the_reply(web, tmp_path):
    (tmp_path / "up").write_bytes(b"\xffdata")
    (tmp_path / "down").write_text("old ")
    web.answers += [answer(status=401)]
    options = {"uploadfilename": tmp_path / "up", "username": "u", "password": "p", "file_appended": True}
    headers = {"header": {"header_name": "X", "header_value": "1"}}
    outcome = run(workflow(START, http(web.url, tmp_path / "down", headers=headers, addfilenameresult=True, **options)))
    sent = [(each.method, each.body, each.headers["X"], each.headers["Authorization"]) for each in web.seen]
    assert sent == [("POST", b"\xffdata", "1", None), ("POST", b"\xffdata", "1", "Basic dTpw")]
    assert (tmp_path / "down").read_text() == "old ok"
    assert [file.location.name for file in outcome.result.files.values()] == ["down"]


@pytest.mark.parametrize("reply", [answer("gone", 404), answer([b"half"], Content_Length=100)])
@pytest.mark.parametrize("append", [False, True])
def test_a_failed_download_leaves_the_target_as_it_was(web, tmp_path, reply, append):
    (tmp_path / "down").write_text("old")
    web.answers += [reply]
    run(workflow(START, http(web.url, tmp_path / "down", file_appended=append)), succeeds=False)
    assert (tmp_path / "down").read_text() == "old"


def test_the_reply_is_kept_in_a_variable_that_the_calling_workflows_see(web, tmp_path):
    web.answers += [answer("café".encode("latin-1"), Content_Type="text/plain; charset=ISO-8859-1")]
    inner = save(tmp_path, "inner.hwf", workflow(START, http(web.url, tmp_path / "down", reply_variable="REPLY")))
    outcome = run(workflow(START, action("Inner", "WORKFLOW", filename=inner), say("${REPLY}")), home=tmp_path)
    assert (outcome.said, (tmp_path / "down").read_bytes()) == (["café"], b"caf\xe9")


def test_a_reply_that_is_served_packed_is_saved_packed(web, tmp_path):
    packed = gzip.compress(b"a,b")
    web.answers += [answer(packed, Content_Encoding="gzip")]
    run(workflow(START, http(f"{web.url}/rows.csv.gz", tmp_path / "down")))
    assert (tmp_path / "down").read_bytes() == packed


def test_a_file_url_is_copied(tmp_path):
    (tmp_path / "here").write_text("text")
    run(workflow(START, http((tmp_path / "here").as_uri(), tmp_path / "down")))
    assert (tmp_path / "down").read_text() == "text"


def test_each_result_row_is_a_download(web, tmp_path):
    web.answers += [answer("A"), answer("B")]
    calls = grid("In", ["URL", "DESTINATION"], [[f"{web.url}/{name}", tmp_path / name] for name in "ab"])
    rows = save(tmp_path, "rows.hpl", pipeline(calls, transform("Out", "RowsToResult")))
    stamped = http("", "", run_every_row=True, date_time_added=True, targetfilename_extention="txt")
    run(workflow(START, action("Rows", "PIPELINE", filename=rows), stamped), home=tmp_path)
    assert [file.read_text() for file in sorted(tmp_path.glob("?_????????_??????.txt"))] == ["A", "B"]


def test_listed_hosts_pass_the_proxy_by(web, tmp_path):
    with web_server() as proxy:
        for hosts in ("", "other|127.*"):
            route = {"proxy_host": "127.0.0.1", "proxy_port": proxy.server_port, "non_proxy_hosts": hosts}
            run(workflow(START, http(web.url, tmp_path / "down", **route)))
    assert (len(proxy.seen), len(web.seen)) == (1, 1)


@pytest.mark.parametrize(("status", "available"), [(200, True), (204, True), (404, False), (503, False)])
def test_a_web_service_is_available_unless_it_answers_with_an_error(web, status, available):
    web.answers += [answer(status=status)]
    outcome = run(workflow(START, action("Check", "WEBSERVICE_AVAILABLE", url=web.url)), succeeds=available)
    assert (outcome.result.errors, len(web.seen)) == (0 if available else 1, 1)


def test_a_digest_challenge_is_answered_without_the_password(web, tmp_path):
    challenges = ['Digest realm="r", nonce="n", algorithm=SHA-256', 'Digest realm="r", nonce="n", qop="auth"']
    web.answers += [answer(status=401, WWW_Authenticate=challenges)]
    run(workflow(START, http(f"{web.url}/a?b=c", tmp_path / "down", username="u", password="p")))
    scheme, _, rest = web.seen[1].headers["Authorization"].partition(" ")
    sent = parse_keqv_list(parse_http_list(rest))
    proof = md5(f"{md5('u:r:p')}:n:{sent['nc']}:{sent['cnonce']}:auth:{md5('GET:/a?b=c')}")
    assert (scheme, sent["username"], sent["response"]) == ("Digest", "u", proof)


def test_a_refused_digest_is_not_tried_again(web, tmp_path):
    web.answers += [answer(status=401, WWW_Authenticate='Digest realm="r", nonce="n"')] * 3
    outcome = run(workflow(START, http(web.url, tmp_path / "down", username="u", password="p")), succeeds=False)
    assert ("status 401" in outcome.result.reason, len(web.seen)) == (True, 2)


def test_a_reply_that_is_no_text_is_saved_but_cannot_be_a_variable(web, tmp_path):
    web.answers += [answer(b"\xe9")]
    outcome = run(workflow(START, http(web.url, tmp_path / "a", reply_variable="R")), succeeds=False)
    assert ((tmp_path / "a").read_bytes(), "byte 0xE9" in outcome.result.reason) == (b"\xe9", True)
