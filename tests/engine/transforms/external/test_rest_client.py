import gzip
import ssl
import threading

import pytest

from tests.engine.support import dummy, grid, pipeline, prepare, run, save_metadata, transform, wait_until
from tests.servers.certificates import STORE_PASSWORD
from tests.servers.web import answer, web_server


def rest(url="", method="GET", result=None, **options):
    return transform("Rest", "Rest", url=url, method=method, result=result or {"name": "body"}, **options)


def listed(item, **fields):
    return {item: [{"name": name, "field": field} for name, field in fields.items()]}


def through(home, connection, call, **settings):
    save_metadata(home, "restconnection", "api", **connection)
    return run(pipeline(call | {"connection_name": "api"}), home=home, **settings)


def test_it_calls_once_without_input_and_adds_every_result_field(web):
    packed = gzip.compress("é".encode("latin-1"))
    web.answers += [answer(packed, 404, Content_Encoding="gzip", Content_Type="a/b; charset=latin1", X_A=["1", "2"])]
    fields = {"name": "body", "code": "status", "response_time": "ms", "response_header": "headers"}
    [(body, status, milliseconds, headers)] = run(pipeline(rest(web.url, result=fields))).rows("Rest")
    assert (body, status) == ("é", 404)
    assert milliseconds >= 0
    assert headers == (
        '{"Content-Encoding":"gzip","Content-Length":"21","X-A":["1","2"],"Content-Type":"a\\/b; charset=latin1"}'
    )


def test_no_row_makes_no_call(web):
    assert run(pipeline(grid("In", ["a"], []), rest(web.url))).names("Rest") == ["a", "body"]
    assert web.seen == []


def test_values_cannot_add_a_header_or_change_the_url(web):
    call = rest(
        f"{web.url}/a?x=1",
        headers=listed("header", X="v"),
        parameters=listed("parameter", q="v", none="n"),
        matrixParameters=listed("matrixParameter", m="v"),
    )
    run(pipeline(grid("In", ["v", "n"], [["/&#?\nEvil: 1", None]]), call))
    [seen] = web.seen
    assert seen.path == "/a;m=%2F%26%23%3F%0AEvil%3A%201?x=1&q=%2F%26%23%3F%0AEvil%3A%201&none"
    assert (seen.headers["X"], seen.headers["Evil"]) == ("/&#? Evil: 1", None)


def test_rows_share_a_connection_and_cookies_and_may_choose_method_and_url(web):
    web.answers += [answer(Set_Cookie="session=1")]
    rows = [["post", f"{web.url}/a", "é"], ["GET", f"{web.url}/b", "unsent"]]
    call = rest(
        urlInField=True, urlField="url", dynamicMethod=True, methodFieldName="m", bodyField="b", applicationType="JSON"
    )
    run(pipeline(grid("In", ["m", "url", "b"], rows), call))
    first, second = web.seen
    assert [each[:2] + (each.body,) for each in web.seen] == [("POST", "/a", "é".encode()), ("GET", "/b", b"")]
    assert first.headers["Content-Type"] == "application/json; charset=UTF-8"
    assert (second.client_port, second.headers["Cookie"]) == (first.client_port, "session=1")


def test_binary_content_is_left_as_it_is(web):
    web.answers += [answer(b"\xff\x00")]
    fetch = rest(web.url, result={"name": "data", "binary": True}) | {"name": "Fetch"}
    run(pipeline(fetch, rest(web.url, "PUT", bodyField="data")))
    assert web.seen[1].body == b"\xff\x00"


def test_a_bad_url_goes_down_the_error_hop_without_its_secrets(web):
    rows = [[f"{web.url}/a b?key=secret"], ["ftp://u:secret@127.0.0.1/"], [None], [web.url]]
    steps = grid("In", ["url"], rows), rest(urlInField=True, urlField="url"), dummy("Bad")
    bad = run(pipeline(*steps, errors=[("Rest", "Bad")])).rows("Bad")
    assert "unescaped ' '" in bad[0][2]
    assert [row[2] for row in bad[1:]] == ["'ftp://127.0.0.1/' is not an http:// or https:// URL", "The URL is empty"]
    assert "secret" not in bad[0][2]
    assert len(web.seen) == 1


