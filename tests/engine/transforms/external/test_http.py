import email

import pytest

from tests.engine.support import grid, pipeline, run, transform
from tests.servers.web import answer

RESULT = {"name": "body", "code": "status"}
ARGUMENTS = [{"name": "v", "parameter": "a"}, {"name": "n", "parameter": "none"}]


def call(kind, web, value="é &", succeeds=True, **options):
    source = grid("In", ["v", "n", "i:Integer:000"], [[value, None, "7"]])
    return run(pipeline(source, transform("Call", kind, url=web.url, result=RESULT, **options)), succeeds=succeeds)


def test_a_get_sends_parameters_and_headers_as_their_masks_show_them(web):
    web.answers += [answer(b"\xe9", 500)]
    lookup = {"arg": ARGUMENTS, "header": {"name": "i", "parameter": "X"}}
    assert call("Http", web, lookup=lookup, encoding="ISO-8859-1").rows("Call")[0][3:] == ("é", 500)
    assert (web.seen[0].path, web.seen[0].headers["X"]) == ("/?a=%C3%A9%20%26&none=", "007")


@pytest.mark.parametrize("kind", ["Http", "HttpPost"])
def test_a_refused_login_is_an_error(web, kind):
    web.answers += [answer(status=401)]
    assert "refused the login" in call(kind, web, succeeds=False, httpLogin="u", httpPassword="p").result.reason
    assert web.seen[0].headers["Authorization"] == "Basic dTpw"


def test_a_busy_server_is_asked_once_more(web, monkeypatch):
    monkeypatch.setattr("engine.connectors.web.client.BUSY_PAUSE_SECONDS", 0)
    web.answers += [answer(status=503), answer("still", 429)]
    assert call("Http", web).rows("Call")[0][3:] == ("still", 429)


@pytest.mark.parametrize(
    ("options", "body"),
    [
        ({"requestEntity": "v"}, "é &".encode()),
        ({"requestEntity": "v", "lookup": {"arg": ARGUMENTS}}, b"a=%C3%A9+%26&none"),
        ({"lookup": {"query": ARGUMENTS}}, b"a=%E9+%26&none"),
    ],
)
def test_a_post_has_the_body_that_hop_sends(web, options, body):
    call("HttpPost", web, encoding="UTF-8", **options)
    assert (web.seen[0].body, web.seen[0].headers["Content-Type"]) == (body, "text/xml; UTF-8")


def test_a_file_is_posted_as_a_part(web, tmp_path):
    (tmp_path / "a.bin").write_bytes(b"\xff\r\n")
    lookup = {"arg": {"name": "i", "parameter": "id"}}
    call("HttpPost", web, tmp_path / "a.bin", requestEntity="v", postafile=True, lookup=lookup)
    [seen] = web.seen
    parts = email.message_from_bytes(f"Content-Type: {seen.headers['Content-Type']}\n\n".encode() + seen.body)
    sent = [(part.get_filename(), part.get_payload(decode=True)) for part in parts.get_payload()]
    assert sent == [(None, b"007"), ("a.bin", b"\xff\r\n")]


@pytest.mark.parametrize("kind", ["Http", "HttpPost", "Rest"])
def test_a_reply_that_is_not_in_its_encoding_is_an_error_where_a_field_takes_it(web, kind):
    web.answers += [answer(b"caf\xe9"), answer(b"caf\xe9"), answer(b"caf\xe9", 500)]
    assert "has the byte 0xE9" in call(kind, web, succeeds=False, method="GET").result.reason
    status_only = transform("Call", kind, url=web.url, method="GET", result={"code": "status"})
    assert run(pipeline(grid("In", ["v"], [["x"]]), status_only)).rows("Call") == [("x", 200)]
    assert call(kind, web, method="GET").rows("Call")[0][3:] == ("caf\ufffd", 500)


def test_a_letter_that_the_bodys_encoding_lacks_is_named_and_nothing_is_sent(web):
    outcome = call("HttpPost", web, "Łódź", succeeds=False, requestEntity="v", encoding="ISO-8859-1")
    assert ("ISO-8859-1 has no 'Ł'" in outcome.result.reason, web.seen) == (True, [])


def test_the_level_debug_shows_what_is_sent_without_its_values(web):
    lookup = {"arg": {"name": "v", "parameter": "key"}, "header": {"name": "v", "parameter": "X-Token"}}
    asking = transform("Call", "Http", url=web.url, result=RESULT, lookup=lookup)
    log = run(pipeline(grid("In", ["v"], [["secret"]]), asking), level="Debug").log
    assert "Parameters: key. Headers: X-Token" in log
    assert "secret" not in log
