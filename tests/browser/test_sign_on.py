"""Single sign-on in Chromium, with the service behind nginx and the provider on another site, with a private CA."""

import re
from contextlib import ExitStack
from types import SimpleNamespace

from playwright.sync_api import expect

from tests.jobs.service import PASSWORD, ROOT, USER
from tests.servers.certificates import make_private_authority
from tests.servers.nginx import running_nginx
from tests.servers.openid import CLIENT_ID, CLIENT_SECRET, running_provider
from tests.servers.programs import HOST, free_port


def nginx_before(service, port):
    block = re.search(r"```nginx\n(.*?)```", (ROOT / "docs/guides/deploy.md").read_text(), re.DOTALL)[1]
    block = block.replace("listen 443", f"listen {HOST}:{port}").replace("/etc/ssl/hop/", "")
    return running_nginx(port, block.replace("http://127.0.0.1:8080", service.url))


def test_a_person_signs_in_and_out_and_an_admin_gets_in_without_the_provider(start_service, browse, tmp_path):
    port = free_port()
    url = f"https://localhost:{port}"
    with ExitStack() as proxy, ExitStack() as while_up:
        provider = while_up.enter_context(running_provider(make_private_authority(tmp_path)))
        provider.people["s1"] = {"preferred_username": "ann", "groups": ["/etl/leads"]}
        service = start_service(
            HOPCONTROL_URL=url,
            HOPCONTROL_TRUSTED_PROXY=HOST,
            HOPCONTROL_OIDC_ISSUER=provider.url,
            HOPCONTROL_OIDC_CLIENT_ID=CLIENT_ID,
            HOPCONTROL_OIDC_CLIENT_SECRET=CLIENT_SECRET,
            SSL_CERT_FILE=str(tmp_path / "ca.pem"),
        )
        service.headers["X-Forwarded-Proto"] = "https"
        proxy.enter_context(nginx_before(service, port))
        page = browse(SimpleNamespace(url=url), signed_in=False, ignore_https_errors=True)
        button = page.get_by_role("link", name="Use single sign-on")

        def sign_on():
            button.click()
            page.get_by_label("Subject").fill("s1")
            page.get_by_role("button", name="Go on").click()

        page.goto("/audit/?action=login&username=ann")
        sign_on()
        expect(page.get_by_role("alert")).to_contain_text("ann has no role yet")
        service.api("POST", "groups/", name="/etl/leads", role="admin")
        sign_on()
        page.wait_for_url(f"{url}/audit/?action=login&username=ann")
        expect(page.get_by_role("table")).to_contain_text("through single sign-on")

        page.get_by_role("button", name="Sign out").click()
        expect(button).to_be_visible()
        page.goto("/users/")
        while_up.close()
        button.click()
        expect(page.get_by_role("alert")).to_contain_text("The provider is not answering")
        page.get_by_label("Username").fill(USER)
        page.get_by_label("Password").fill(PASSWORD)
        page.get_by_role("button", name="Sign in").click()
        page.wait_for_url(f"{url}/users/")
        expect(page.get_by_role("row", name="ann")).to_contain_text("Single sign-on")
