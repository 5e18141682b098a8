from playwright.sync_api import expect

from tests.engine.support import START, action, workflow


def row(page, number):
    return page.locator(f"#job-{number}")


def newest(service):
    return service.api("GET", "jobs/?limit=1")["results"][0]["id"]


def test_a_workflow_is_launched_by_keyboard_alone_then_relaunched_and_deleted(page, service):
    page.keyboard.press("/")
    page.keyboard.type("greet")
    expect(page.get_by_role("radio")).to_have_count(1)
    page.keyboard.press("Tab")
    page.keyboard.press("Space")
    expect(page.get_by_label("Value of WHO")).to_have_value("world")
    for key in (*["Tab"] * 5, "Control+A", "A", "d", "a", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("#notices")).to_contain_text("Launched greet")
    first = newest(service)
    expect(row(page, first)).to_contain_text("Completed")

    page.get_by_label(f"Relaunch job {first}", exact=True).click()
    expect(row(page, first + 1)).to_contain_text("Completed")
    assert "Hello Ada" in service.log(first + 1)
    page.get_by_label(f"Delete job {first}", exact=True).click()
    expect(row(page, first)).to_have_count(0)


def test_selection_and_typing_survive_live_updates_and_the_selected_jobs_are_cancelled(page, service):
    running, queued, spared = (service.launch("endless.hpl") for _ in range(3))
    expect(row(page, running)).to_contain_text("Running")
    expect(row(page, spared)).to_contain_text("Place 2 in the queue")
    page.get_by_label(f"Select job {running}", exact=True).check()
    page.get_by_label(f"Select job {queued}", exact=True).check()
    page.get_by_label("Max in parallel").fill("3")

    service.launch("endless.hpl")
    expect(page.locator("#queued")).to_have_text("3")
    expect(page.locator("[data-select]:checked")).to_have_count(2)
    expect(page.get_by_label("Max in parallel")).to_be_focused()
    page.keyboard.press("Enter")
    expect(page.locator("#running")).to_have_text("3")

    page.locator("#bulk").get_by_role("button", name="Cancel").click()
    expect(row(page, running)).to_contain_text("Cancelled")
    expect(row(page, queued)).to_contain_text("Cancelled")
    expect(page.locator("#bulk")).to_be_hidden()
    assert service.job(spared)["status"] == "running"


def test_filters_and_pages_keep_the_selection_and_survive_a_reload(page, service):
    service.api("PATCH", "queue/", max_parallel=0)
    numbers = [service.launch("nested.hwf") for _ in range(22)]
    page.get_by_label("Status").select_option("queued")
    page.wait_for_url("/?status=queued")
    page.get_by_label("Select all on this page").check()
    page.get_by_role("link", name="Older").click()
    expect(page.locator("#history tbody tr")).to_have_count(2)
    expect(page.locator("#bulk")).to_contain_text("20 selected, 20 not shown")
    page.reload()
    expect(page.get_by_label("Status")).to_have_value("queued")
    expect(row(page, numbers[0])).to_contain_text("The queue is held")


def test_names_parameters_and_log_text_stay_text(page, service):
    markup = '"><img src=x><b>{{7}}'
    says = action(markup, "WRITE_TO_LOG", loglevel="Basic", logmessage="${TEXT}")
    (service.home / "markup.hwf").write_text(workflow(START, says, name=markup, description=markup))
    number = service.run("markup.hwf", parameters={"TEXT": markup})["id"]
    expect(row(page, number)).to_contain_text(markup)
    page.get_by_label(f"Details of job {number}", exact=True).click()
    page.locator(".node .tile").last.click()
    for part in ("h1", "#step", "#actions", "#properties", "#log"):
        expect(page.locator(part)).to_contain_text(markup)
    expect(page.locator("main img, main b")).to_have_count(0)


def test_a_page_says_when_the_service_cannot_be_reached_and_recovers(page):
    page.context.set_offline(True)
    expect(page.locator("#offline")).to_be_visible()
    page.context.set_offline(False)
    expect(page.locator("#offline")).to_be_hidden()


def test_the_theme_follows_the_system_until_it_is_switched(browse, service):
    page = browse(service, color_scheme="dark")
    expect(page.locator("body")).to_have_css("background-color", "rgb(14, 18, 25)")
    page.get_by_label("Switch between light and dark").click()
    page.reload()
    expect(page.locator("body")).to_have_css("background-color", "rgb(244, 246, 249)")


def test_no_page_scrolls_sideways_in_a_narrow_window(browse, service):
    numbers = [service.run(file)["id"] for file in ("fails.hwf", "trivial.hpl")]
    page = browse(service, viewport={"width": 375, "height": 700})
    sections = [link.get_attribute("href") for link in page.locator(".top nav a").all()[:-1]]
    for address in [*sections, "/account/", *(f"/jobs/{number}/" for number in numbers)]:
        page.goto(address)
        assert page.evaluate("document.documentElement.scrollWidth") == 375, address
