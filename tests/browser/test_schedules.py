from playwright.sync_api import expect


def stored(service, name):
    return next(each for each in service.api("GET", "schedules/")["results"] if each["name"] == name)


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


def test_the_form_drops_nothing_that_was_typed(page, service):
    sent = []
    page.on("request", lambda request: sent.append(request.url))
    page.goto("/schedules/new/")
    file, start = page.get_by_label("File", exact=True), page.get_by_label("Counted from")
    page.locator("#id_name").fill("typed")
    file.select_option(label="greet.hwf")
    page.get_by_label("Value of WHO").fill("Ada")
    page.get_by_role("button", name="Add a parameter").click()
    page.keyboard.type("DB_PASSWORD")
    page.get_by_label("Value", exact=True).fill("hunter22")
    page.get_by_label("Log level").select_option("Detailed")
    page.get_by_text("Priority, limits and retries").click()
    page.get_by_label("Retries", exact=True).fill("3")
    file.select_option(label="trivial.hpl")
    expect(page.locator(".pair")).to_have_count(1)
    file.select_option(label="greet.hwf")
    expect(page.get_by_label("Value of WHO")).to_have_value("Ada")

    start.press_sequentially("01022999")
    expect(page.locator("#preview")).to_contain_text("Enter a whole date and time")
    page.get_by_label("Time limit (s)").press_sequentially("9e")
    page.get_by_role("button", name="Save schedule").click()
    expect(page.locator(".field .refusal")).to_contain_text(["Enter a whole number", "Enter a whole date and time"])
    page.get_by_label("Time limit (s)").fill("90")
    start.click(position={"x": 18, "y": 16})
    for key in (*"01022999", "Tab", *"0930A"):
        page.keyboard.press(key)
    page.get_by_label("Time zone").select_option("UTC")
    page.get_by_role("button", name="Save schedule").click()
    page.wait_for_url("/#schedules")
    saved = stored(service, "typed")
    service.api("DELETE", f"schedules/{saved['id']}/")
    assert saved["parameters"] == {"WHO": "Ada", "DB_PASSWORD": "********"}
    assert [saved[name] for name in ("log_level", "retries", "time_limit_seconds")] == ["Detailed", 3, 90]
    assert (saved["file"], saved["starts_at"]) == ("greet.hwf", "2999-01-02T09:30:00Z")
    assert "hunter22" not in str(sent)


def test_another_zone_stops_nothing_and_a_deletion_does_what_its_question_says(browse, service):
    service.api("PATCH", "queue/", max_parallel=0)
    timing = {"every": 600, "unit": "minutes", "time_zone": "UTC"}
    made = service.api("POST", "schedules/", name="moved", file="broken.hpl", **timing)
    first, *behind = (service.api("POST", f"schedules/{made['id']}/run/")["id"] for _ in range(3))
    page = browse(service, timezone_id="Asia/Tokyo")
    page.goto(f"/schedules/{made['id']}/edit/")
    page.get_by_label("Time zone").select_option("America/Los_Angeles")
    page.get_by_role("button", name="Save schedule").click()
    row = page.locator(f"#schedule-{made['id']}")
    expect(row.locator("[data-label='Next run']")).to_contain_text("JST")
    expect(row.locator("[data-label='Last run']")).to_have_text("Never")
    expect(row.locator(".error")).to_contain_text("broken.hpl")
    saved = stored(service, "moved")
    assert (saved["time_zone"], saved["next_run_at"]) == ("America/Los_Angeles", made["next_run_at"])

    questions = []
    page.on("dialog", lambda dialog: questions.append(dialog.message))
    row.get_by_title("Delete").click()
    expect(row).to_have_count(0)
    assert questions == [
        "Delete the schedule moved? Its jobs stay in the history.\n"
        f"Queued, and will be cancelled: jobs {behind[0]}, {behind[1]}.\nWill go on: job {first}."
    ]
    assert [service.job(number)["status"] for number in (first, *behind)] == ["queued", "cancelled", "cancelled"]
