from playwright.sync_api import expect

from tests.engine.support import START, action, say, workflow


def test_a_job_shows_each_steps_settings_and_leads_to_its_file_and_to_what_that_calls(service, page):
    calls = action("Call", "PIPELINE", filename="${PROJECT_HOME}/trivial.hpl", xloc=300)
    (service.home / "calling.hwf").write_text(workflow(START, say("Good morning", "Greet", xloc=150), calls))
    page.goto(f"/jobs/{service.run('calling.hwf')['id']}/?step=Call")
    expect(page.locator("#step")).to_contain_text("${PROJECT_HOME}/trivial.hpl")
    page.locator("[data-name=Greet]").click()
    expect(page.locator("#step")).to_contain_text("Good morning")

    page.locator("#properties").get_by_role("link", name="calling.hwf").click()
    page.locator("#file [data-name=Call]").click()
    expect(page.locator("#step").get_by_role("link", name="trivial.hpl")).to_have_attribute(
        "href", page.url.partition("?")[0].removeprefix(service.url).replace("calling.hwf", "trivial.hpl")
    )
    expect(page.locator("#properties .status")).to_have_text("Completed")
