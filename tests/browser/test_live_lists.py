"""What the user aims at stays put, and a list is the one that its filters and the address name."""

import re

import pytest
from playwright.sync_api import expect

from tests.engine.support import START, action, workflow


def poll(page):
    """Spares the wait for the next second."""
    page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")


def point_at(page, control):
    """Gives a function that tells what is under the pointer from then on."""
    control.hover()
    box = control.bounding_box()
    point = [box["x"] + box["width"] / 2, box["y"] + box["height"] / 2]
    script = "at => document.elementFromPoint(...at).closest('button')?.getAttribute('hx-post')"
    return lambda: page.evaluate(script, point)


def cancel(service, *numbers):
    service.api("POST", "jobs/bulk/", action="cancel", ids=numbers)


@pytest.fixture
def queued(service):
    """Launches so many jobs of a file that no other test runs, and they stay in the queue."""
    service.api("PATCH", "queue/", max_parallel=0)
    (service.home / "listed.hwf").write_text(workflow(START, name="listed"))
    numbers = []

    def launch(count=1):
        numbers.extend(service.launch("listed.hwf") for _ in range(count))
        return numbers[-count:]

    yield launch
    if jobs := [job["id"] for job in service.api("GET", "jobs/?file=listed.hwf")["results"]]:
        for verb in ("cancel", "delete"):
            service.api("POST", "jobs/bulk/", action=verb, ids=jobs)


@pytest.fixture
def schedule(service):
    made = service.api("POST", "schedules/", name="aimed at", file="trivial.hpl", cron="0 2 29 2 *")
    yield made["id"]
    service.api("DELETE", f"schedules/{made['id']}/")


def test_a_row_and_its_buttons_stay_under_the_pointer_until_the_user_acts(page, service, queued, schedule):
    aimed, _ = queued(2)
    page.goto("/?status=queued")
    row, rows = page.locator(f"#job-{aimed}"), page.locator("#history tbody tr")
    under_pointer = point_at(page, row.get_by_title("Cancel"))
    queued(3)
    cancel(service, aimed)
    poll(page)
    expect(row).to_contain_text("Cancelled")
    expect(page.locator("#waiting")).to_be_visible()
    assert (rows.count(), under_pointer()) == (2, f"/jobs/{aimed}/cancel/")
    row.get_by_title("Relaunch").click()
    expect(rows).to_have_count(5)
    expect(page.locator("#waiting")).to_be_hidden()

    # The history above it grows, and then shrinks by more than the page can scroll.
    under_pointer = point_at(page, page.get_by_label("aimed at is enabled"))
    queued(4)
    service.api("PATCH", f"schedules/{schedule}/", enabled=False)
    poll(page)
    expect(rows).to_have_count(9)
    expect(page.locator(f"#schedule-{schedule}")).to_contain_text("Disabled")
    assert under_pointer() == f"/schedules/{schedule}/disable/"
    cancel(service, *(job["id"] for job in service.api("GET", "jobs/?status=queued")["results"]))
    poll(page)
    expect(rows).to_have_count(0)
    assert under_pointer() == f"/schedules/{schedule}/disable/"
    page.mouse.move(0, 0)
    poll(page)
    expect(page.get_by_label("aimed at is enabled")).not_to_be_checked()
    expect(page.locator(".top")).to_be_in_viewport(ratio=1)


def test_the_keyboard_and_a_finger_hold_a_list_and_a_jobs_buttons_are_held_too(browse, service, queued):
    (first,) = queued()
    page = browse(service, has_touch=True)
    rows = page.locator("#history tbody tr")
    page.get_by_label(f"Relaunch job {first}", exact=True).focus()
    page.keyboard.press("Tab")
    (second,) = queued()
    cancel(service, first)
    poll(page)
    expect(rows.first).to_contain_text(re.compile(f"#{first}.*Cancelled", re.DOTALL))
    expect(page.get_by_label(f"Cancel job {first}", exact=True)).to_be_focused()

    box = rows.first.locator(".status").bounding_box()
    finger = page.context.new_cdp_session(page)
    finger.send("Input.dispatchTouchEvent", {"type": "touchStart", "touchPoints": [{"x": box["x"], "y": box["y"]}]})
    page.get_by_label("Status").focus()
    cancel(service, second)
    poll(page)
    expect(page.locator("#queued")).to_have_text("0")
    expect(rows.first).to_have_id(f"job-{first}")
    finger.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    poll(page)
    expect(rows.first).to_have_id(f"job-{second}")

    service.api("PATCH", "queue/", max_parallel=1)
    running = service.started("endless.hpl")
    page.goto(f"/jobs/{running}/")
    under_pointer = point_at(page, page.locator("#pause"))
    cancel(service, running)
    service.ended(running)
    poll(page)
    expect(page.locator("#job-heading .status")).to_have_text("Cancelled")
    assert under_pointer() == f"/jobs/{running}/pause/"
    page.mouse.move(0, 0)
    poll(page)
    expect(page.locator("#delete")).to_be_visible()


