from playwright.sync_api import expect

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
