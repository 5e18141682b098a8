from playwright.sync_api import expect


def test_a_job_is_found_by_its_parameter_and_on_the_timeline(service, page):
    service.run("greet.hwf", parameters={"WHO": "another"})
    job = service.run("greet.hwf", parameters={"WHO": "the history"})["id"]
    page.reload()
    page.get_by_label("Parameter", exact=True).fill("WHO=the history")
    page.keyboard.press("Enter")
    expect(page.locator("table.history tbody tr")).to_have_count(1)
    expect(page.locator(f"#job-{job}")).to_be_visible()
    page.get_by_role("link", name="Timeline").click()
    page.get_by_label("Search").fill("no such name")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Nothing matches")).to_be_visible()
    page.get_by_label("Search").fill("greet.hwf")
    page.keyboard.press("Enter")
    expect(page.locator("rect.completed").first).to_be_visible()