def test_a_redirect_to_another_server_does_not_get_the_login(web):
    with web_server() as other:
        web.answers += [answer(status=307, Location="/moved"), answer(status=302, Location=other.url)]
        assert run(pipeline(rest(web.url, "POST", httpLogin="u", httpPassword="p"))).rows("Rest") == [("ok",)]
    calls = [(each.method, each.headers["Authorization"]) for each in web.seen + other.seen]
    assert calls == [("POST", "Basic dTpw"), ("POST", "Basic dTpw"), ("GET", None)]


def test_a_login_can_wait_for_the_challenge(web):
    web.answers += [answer(status=401)]
    run(pipeline(rest(web.url, httpLogin="u", httpPassword="p", non_preemptive_basic_auth=True)))
    assert [each.headers["Authorization"] for each in web.seen] == [None, "Basic dTpw"]


@pytest.mark.parametrize(("retries", "succeeds"), [(2, True), (1, False)])
def test_listed_statuses_are_tried_again(web, retries, succeeds):
    web.answers += [answer(status=500)] * 2
    again = {"retryStatusCodes": {"retryStatusCode": "500"}, "retryMethods": {"retryMethod": "GET"}}
    run(pipeline(rest(web.url, retryTimes=retries, retryDelayMs=1, **again)), succeeds=succeeds)
    assert len(web.seen) == retries + 1


def test_a_proxy_gets_the_whole_url(web):
    with web_server() as proxy:
        run(pipeline(rest(f"{web.url}/a", proxyHost="127.0.0.1", proxyPort=proxy.server_port)))
    assert ([each.path for each in proxy.seen], web.seen) == ([f"{web.url}/a"], [])


@pytest.mark.filterwarnings("ignore::urllib3.exceptions.InsecureRequestWarning")
def test_a_certificate_is_checked_unless_the_option_says_otherwise(tls, tmp_path):
    with web_server(tls) as web:
        assert "certificate is not trusted" in run(pipeline(rest(web.url)), succeeds=False).result.reason
        assert web.seen == []
        run(pipeline(rest(web.url, ignoreSsl=True)))
        for store in ("trust.jks", "keys.p12"):
            run(pipeline(rest(web.url, trustStoreFile=tmp_path / store, trustStorePassword=STORE_PASSWORD)))
        assert len(web.seen) == 3


def test_a_proxy_sees_its_own_login_and_nothing_of_a_secure_request(web, tls, tmp_path):
    proxy = {"proxy_host": "127.0.0.1", "proxy_port": web.server_port, "proxy_username": "u", "proxy_password": "p"}
    with web_server(tls) as secure:
        through(tmp_path, {"base_url": secure.url, "trustStoreFile": f"{tmp_path}/trust.jks", **proxy}, rest())
    logins = [(each.method, each.headers["Proxy-Authorization"]) for each in web.seen + secure.seen]
    assert logins == [("CONNECT", "Basic dTpw"), ("GET", None)]


def test_a_connection_shows_its_client_certificate(tls, tmp_path):
    tls.verify_mode = ssl.CERT_REQUIRED
    tls.load_verify_locations(tmp_path / "cert.pem")
    with web_server(tls) as web:
        connection = {"base_url": web.url, "trustStoreFile": f"{tmp_path}/trust.jks"}
        through(tmp_path, connection, rest(), succeeds=False)
        connection |= {"keyStoreFile": f"{tmp_path}/keys.p12", "keyStorePassword": STORE_PASSWORD}
        assert through(tmp_path, connection, rest()).rows("Rest") == [("ok",)]


@pytest.mark.parametrize(
    ("login", "header", "value"),
    [
        ({"auth_type": "Basic", "username": "u", "password": "p"}, "Authorization", "Basic dTpw"),
        ({"auth_type": "Bearer", "bearer_token": "t"}, "Authorization", "Bearer t"),
        ({"auth_header_name": "Key", "auth_header_prefix": "Token", "auth_header_value": "t"}, "Key", "Token t"),
    ],
)
def test_a_connection_logs_in_to_its_own_server_only(web, tmp_path, login, header, value):
    with web_server() as other:
        for url in ("/items", other.url):
            through(tmp_path, {"base_url": f"{web.url}/v1/", **login}, rest(url))
    assert (web.seen[0].path, web.seen[0].headers[header], other.seen[0].headers[header]) == ("/v1/items", value, None)


