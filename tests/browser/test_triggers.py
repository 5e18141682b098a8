from playwright.sync_api import expect

from tests.jobs.service import eventually


def test_a_file_launches_its_schedule_and_that_one_its_follower(page, service):
    (service.home / "inbox").mkdir()

    def begin(name, file, kind):
        page.goto("/schedules/new/")
        expect(page.get_by_label(kind)).to_be_hidden()
        page.get_by_label("Name", exact=True).fill(name)
        page.get_by_label("File", exact=True).select_option(label=file)
        expect(page.get_by_label("Log level")).to_be_visible()
        page.get_by_text("More", exact=True).click()
        page.get_by_label(kind).check()
        expect(page.get_by_label("Overlap")).to_have_value("queue")

    def save():
        page.get_by_role("button", name="Save schedule").click()
        page.wait_for_url("/#schedules")
        return max(each["id"] for each in service.api("GET", "schedules/")["results"])

    begin("Each delivery", "greet.hwf", "On a file")
    page.get_by_label("Value of WHO").fill("${Internal.HopControl.File}")
    page.get_by_label("Files", exact=True).fill("inbox/*.csv")
    page.get_by_label("Unchanged for").fill("1")
    inbox = save()
    begin("Then", "trivial.hpl", "After others")
    page.get_by_label("Each delivery").check()
    follower = save()
    try:
        (service.home / "inbox/orders 1.csv").write_text("1")
        page.goto(f"/schedules/{follower}/")
        expect(page.get_by_text("A success of Each delivery.")).to_be_visible()
        (second,) = eventually(lambda: service.api("GET", f"jobs/?schedule={follower}")["results"])
        (first,) = service.api("GET", f"jobs/?schedule={inbox}")["results"]
        assert f"Hello {service.home}/inbox/orders 1.csv" in service.log(first["id"])
        assert second["due_at"] == first["due_at"]
    finally:
        for number in (follower, inbox):
            service.api("DELETE", f"schedules/{number}/")
