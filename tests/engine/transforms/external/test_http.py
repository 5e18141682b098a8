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
    monkeypatch.setattr("engine.web.client.BUSY_PAUSE_SECONDS", 0)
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