def test_an_oauth_token_is_fetched_once(web, tmp_path):
    web.answers += [answer('{"access_token": "t", "expires_in": 3600}')]
    oauth = {"oauth2_token_url": f"{web.url}/token", "oauth2_client_id": "u", "oauth2_client_secret": "p"}
    save_metadata(tmp_path, "restconnection", "api", base_url=web.url, auth_type="OAuth 2", **oauth)
    run(pipeline(grid("In", ["a"], [[1], [2]]), rest(connection_name="api")), home=tmp_path)
    assert web.seen[0].body == b"grant_type=client_credentials&client_id=u"
    assert [each.headers["Authorization"] for each in web.seen] == ["Basic dTpw", "Bearer t", "Bearer t"]


def paged(web, home, kind, call=None, succeeds=True, **connection):
    web.answers[:0] = [answer('{"items": [{"a": "é"}, 2], "next": "n"}', Link='</a>; rel=prev, </l>; rel="next"')]
    call = rest(**{"url": "/p", "paginationEnabled": True, "resultSplitPath": "$.items[*]", **(call or {})})
    return through(home, {"base_url": web.url, "pagination_type": kind, **connection}, call, succeeds=succeeds)


@pytest.mark.parametrize(
    ("kind", "paths"),
    [
        ("LINK_HEADER", ["/p", "/l"]),
        ("BODY_NEXT_URL", ["/p", "/n"]),
        ("CURSOR", ["/p", "/p?cursor=n"]),
        ("BODY_CURSOR", ["/p?limit=2", "/p?limit=2&cursor=n"]),
        ("PAGE_NUMBER", ["/p?page=1", "/p?page=2", "/p?page=3"]),
        ("OFFSET_LIMIT", ["/p?offset=0&limit=2", "/p?offset=2&limit=2", "/p?offset=4&limit=2"]),
    ],
)
def test_pages_are_followed_and_split(web, tmp_path, kind, paths):
    web.answers += [answer('{"items": ["x"]}'), answer('{"items": []}')]
    outcome = paged(web, tmp_path, kind, default_limit=2, cursor_json_path="$.next", next_page_url_json_path="$.next")
    assert outcome.rows("Rest") == [('{"a":"é"}',), ("2",), ('"x"',)]
    assert [each.path for each in web.seen] == paths


def test_a_cursor_can_travel_in_the_body_or_a_header(web, tmp_path):
    for kind in ("BODY_CURSOR", "HEADER_CURSOR"):
        web.answers += [answer("{}")]
        paged(web, tmp_path, kind, {"method": "POST", "applicationType": "JSON"}, cursor_json_path="$.next")
    assert (web.seen[1].body, web.seen[3].headers["cursor"]) == (b'{"limit":100,"cursor":"n"}', "n")


def test_xml_pages_are_split_by_xpath(web, tmp_path):
    web.answers += [answer("<r><i>1</i><next>n</next></r>"), answer("<r><i>2</i></r>")]
    call = rest(applicationType="XML", paginationEnabled=True, resultSplitPath="/r/i")
    outcome = through(tmp_path, {"base_url": web.url, "pagination_type": "CURSOR", "cursor_x_path": "/r/next"}, call)
    assert outcome.rows("Rest") == [("<i>1</i>",), ("<i>2</i>",)]


def test_a_failed_page_or_a_wrong_split_path_is_no_success(web, tmp_path):
    web.answers += [answer("broken", 500)]
    assert "Page 2" in paged(web, tmp_path, "PAGE_NUMBER", succeeds=False).result.reason
    wrong = paged(web, tmp_path, "PAGE_NUMBER", {"resultSplitPath": "$.typo[*]"}, succeeds=False)
    assert "finds nothing" in wrong.result.reason


def test_lines_of_json_become_rows(web):
    web.answers += [answer([b'{"a":"\xc3', b'\xa9"}\r\n\n', b"2"])]
    assert run(pipeline(rest(web.url, streamingEnabled=True))).rows("Rest") == [('{"a":"é"}',), ("2",)]