def test_a_row_of_a_projects_page_stays_under_the_pointer_even_once_it_has_gone(page, service):
    project = f"projects/{service.api('GET', 'projects/')['results'][0]['id']}/"
    service.api("POST", f"{project}connections/", name="sales", type="SQLITE", database="sales.db")
    page.goto(f"/{project}")
    row = page.locator("#connection-sales")
    under_pointer = point_at(page, row.get_by_label("Test sales"))
    service.api("POST", f"{project}connections/", name="accounts", type="SQLITE", database="accounts.db")
    poll(page)
    expect(page.locator("#waiting")).to_be_visible()
    assert under_pointer().endswith("name=sales")
    for name in ("accounts", "sales"):
        service.api("DELETE", f"{project}connections/{name}/")
    poll(page)
    expect(row).to_have_class("item outdated")
    assert under_pointer().endswith("name=sales")
    page.mouse.move(0, 0)
    poll(page)
    expect(row).to_have_count(0)


def test_a_list_follows_its_filters_after_an_outage_and_a_mistake(page, service, queued, schedule):
    ended, waiting = queued(2)
    cancel(service, ended)
    page.goto("/?file=listed.hwf")
    rows, delete = page.locator("#history tbody tr"), page.locator("#bulk").get_by_role("button", name="Delete")
    page.get_by_label("Select all on this page").check()
    page.context.set_offline(True)
    page.get_by_label("Status").select_option("queued")
    page.get_by_label("Search schedules").fill("nothing")
    page.keyboard.press("Enter")
    expect(page.locator("#offline")).to_be_visible()
    expect(delete).to_be_disabled()
    page.context.set_offline(False)
    poll(page)
    expect(rows).to_have_count(1)
    expect(page.locator("#schedules")).to_contain_text("No schedule matches")
    expect(delete).to_be_enabled()
    expect(page).to_have_url("/?status=queued&file=listed.hwf&schedule_search=nothing")

    page.get_by_label("From").fill("20266-01-01")
    expect(page.locator("#filter-error")).to_contain_text("From: Enter a whole date")
    expect(delete).to_be_disabled()
    cancel(service, waiting)
    poll(page)
    expect(rows).to_have_count(0)
    page.get_by_label("From").fill("")
    page.get_by_label("To", exact=True).press_sequentially("0102")
    page.get_by_label("Status").focus()
    expect(page.locator("#filter-error p")).to_have_text([re.compile("To: Enter a whole date")])
    assert "schedule_search=nothing" in page.url


def test_filters_and_the_address_agree_after_back_an_unticked_box_and_the_sessions_end(page, service):
    page.get_by_role("link", name="Go to the schedules").click()
    page.get_by_label("Status").select_option("failed")
    page.go_back()
    expect(page.get_by_label("Status")).to_have_value("")

    address = f"/projects/{service.api('GET', 'projects/')['results'][0]['id']}/"
    page.goto(f"{address}?blocked=on&search=trivial")
    page.get_by_label("Only those that cannot run").uncheck()
    expect(page.locator("#file-list")).to_contain_text("trivial.hpl")
    page.context.clear_cookies()
    poll(page)
    expect(page).to_have_url(f"/login/?next={address}%3Fsearch%3Dtrivial")


def test_ticks_outlast_back_but_not_their_jobs_and_the_last_page_gives_way(page, service, queued):
    numbers = queued(22)
    cancel(service, *numbers)
    page.goto("/?file=listed.hwf")
    bulk, rows = page.locator("#bulk"), page.locator("#history tbody tr")
    for number in numbers[-3:]:
        page.get_by_label(f"Select job {number}", exact=True).check()
    page.get_by_role("link", name="Go to the schedules").click()
    page.get_by_label(f"Details of job {numbers[-1]}", exact=True).click()
    page.wait_for_url(f"/jobs/{numbers[-1]}/")
    page.go_back()
    expect(page.locator("[data-select]:checked")).to_have_count(3)
    page.get_by_label(f"Delete job {numbers[-1]}", exact=True).click()
    expect(bulk.locator("output")).to_have_text("2 selected")
    page.get_by_role("link", name="Older").scroll_into_view_if_needed()
    expect(bulk).to_be_in_viewport(ratio=1)
    page.get_by_role("link", name="Older").click()
    expect(rows).to_have_count(1)
    service.api("DELETE", f"jobs/{numbers[-2]}/")
    poll(page)
    expect(bulk.locator("output")).to_have_text("1 selected, 1 not shown")
    page.get_by_label("Select all on this page").check()
    bulk.get_by_role("button", name="Delete").click()
    expect(rows).to_have_count(18)


def test_long_names_hide_neither_a_jobs_number_nor_its_cause_nor_its_retry(page, service):
    numbers = []
    for name in ("n" * 200, "long name " * 20):
        step = action(name, "PIPELINE", filename="${PROJECT_HOME}/nowhere.hpl")
        (service.home / "long.hwf").write_text(workflow(START, step, name=name))
        numbers.append(service.run("long.hwf", retries=1, retry_delay_seconds=3600)["id"])
    page.reload()
    for width in (1280, 375):
        page.set_viewport_size({"width": width, "height": 900})
        assert page.evaluate("document.documentElement.scrollWidth") == width
        for number in numbers:
            row = page.locator(f"#job-{number}")
            row.scroll_into_view_if_needed()
            expect(row.get_by_text(f"#{number}", exact=True)).to_be_in_viewport(ratio=0.99)
            expect(row.locator(".error")).to_contain_text("nowhere.hpl")
            assert row.locator(".error").evaluate("reason => reason.scrollWidth <= reason.clientWidth")
    expect(row.get_by_role("link", name="Retry")).to_have_attribute("href", f"/jobs/{number + 1}/")
    expect(row.get_by_title("Relaunch")).to_have_count(0)
