"""The service behind a real nginx, which has the very configuration of docs/guides/deploy.md."""

import re
from types import SimpleNamespace

import pytest
import urllib3
from playwright.sync_api import expect

from tests.jobs.sample_project import FILES
from tests.jobs.service import PASSWORD, ROOT, USER, Service, eventually
from tests.servers.git import Origin
from tests.servers.nginx import running_nginx
from tests.servers.programs import HOST, free_port


@pytest.fixture(scope="module")
def proxy(tmp_path_factory):
    folder, port = tmp_path_factory.mktemp("proxied"), free_port()
    url, origin = f"https://{HOST}:{port}", Origin(folder)
    origin.push({name: FILES[name] for name in ("endless.hpl", "trivial.hpl")})
    environment = {"HOPCONTROL_URL": url, "HOPCONTROL_TRUSTED_PROXY": HOST}
    service = Service(folder / "service", ["serve", "--git", origin.url], environment)
    try:
        block = re.search(r"```nginx\n(.*?)```", (ROOT / "docs/guides/deploy.md").read_text(), re.DOTALL)[1]
        block = block.replace("listen 443", f"listen {HOST}:{port}").replace("/etc/ssl/hop/", "")
        with running_nginx(port, block.replace("http://127.0.0.1:8080", service.ready().url)) as certificate:
            yield SimpleNamespace(url=url, certificate=certificate, service=service)
    finally:
        service.stop()


def call(proxy, path, method="GET", *, source=HOST, password=PASSWORD, headers=None, **options):
    headers = urllib3.make_headers(basic_auth=f"{USER}:{password}") | (headers or {})
    with urllib3.PoolManager(ca_certs=str(proxy.certificate), source_address=(source, 0), retries=False) as client:
        return client.request(method, proxy.url + path, headers=headers, **options)


def test_the_pages_work_and_keep_to_https_and_the_port(proxy, browse):
    eventually(lambda: call(proxy, "/api/projects/1/").json()["commit"])
    page, fetched = browse(proxy, ignore_https_errors=True, signed_in=False), []
    page.on("request", lambda request: fetched.append(request.url))
    page.goto("/workers")
    page.get_by_label("Username").fill(USER)
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Sign in").click()
    page.wait_for_url(f"{proxy.url}/workers/")
    cookies = {cookie["name"]: cookie for cookie in page.context.cookies()}
    assert cookies["sessionid"]["secure"] and cookies["sessionid"]["httpOnly"] and cookies["csrftoken"]["secure"]

    page.get_by_role("link", name="Hop Jobs").click()
    page.locator("#files").get_by_text("endless", exact=True).click()
    expect(page.locator("#launch-form h3")).to_have_text("endless")
    page.get_by_role("button", name="Launch", exact=True).click()
    expect(page.locator("#job-1")).to_contain_text("Running")
    call(proxy, "/api/jobs/1/cancel/", "POST")
    expect(page.locator("#job-1")).to_contain_text("Cancelled")

    page.goto("/users/")
    page.get_by_label("Username").fill("vera")
    page.get_by_label("Password", exact=True).fill("her own password")
    page.get_by_role("button", name="Add user").click()
    expect(page.get_by_role("row", name="vera")).to_be_visible()
    page.goto("/projects/1/webhook/")
    expect(page.locator("#webhook-url")).to_have_text(f"{proxy.url}/projects/1/push/")
    page.get_by_label("Sign out").click()
    page.wait_for_url(f"{proxy.url}/login/")
    assert [url for url in fetched if not url.startswith((f"{proxy.url}/", "data:"))] == []


def test_the_lock_out_and_the_audit_trail_go_by_the_clients_own_address(proxy):
    claim = {"X-Forwarded-For": "192.0.2.7"}
    guesses = [call(proxy, "/api/queue/", source="127.0.0.2", password="guess", headers=claim) for _ in range(6)]
    assert [reply.status for reply in guesses] == [401] * 5 + [429]
    entries = call(proxy, "/api/audit/?action=login.failed", source="127.0.0.3").json()["results"]
    assert [entry["detail"] for entry in entries] == ["From 127.0.0.2"] * 5


# The second is what nginx's $host passes on.
@pytest.mark.parametrize("headers", [{}, {"Host": HOST}])
def test_a_link_to_the_next_page_keeps_https_and_the_port(proxy, headers):
    assert call(proxy, "/api/tasks/?limit=1", headers=headers).json()["next"].startswith(f"{proxy.url}/api/tasks/?")


def test_plain_http_leads_to_the_public_address_and_a_large_body_gets_through(proxy):
    assert proxy.service.request("GET", "/audit/?action=job").headers["Location"] == f"{proxy.url}/audit/?action=job"
    reply = call(proxy, "/hop/registerPipeline/?xml=Y", "POST", body=b" " * 2**21)
    assert (reply.status, b"<webresult>" in reply.data) == (200, True)
