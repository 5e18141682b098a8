from playwright.sync_api import expect


def test_a_schedule_is_made_with_a_live_preview_then_run_disabled_edited_and_deleted(browse, service):
    page = browse(service, timezone_id="Europe/Paris")
    page.reload()
    page.get_by_role("link", name="New schedule").click()
    preview = page.locator("#preview")
    expect(preview).to_contain_text("Every hour")
    expect(page.get_by_label("Time zone")).to_have_value("Europe/Paris")

    page.locator("#id_name").fill("<b>Yearly</b>")
    page.get_by_label("File", exact=True).select_option(label="greet.hwf")
    page.get_by_label("Value of WHO").fill("schedule")
    page.get_by_label("Cron").check()
    page.get_by_label("Expression").fill("30 25 * * *")
    expect(preview).to_contain_text("'25' is no hour: use 0 to 23")
    page.get_by_label("Expression").fill("30 2 1 jul *")
    expect(preview).to_contain_text("At 02:30, on day 1 of the month, in July")
    expect(preview.get_by_role("listitem")).to_contain_text(["02:30:00 CEST"] * 5)
    page.get_by_role("button", name="Save schedule").click()

    row = page.locator("#schedules tbody tr", has_text="<b>Yearly</b>")
    expect(row).to_contain_text("Never")
    row.get_by_title("Run now").click()
    expect(row.locator(".strip .completed")).to_have_count(1)
    job = row.get_by_role("link", name="Completed", exact=True).get_attribute("href").split("/")[2]
    assert "Hello schedule" in service.log(job)

    row.get_by_role("switch").focus()
    for enabled in (False, True, False):
        page.keyboard.press("Space")
        expect(row.get_by_role("switch")).to_be_checked(checked=enabled)
    expect(row).to_contain_text("Disabled")
    row.get_by_title("Edit").click()
    expect(page.get_by_label("Value of WHO")).to_have_value("schedule")
    page.get_by_label("Interval").check()
    page.get_by_label("Every").fill("3")
    expect(preview).to_contain_text("Every 3 hours")
    page.get_by_role("button", name="Save schedule").click()
    expect(row).to_contain_text("Every 3 hours")
    expect(row).to_contain_text("Disabled")

    row.get_by_title("Delete").click()
    expect(row).to_have_count(0)
    assert service.job(job)["schedule"] is None