@pytest.fixture
def hanging(web):
    """The server sends one event, and then nothing."""
    released = threading.Event()

    def pieces():
        yield b": hello\nevent: tick\nid: 7\ndata: a\ndata: b\n\n"
        released.wait(10)

    web.answers += [answer(pieces())]
    yield web
    released.set()


def test_events_leave_as_they_arrive_until_a_stop(hanging):
    names = {"streamingEventNameField": "event", "streamingEventIdField": "id"}
    outcome = prepare(pipeline(rest(hanging.url, streamingEnabled=True, streamingFormat="SSE", **names)))
    outcome.execution.start()
    wait_until(lambda: outcome.copy("Rest").counters.written)
    outcome.execution.stop()
    assert outcome.execution.wait(2).errors == 0
    assert outcome.rows("Rest") == [("a\nb", "tick", "7")]


def test_a_stop_interrupts_a_hanging_request(hanging):
    outcome = prepare(pipeline(rest(hanging.url)))
    outcome.execution.start()
    wait_until(lambda: hanging.seen)
    outcome.execution.stop()
    assert outcome.execution.wait(2).errors == 0
    assert outcome.copy("Rest").counters.written == 0


def test_a_slow_server_times_out_and_is_not_asked_again(hanging):
    assert "timed out" in run(pipeline(rest(hanging.url, readTimeout=50)), succeeds=False).result.reason
    assert len(hanging.seen) == 1


def test_of_two_headers_with_one_name_the_last_is_sent(web):
    headers = {"header": [{"name": "X", "field": field} for field in "ab"]}
    run(pipeline(grid("In", ["a", "b"], [["1", "2"]]), rest(web.url, headers=headers)))
    assert web.seen[0].headers.get_all("X") == ["2"]


def test_a_link_to_the_next_page_gets_the_parameters_that_it_lacks_unless_it_leads_elsewhere(web, tmp_path):
    save_metadata(tmp_path, "restconnection", "api", base_url=web.url, pagination_type="LINK_HEADER")
    call = rest("/a", connection_name="api", paginationEnabled=True, parameters=listed("parameter", key="k", n="n"))
    with web_server() as other:
        web.answers += [answer(Link=f"<{url}>; rel=next") for url in ("/a?n=2", f"{other.url}/b")]
        run(pipeline(grid("In", ["k", "n"], [["secret", "1"]]), call), home=tmp_path)
    assert [each.path for each in (*web.seen, *other.seen)] == ["/a?key=secret&n=1", "/a?n=2&key=secret", "/b"]


def test_pages_beyond_the_default_maximum_are_not_dropped_in_silence(web, tmp_path, monkeypatch):
    monkeypatch.setattr("engine.transforms.external.rest_paging.DEFAULT_MAX_PAGES", 2)
    web.answers += [answer('{"items": [3]}'), answer('{"items": [4]}')]
    assert "more than 2 pages" in paged(web, tmp_path, "PAGE_NUMBER", succeeds=False).result.reason
    web.answers += [answer('{"items": [3]}'), answer('{"items": []}')]
    assert len(paged(web, tmp_path, "PAGE_NUMBER").rows("Rest")) == 3
    assert len(paged(web, tmp_path, "PAGE_NUMBER", {"maxPagesLoops": 1}).rows("Rest")) == 2


def test_a_cursor_leaves_the_rest_of_a_form_as_it_is(web, tmp_path):
    save_metadata(tmp_path, "restconnection", "api", base_url=web.url, pagination_type="BODY_CURSOR")
    options = {"applicationType": "FORM URLENCODED", "bodyField": "form", "paginationEnabled": True}
    call = rest("/", "POST", connection_name="api", **options)
    run(pipeline(grid("In", ["form"], [["a=%E9&limit=1&a=2"]]), call), home=tmp_path)
    assert web.seen[0].body == b"a=%E9&a=2&limit=100"


def test_the_lines_of_a_stream_before_a_byte_that_is_no_text_are_passed_on(web):
    web.answers += [answer([b"1\r\n2\n\xe9\n"])]
    outcome = run(pipeline(rest(web.url, streamingEnabled=True)), succeeds=False)
    assert (outcome.rows("Rest"), "byte 0xE9" in outcome.result.reason) == ([("1",), ("2",)], True)
