from playwright.sync_api import expect
from urllib3 import make_headers

from tests.jobs.sample_project import FILES
from tests.jobs.service import PASSWORD, USER


def test_another_sites_link_stops_nothing_but_the_status_pages_button_does(browse, service, hop):
    hop_id = hop.start(FILES["endless.hpl"])
    hop.status_when("Running", hop_id)
    page = browse(service, http_credentials={"username": USER, "password": PASSWORD})
    link = f'<a href="{service.url}/hop/stopPipeline?id={hop_id}">Win a prize</a>'
    elsewhere = service.url.replace("127.0.0.1", "localhost") + "/prize"
    page.route(elsewhere, lambda route: route.fulfill(body=link, content_type="text/html"))

    page.goto(elsewhere)
    page.get_by_text("Win a prize").click()
    expect(page.locator("h1")).to_contain_text("does not show that you asked for it")
    assert hop.listed()[hop_id] == "Running"

    page.goto("/hop/status")
    page.get_by_role("link", name="endless").first.click()
    expect(page.get_by_role("cell", name="Rows")).to_be_visible()
    page.get_by_role("button", name="Stop").click()
    expect(page.locator("h1")).to_have_text("Pipeline [endless] stop requested.")
    assert hop.status_when("Stopped", hop_id).transform_errors == 0


def test_a_status_page_that_is_out_of_date_does_what_its_button_says(page, hop):
    hop_id = hop.start(FILES["endless.hpl"])
    hop.status_when("Running", hop_id)
    for button, words in (("Pause", "Paused"), ("Resume", "Running")):
        page.goto(f"/hop/pipelineStatus?id={hop_id}")
        hop.ok("pausePipeline", id=hop_id)
        page.get_by_role("button", name=button).click()
        expect(page.locator("h1")).to_contain_text(f"{button.lower()} requested")
        assert hop("pipelineStatus", id=hop_id)["status_desc"] == words


def test_a_second_click_on_start_makes_no_job_even_when_the_first_has_ended(page, service, hop):
    hop_id = hop.register(FILES["trivial.hpl"].replace("trivial", "clicked"))
    page.goto(f"/hop/pipelineStatus?id={hop_id}")
    # With no answer to show, the browser stays on the page, as it does between the clicks of a double click.
    page.route("**/startPipeline", lambda route: route.fulfill(status=204 if route.fetch().ok else 500), times=1)
    page.get_by_role("button", name="Start").click()
    hop.status_when("Finished", hop_id)
    page.get_by_role("button", name="Start").click()
    expect(page.locator("h1")).to_have_text("Pipeline [clicked] was started.")
    assert len(service.api("GET", "jobs/?file=clicked.hpl")["results"]) == 1
    assert hop("pipelineStatus", id=hop_id)["status_desc"] == "Finished"

    page.goto(f"/hop/pipelineStatus?id={hop_id}")
    page.get_by_role("button", name="Start").click()
    expect(page.locator("h1")).to_contain_text("was started")
    assert len(service.api("GET", "jobs/?file=clicked.hpl")["results"]) == 2


def test_the_pages_say_whose_rights_they_use_and_can_be_read_in_the_dark(browse, service, hop):
    service.api("POST", "users/", username="onlooker", role="viewer", password=PASSWORD)
    hop_id = hop.run(FILES["trivial.hpl"])["id"]
    page = browse(service, color_scheme="dark", timezone_id="Asia/Tokyo")
    page.set_extra_http_headers(make_headers(basic_auth=f"onlooker:{PASSWORD}"))

    page.goto("/hop/")
    expect(page.locator("#acting-as")).to_have_text("As onlooker (viewer)")
    expect(page.locator(".callout strong")).to_have_text(["onlooker", USER])
    expect(page.get_by_role("row").filter(has_text=hop_id)).to_contain_text("JST")

    page.goto(f"/hop/pipelineStatus?id={hop_id}")
    ink = page.locator("h1").evaluate("heading => getComputedStyle(heading).color")
    expect(page.locator(".graph text").first).to_have_css("fill", ink)

    page.goto(f"/hop/stopPipeline?id={hop_id}")
    expect(page.locator("#acting-as")).to_have_text("As onlooker (viewer)")
    expect(page.locator("h1")).to_contain_text("This needs the operator role")

    hop.ok("removePipeline", id=hop_id)
    page.goto(f"/hop/pipelineStatus?id={hop_id}")
    expect(page.locator("h1")).to_have_text(f"The specified pipeline [{hop_id}] could not be found")
    assert hop("pipelineStatus", id=hop_id)["message"] == "The specified pipeline [null] could not be found"
