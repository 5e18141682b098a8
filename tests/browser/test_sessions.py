"""A session that ends leads to the sign-in page and back, and none ends unasked."""

import re

from playwright.sync_api import expect

from tests.jobs.service import PASSWORD, USER


def sign_in(page):
    page.get_by_label("Username").fill(USER)
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Sign in").click()


def test_whatever_a_page_asks_for_without_a_session_leads_to_the_sign_in_page_and_back(page, service):
    def press(name, role="button"):
        return lambda: page.get_by_role(role, name=name).click()

    def comes_back_after(act, *, cookie="sessionid"):
        here = page.url
        page.context.clear_cookies(name=cookie)
        act()
        page.wait_for_url("**/login/?next=**")
        sign_in(page)
        page.wait_for_url(lambda url: url == here)

    page.goto(f"/jobs/{service.run('trivial.hpl')['id']}/?step=Out")
    expect(page.locator("#log-lines")).to_contain_text("Finished")
    page.get_by_label("Search the log").fill("Rows")
    comes_back_after(press("Next match"))
    expect(page.locator("#log-lines")).to_contain_text("Finished")
    comes_back_after(press("Download", "link"))

    # Or what the page asks for by itself would notice first.
    page.route(re.compile("/live/|/log/lines/"), lambda route: route.abort())
    page.goto(f"/jobs/{service.started('endless.hpl')}/?step=Out")
    comes_back_after(press("Sniff rows"))
    service.clear_queue()

    page.goto("/account/?from=here")
    for label in ("Current password", "New password", "New password again"):
        page.get_by_label(label, exact=True).fill("whatever it is")
    # With every cookie gone, the form's CSRF token is wrong as well.
    comes_back_after(press("Change password"), cookie=None)

    comes_back_after(lambda: page.reload())
    page.goto("/api/docs/#/queue/queue_retrieve")
    press("Try it out")()
    comes_back_after(press("Execute"))
    page.context.clear_cookies(name="sessionid")
    page.reload()
    expect(page).to_have_url(f"{service.url}/login/?next=/api/docs/#/queue/queue_retrieve")


def test_signing_in_in_one_window_lets_the_others_go_on(page):
    other = page.context.new_page()
    other.goto("/users/")
    page.context.clear_cookies()
    other.get_by_label("Sign out").click()
    other.wait_for_url("/login/?next=/users/")
    page.wait_for_url("/login/?next=/")
    sign_in(page)
    page.wait_for_url("/")
    sign_in(other)
    other.wait_for_url("/users/")


def test_saving_a_user_signs_no_other_window_out(browse, service):
    own = service.api("POST", "users/", username="second-admin", password=PASSWORD, role="admin")["id"]
    page = browse(service, "second-admin")
    page.goto(f"/users/{own}/")
    page.get_by_label("New password").fill("another password")
    before = "; ".join(f"{cookie['name']}={cookie['value']}" for cookie in page.context.cookies())
    page.get_by_role("button", name="Save").click()
    expect(page.locator("#notices")).to_contain_text("Saved second-admin")
    # Another window's live update, which set out with the cookies that it had then.
    late = service.request("GET", "/live/", headers={"Cookie": before})
    assert late.status == 200 and "sessionid" not in late.headers.get("Set-Cookie", "")
    service.api("DELETE", f"users/{own}/")
