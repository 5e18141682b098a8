from playwright.sync_api import expect

from tests.engine.support import OUT, numbers, pipeline, transform


def choose(page, step, entry):
    page.locator("#steps").get_by_text(step, exact=True).click(button="right", force=True)
    page.get_by_role("button", name=entry).click()


def test_a_preview_becomes_a_data_set_and_a_unit_test_that_passes(page, service):
    write = transform("Write", "TextFileOutput", file={"name": "${PROJECT_HOME}/previewed"})
    steps = [each | {"GUI": {"xloc": 100 + 150 * n, "yloc": 100}} for n, each in enumerate([*numbers(3), OUT, write])]
    (service.home / "seen.hpl").write_text(pipeline(*steps))
    try:
        page.goto("/projects/1/edit/seen.hpl")
        choose(page, "Write", "Write rows to data set")
        expect(page.get_by_role("table", name="Rows").locator("tbody tr")).to_have_text(["11", "22", "33"])
        expect(page.locator("#steps")).to_contain_text("3 rows")
        page.get_by_label("Name of a data set").fill("three")
        page.keyboard.press("Enter")
        expect(page.locator("#unsaved")).to_be_visible()
        choose(page, "Write", "Set golden data set")
        page.get_by_role("button", name="Set", exact=True).click()
        page.get_by_role("button", name="Run the test").click()
        expect(page.locator("#draft-job").get_by_role("status")).to_have_text("Passed")
        expect(page.locator("#draft-log")).to_contain_text("Unit test 'seen UNIT' passed")
        assert not list(service.home.glob("previewed*"))
    finally:
        (service.home / "seen.hpl").unlink()
